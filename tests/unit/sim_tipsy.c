/* Tipsy snapshots, and the drafts they are written through. */
#include "sim_suites.h"

#include "io/tipsy.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { COUNT = 9 };

static char folder[32];
static char path[64];
static Failure failure;
static TipsyHeader header;
static TipsyRecord records[COUNT];

static void set_up(void)
{
    snprintf(folder, sizeof folder, "sim-test-XXXXXX");
    ck_assert_ptr_nonnull(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/snapshot", folder);
    header = (TipsyHeader){.time = 0.1, .counts = {2, 3, 4}};
    for (int id = 0; id < COUNT; id++) {
        float base = 100.0F * (float)id;
        records[id] = (TipsyRecord){{base + 0.1, base + 0.2, base + 0.3},
                                    {base + 1.1, base + 1.2, base + 1.3},
                                    -base,
                                    {base + 2, base + 3, {0}}};
        for (int other = 0; other < (id < 2 ? 3 : 0) + (id >= 5 ? 2 : 0); other++)
            records[id].traits.others[other] = base + 4 + (float)other;
    }
}

/* The folder goes only if no temporary file is left in it. */
static void tear_down(void)
{
    unlink(path);
    ck_assert_int_eq(rmdir(folder), 0);
}

/* Writes the later records first, from the middle of a family, as another piece might. */
static bool write_records(uint64_t first_id, size_t count)
{
    Draft draft;
    File file;
    ck_assert(tipsy_begin(&draft, path, &header, &failure) && draft_open(&draft, &file, &failure));
    size_t split = count / 2;
    bool ok = tipsy_write(&file, &header, first_id + split, count - split, records + split, &failure) &&
              tipsy_write(&file, &header, first_id, split, records, &failure);
    ck_assert_int_ne(access(path, F_OK), 0);
    return draft_finish(&draft, file_close(&file, ok, &failure), &failure);
}

static bool read_back(uint64_t first_id, size_t count, TipsyRecord *into, uint64_t *size)
{
    TipsyHeader found;
    File file;
    ck_assert_msg(tipsy_read_header(path, &found, &failure), "%s", failure.text);
    ck_assert(found.big_endian && found.precision == header.precision && found.time == header.time);
    ck_assert_mem_eq(found.counts, header.counts, sizeof header.counts);
    ck_assert(file_open(&file, path, size, &failure));
    return file_close(&file, tipsy_read(&file, &found, first_id, count, into, &failure), &failure);
}

START_TEST(records_survive_in_each_precision)
{
    header.precision = (TipsyPrecision)_i;
    ck_assert(write_records(0, COUNT));
    TipsyRecord found[COUNT];
    uint64_t size;
    ck_assert(read_back(1, COUNT - 1, found + 1, &size));
    ck_assert_uint_eq(size, 32 + 2 * 48 + 3 * 36 + 4 * 44 + COUNT * 12 * _i);
    for (int id = 1; id < COUNT; id++) {
        for (int axis = 0; axis < 3; axis++) {
            double position = records[id].position[axis];
            double velocity = records[id].velocity[axis];
            ck_assert_double_eq(found[id].position[axis], _i > 0 ? position : (float)position);
            ck_assert_double_eq(found[id].velocity[axis], _i > 1 ? velocity : (float)velocity);
        }
        ck_assert_float_eq(found[id].potential, records[id].potential);
        ck_assert_mem_eq(&found[id].traits, &records[id].traits, sizeof(TipsyTraits));
    }
}

/* The file is sparse. */
START_TEST(offsets_pass_four_gigabytes)
{
    header.counts[FAMILY_DARK] = 130000000;
    uint64_t last = tipsy_count(&header) - 1;
    ck_assert(write_records(last - 1, 2));
    TipsyRecord found;
    uint64_t size;
    ck_assert(read_back(last, 1, &found, &size));
    ck_assert_uint_gt(size, UINT32_MAX);
    ck_assert_float_eq(found.traits.softening, records[1].traits.softening);
}

START_TEST(a_bad_field_is_named)
{
    records[6].traits.others[1] = NAN;
    ck_assert(write_records(0, COUNT));
    TipsyRecord found[COUNT];
    uint64_t size;
    ck_assert(read_back(0, 6, found, &size));
    ck_assert(!read_back(0, COUNT, found, &size));
    ASSERT_HOLDS(failure.text, "snapshot: the formation time of particle 6 (star, counting from 0) is NaN");
}

START_TEST(a_value_too_large_for_the_file_leaves_no_file)
{
    records[3].position[2] = 1e39;
    ck_assert(!write_records(0, COUNT));
    ASSERT_HOLDS(failure.text, "position (see bDoublePos) of particle 3");
    ck_assert_int_ne(access(path, F_OK), 0);
}

START_TEST(a_file_that_shrinks_is_noticed)
{
    ck_assert(write_records(0, COUNT));
    File file;
    uint64_t size;
    ck_assert(file_open(&file, path, &size, &failure) && truncate(path, 100) == 0);
    ck_assert(!file_close(&file, tipsy_read(&file, &header, 0, COUNT, records, &failure), &failure));
    ASSERT_HOLDS(failure.text, "truncated");
}

TCase *tipsy_tests(void)
{
    TCase *tests = tcase_create("tipsy");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, records_survive_in_each_precision, TIPSY_SINGLE, TIPSY_DOUBLE + 1);
    tcase_add_test(tests, offsets_pass_four_gigabytes);
    tcase_add_test(tests, a_bad_field_is_named);
    tcase_add_test(tests, a_value_too_large_for_the_file_leaves_no_file);
    tcase_add_test(tests, a_file_that_shrinks_is_noticed);
    return tests;
}
