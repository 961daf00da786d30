/* Tipsy snapshots, and the drafts they are written through. */
#include "sim_suites.h"

#include "io/snapshot.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { COUNT = 9 };

static char folder[32];
static char path[64];
static Failure failure;
static SnapshotHeader header;
static Record records[COUNT];

static void set_up(void)
{
    snprintf(folder, sizeof folder, "sim-test-XXXXXX");
    ck_assert_ptr_nonnull(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/snapshot", folder);
    header = (SnapshotHeader){.time = 0.1, .counts = {2, 3, 4}};
    for (int id = 0; id < COUNT; id++) {
        float base = 100.0F * (float)id;
        records[id] = (Record){{base + 0.1, base + 0.2, base + 0.3},
                               {base + 1.1, base + 1.2, base + 1.3},
                               -base,
                               0,
                               {base + 2, base + 3, {}},
                               (uint64_t)id};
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
    SnapshotDraft draft;
    ck_assert(snapshot_begin(&draft, path, &header, &(OutputStyle){.precision = header.precision}, &failure));
    Writer *writer = writer_begin(&draft, &failure);
    ck_assert_ptr_nonnull(writer);
    size_t split = count / 2;
    bool ok = writer_put_records(writer, first_id + split, count - split, records + split, &failure) &&
              writer_put_records(writer, first_id, split, records, &failure);
    ck_assert_int_ne(access(path, F_OK), 0);
    return snapshot_finish(&draft, writer_end(writer, ok, &failure), &failure);
}

/* The records come in order, since there are no workers. */
static bool append_records(void *context, uint64_t, size_t count, Record *run, Failure *)
{
    Record **next = context;
    *next = mempcpy(*next, run, count * sizeof *run);
    return true;
}

static bool read_back(uint64_t first_id, size_t count, Record *into, uint64_t *size)
{
    SnapshotSource source;
    ck_assert_msg(snapshot_open(&source, path, &failure), "%s", failure.text);
    const SnapshotHeader *found = &source.header;
    ck_assert(found->precision == header.precision && found->time == header.time);
    ck_assert_mem_eq(found->counts, header.counts, sizeof header.counts);
    File file;
    ck_assert(file_open(&file, path, size, &failure) && file_close(&file, true, &failure));
    return snapshot_read(&source, first_id, count, append_records, &into, &failure);
}

START_TEST(records_survive_in_each_precision)
{
    header.precision = (Precision)_i;
    ck_assert(write_records(0, COUNT));
    Record found[COUNT];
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
        ck_assert_mem_eq(&found[id].traits, &records[id].traits, sizeof(Traits));
    }
}

/* The file is sparse. */
START_TEST(offsets_pass_four_gigabytes)
{
    header.counts[FAMILY_DARK] = 130000000;
    uint64_t last = snapshot_count(&header) - 1;
    ck_assert(write_records(last - 1, 2));
    Record found;
    uint64_t size;
    ck_assert(read_back(last, 1, &found, &size));
    ck_assert_uint_gt(size, UINT32_MAX);
    ck_assert_float_eq(found.traits.softening, records[1].traits.softening);
}

START_TEST(a_bad_field_is_named)
{
    records[6].traits.others[1] = NAN;
    ck_assert(write_records(0, COUNT));
    Record found[COUNT];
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
    SnapshotSource source;
    ck_assert(snapshot_open(&source, path, &failure) && truncate(path, 100) == 0);
    ck_assert(!snapshot_read(&source, 0, COUNT, append_records, &(Record *){records}, &failure));
    ASSERT_HOLDS(failure.text, "truncated");
}

TCase *tipsy_tests(void)
{
    TCase *tests = tcase_create("tipsy");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, records_survive_in_each_precision, PRECISION_SINGLE, PRECISION_DOUBLE + 1);
    tcase_add_test(tests, offsets_pass_four_gigabytes);
    tcase_add_test(tests, a_bad_field_is_named);
    tcase_add_test(tests, a_value_too_large_for_the_file_leaves_no_file);
    tcase_add_test(tests, a_file_that_shrinks_is_noticed);
    return tests;
}
