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

TCase *table_tests(void)
{
    TCase *tests = tcase_create("table");
    tcase_add_test(tests, a_table_agrees_with_an_array);
    return tests;
}
