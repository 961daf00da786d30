/* Collections, broadcasts, reductions and sections. */
#include "features.h"

static void create_array(int64_t n)
{
    count_cells(whim_array(Cell, n), n);
}

static void create_arrays(int64_t n)
{
    for (int64_t i = 0; i < n; i++)
        count_cells(whim_array(Cell, 4), 4);
}

static void create_chares(int64_t n)
{
    for (int64_t i = 0; i < n; i++)
        whim_send(whim_chare(Cell, (int)(i % whim_rank_count())), cell_note, &(WhimReply){});
}

static void create_groups(int64_t n)
{
    for (int64_t i = 0; i < n; i++)
        whim_broadcast(i % 2 ? whim_group(Cell) : whim_node_group(Cell), cell_note, &(WhimReply){});
}

static void broadcast_at_once(int64_t n)
{
    WhimCollection cells = whim_array(Cell, 4);
    for (int64_t i = 0; i < n; i++)
        whim_broadcast(cells, cell_note, &(WhimReply){i});
    count_calls(cells, 4 * n);
}

static void reduce_in_turn(int64_t n)
{
    WhimCollection cells = whim_array(Cell, 4);
    for (int64_t i = 0; i < n; i++)
        count_cells(cells, 4);
}

WHIM_METHOD(Cell, cell_run_ahead, int64_t)
{
    WhimCallback done = whim_callback(whim_at(whim_self(self).collection, 0), cell_note, 0);
    for (int64_t round = 0; round < *args; round++)
        whim_contribute(self, WHIM_SUM_DOUBLE, &(double){1}, 1, done);
}

static void reduce_at_once(int64_t n)
{
    WhimCollection cells = whim_array(Cell, 4);
    whim_broadcast(cells, cell_run_ahead, &n);
    count_calls(cells, n);
}

static void reduce_scattered(int64_t n)
{
    WhimCollection cells = whim_array_with(Cell, n, .map = WHIM_HASHED);
    whim_broadcast(cells, cell_run_ahead, &(int64_t){1});
    count_calls(cells, 1);
}

WHIM_METHOD(Cell, cell_gather, WhimCallback)
{
    whim_contribute(self, WHIM_GATHER, &(int64_t){1}, sizeof(int64_t), *args);
}

static void gather(int64_t n)
{
    WhimFuture *all = whim_future();
    WhimCallback done = whim_fulfil(all);
    whim_broadcast(whim_array(Cell, n), cell_gather, &done);
    whim_wait(all);
    WHIM_ASSERT(whim_future_size(all) == (size_t)n * sizeof(int64_t));
}

WHIM_METHOD(Cell, cell_add_data, WhimCallback)
{
    whim_contribute(self, WHIM_SUM_INT64, whim_data(args), whim_data_size(args) / sizeof(int64_t), *args);
}

static void reduce_vectors(int64_t n)
{
    int64_t *values = whim_buffer_alloc((size_t)n * sizeof *values);
    for (int64_t i = 0; i < n; i++)
        values[i] = 1;
    WhimFuture *sums = whim_future();
    WhimCallback done = whim_fulfil(sums);
    whim_broadcast(whim_array(Cell, 16), cell_add_data, &done, .buffer = values,
                   .size = (size_t)n * sizeof *values);
    WHIM_ASSERT(await(sums) == 16);
}

typedef struct {
    WhimCollection section;
    WhimCallback done;
} Roll;

WHIM_METHOD(Cell, cell_answer, Roll)
{
    whim_contribute_to(args->section, self, WHIM_SUM_INT64, &(int64_t){1}, 1, args->done);
}

static void call_roll(WhimCollection section)
{
    WhimFuture *count = whim_future();
    whim_broadcast(section, cell_answer, &(Roll){section, whim_fulfil(count)});
    WHIM_ASSERT(await(count) == section.size);
}

static void section_of_many(int64_t n)
{
    call_roll(whim_section_range(whim_array(Cell, 2 * n), 2 * n - 1, n, -2));
}

static void many_sections(int64_t n)
{
    WhimCollection cells = whim_array(Cell, n + 1);
    for (int64_t i = 0; i < n; i++)
        call_roll(whim_section(cells, (int64_t[]){i, n}, 2));
}

static void passing_sections(int64_t n)
{
    WhimCollection cells = whim_array(Cell, 4);
    for (int64_t i = 0; i < n; i++) {
        WhimCollection section = whim_section_range(cells, 0, 2, 3);
        call_roll(section);
        whim_section_free(section);
    }
}

const Feature collective_features[] = {
    {"create-array", create_array, 100000, "an array of n elements", GROWS},
    {"create-arrays", create_arrays, 10000, "n arrays, each with a sum", GROWS},
    {"create-chares", create_chares, 10000, "n single chares", GROWS},
    {"create-groups", create_groups, 10000, "n groups and node groups", GROWS},
    {"broadcast-flood", broadcast_at_once, 100000, "n broadcasts at once", GROWS},
    {"reduce-steps", reduce_in_turn, 20000, "n broadcasts and sums in turn", FLAT},
    {"reduce-flood", reduce_at_once, 20000, "n sums at once", GROWS},
    {"reduce-scattered", reduce_scattered, 100000, "a sum of doubles over n hashed elements", GROWS},
    {"reduce-gather", gather, 100000, "a gather over n elements", GROWS},
    {"reduce-vectors", reduce_vectors, 200000, "a broadcast and a sum of n values", GROWS},
    {"section-wide", section_of_many, 50000, "a sum over a section of n members", GROWS},
    {"section-many", many_sections, 10000, "n sections that share an element", GROWS},
    {"section-steps", passing_sections, 10000, "n sections, made, used and freed", FLAT},
    {},
};
