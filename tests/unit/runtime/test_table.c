#include "base/table.h"
#include "suites.h"

enum { KEYS = 300 };

static TableKey key_numbered(int number)
{
    return (TableKey){number % 7, number / 7};
}

static void mark_absent(void *present)
{
    ck_assert(*(bool *)present);
    *(bool *)present = false;
}

START_TEST(a_table_agrees_with_an_array)
{
    Table table = {};
    bool present[KEYS] = {};
    for (uint64_t step = 0; step < 3000; step++) {
        int number = (int)(hash_mix(step) % KEYS);
        if (present[number])
            table_remove(&table, key_numbered(number));
        else
            table_insert(&table, key_numbered(number), &present[number]);
        present[number] = !present[number];
        int wrong = 0;
        for (int other = 0; other < KEYS; other++)
            wrong += table_find(&table, key_numbered(other)) != (present[other] ? &present[other] : NULL);
        ck_assert_int_eq(wrong, 0);
    }
    table_clear(&table, mark_absent);
    for (int number = 0; number < KEYS; number++)
        ck_assert(!present[number] && !table_find(&table, key_numbered(number)));
}
END_TEST

static void keep(void *)
{
}

START_TEST(a_shuffled_copy_has_short_probes_and_shrinks_again)
{
    enum { MANY = 4000 };
    static TableKey keys[MANY];
    Table original = {}, copy = {};
    for (int number = 0; number < MANY; number++) {
        keys[number] = (TableKey){.minor = hash_mix((uint64_t)number)};
        table_insert(&original, keys[number], &keys[number]);
    }
    size_t probes = 0;
    for (size_t i = 0; i < original.capacity; i++) {
        TableKey *key = table_value_shuffled(&original, i);
        if (!key)
            continue;
        table_insert(&copy, *key, key);
        size_t slot = (size_t)(table_probe(&copy, *key) - copy.slots);
        probes += (slot - table_home(&copy, *key)) % copy.capacity;
    }
    ck_assert_uint_eq(copy.count, MANY);
    ck_assert_uint_lt(probes, 2 * (size_t)MANY);

    for (int number = 1; number < MANY; number++)
        table_remove(&copy, keys[number]);
    table_shrink(&copy);
    ck_assert_uint_le(copy.capacity, 16);
    ck_assert_ptr_eq(table_find(&copy, keys[0]), &keys[0]);
    table_clear(&original, keep);
    table_clear(&copy, keep);
}
END_TEST

TCase *table_tests(void)
{
    TCase *tests = tcase_create("table");
    tcase_add_test(tests, a_table_agrees_with_an_array);
    tcase_add_test(tests, a_shuffled_copy_has_short_probes_and_shrinks_again);
    return tests;
}
