#include "suites.h"

#include <stdlib.h>
#include <whimbrel.h>

typedef struct {
    char name[3];
    size_t count;
    double *cells;
    bool restored;
} Block;

static void block_pack(WhimPacker *packer, void *object)
{
    Block *block = object;
    whim_pack(packer, block->name);
    whim_pack(packer, block->count);
    whim_pack_array(packer, block->cells, block->count);
    block->restored = whim_unpacking(packer);
}

START_TEST(one_function_sizes_writes_and_reads)
{
    double cells[] = {1.5, -2, 1e300};
    Block original = {"ab", _i, cells, false}, copy = {};
    size_t size;
    void *buffer = whim_pack_to_buffer(block_pack, &original, &size);
    ck_assert_uint_eq(size, 3 + sizeof(size_t) + _i * sizeof(double));
    ck_assert_uint_eq(whim_packed_size(block_pack, &original), size);
    ck_assert(original.cells == cells && !original.restored);

    whim_unpack(block_pack, &copy, buffer, size);
    whim_buffer_free(buffer);
    ck_assert_str_eq(copy.name, "ab");
    ck_assert(copy.restored && copy.count == original.count && (copy.cells == NULL) == (_i == 0));
    for (int i = 0; i < _i; i++)
        ck_assert_double_eq(copy.cells[i], cells[i]);
    free(copy.cells);
}
END_TEST

START_TEST(sizes_pass_32_bits)
{
    ck_assert_uint_gt(whim_packed_size(block_pack, &(Block){.count = (size_t)1 << 32}), (size_t)8 << 32);
}
END_TEST

START_TEST(data_of_the_wrong_length_is_refused)
{
    static const char zeros[32];
    const size_t wrong_sizes[] = {0, 2 + sizeof(size_t), 4 + sizeof(size_t)};
    whim_unpack(block_pack, &(Block){}, zeros, wrong_sizes[_i]);
}
END_TEST

START_TEST(an_overflowing_count_is_refused)
{
    whim_packed_size(block_pack, &(Block){.count = SIZE_MAX / 4});
}
END_TEST

TCase *pack_tests(void)
{
    TCase *tests = tcase_create("pack");
    tcase_add_loop_test(tests, one_function_sizes_writes_and_reads, 0, 4);
    tcase_add_test(tests, sizes_pass_32_bits);
    tcase_add_loop_exit_test(tests, data_of_the_wrong_length_is_refused, 1, 0, 3);
    tcase_add_exit_test(tests, an_overflowing_count_is_refused, 1);
    return tests;
}
