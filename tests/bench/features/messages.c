/* Sends, inboxes and spawning. */
#include "features.h"

#include <string.h>

static void send_to_one(int64_t n)
{
    WhimCollection cells = whim_array(Cell, 2);
    for (int64_t i = 0; i < n; i++)
        whim_send(whim_at(cells, 1), cell_note, &(WhimReply){i});
    count_calls(cells, n);
}

static void send_to_each(int64_t n)
{
    WhimCollection cells = whim_array(Cell, n);
    for (int64_t i = 0; i < n; i++)
        whim_send(whim_at(cells, scattered(i) % n), cell_note, &(WhimReply){i});
    count_calls(cells, n);
}

static void send_with_priorities(int64_t n)
{
    WhimCollection cells = whim_array(Cell, 2);
    for (int64_t i = 0; i < n; i++)
        whim_send(whim_at(cells, i % 2), cell_note, &(WhimReply){i}, .priority = (int)(scattered(i) >> 32));
    count_calls(cells, n);
}

static void send_payload(int64_t n)
{
    WhimCollection cells = whim_array(Cell, 2);
    void *buffer = memset(whim_buffer_alloc((size_t)n), 1, (size_t)n);
    whim_send(whim_at(cells, 1), cell_note, &(WhimReply){}, .data = buffer, .size = (size_t)n);
    whim_send(whim_at(cells, 1), cell_note, &(WhimReply){}, .buffer = buffer, .size = (size_t)n);
    count_calls(cells, 2);
}

typedef struct {
    int64_t tag, key;
} Letter;

WHIM_INBOX(Cell, cell_join, Letter, .tag = args->tag, .key = args->key)
{
    self->calls += count;
}

typedef struct {
    int64_t tags, count;
} Expectation;

WHIM_METHOD(Cell, cell_expect, Expectation)
{
    for (int64_t tag = 0; tag < args->tags; tag++)
        whim_expect(self, cell_join, tag, args->count);
}

static void join_early_letters(Expectation expected)
{
    WhimCollection cells = whim_array(Cell, 2);
    for (int64_t tag = expected.tags - 1; tag >= 0; tag--)
        for (int64_t i = 0; i < expected.count; i++)
            whim_send(whim_at(cells, 1), cell_join, &(Letter){tag, scattered(i)});
    await_quiescence();
    /* With several processes, what the inbox holds must be packed. */
    WhimFuture *moved = whim_future();
    whim_migrate(whim_at(cells, 1), 0, 0, whim_fulfil(moved));
    await(moved);
    whim_send(whim_at(cells, 1), cell_expect, &expected);
    count_calls(cells, expected.tags * expected.count);
}

static void join_many_letters(int64_t n)
{
    join_early_letters((Expectation){1, n});
}

static void join_many_tags(int64_t n)
{
    join_early_letters((Expectation){n, 2});
}

WHIM_METHOD(Cell, cell_exchange, WhimReply)
{
    whim_expect(self, cell_join, args->tag, 2);
    for (int side = -1; side <= 1; side += 2)
        whim_send(whim_neighbour(self, side, 0, 0), cell_join, &(Letter){args->tag, side});
}

static void join_on_a_grid(int64_t n)
{
    WhimGrid grid = whim_grid_2d(Cell, 10, (n + 9) / 10);
    whim_broadcast(grid.all, cell_exchange, &(WhimReply){});
    count_calls(grid.all, 2 * grid.all.size);
}

static void join_step_by_step(int64_t n)
{
    WhimCollection cells = whim_array(Cell, 4);
    for (int64_t step = 0; step < n; step++) {
        whim_broadcast(cells, cell_exchange, &(WhimReply){step});
        count_cells(cells, cells.size);
    }
    count_calls(cells, 2 * cells.size * n);
}

typedef struct {
    int64_t leaves;
    WhimChare counter;
} Branch;
WHIM_CHARE(Branch);

WHIM_METHOD(Branch, branch_grow, Branch)
{
    if (args->leaves == 1) {
        whim_send(args->counter, cell_note, &(WhimReply){});
    } else {
        int64_t half = args->leaves / 2;
        whim_spawn(branch_grow, &(Branch){half, args->counter});
        whim_spawn(branch_grow, &(Branch){args->leaves - half, args->counter});
    }
    whim_end(self);
}

static void spawn_a_tree(int64_t n)
{
    WhimCollection cells = whim_array(Cell, 1);
    whim_spawn(branch_grow, &(Branch){n, whim_at(cells, 0)});
    count_calls(cells, n);
}

static void spawn_with_priorities(int64_t n)
{
    WhimCollection cells = whim_array(Cell, 1);
    for (int64_t i = 0; i < n; i++)
        whim_spawn(branch_grow, &(Branch){1, whim_at(cells, 0)}, .priority = (int)(scattered(i) >> 32));
    count_calls(cells, n);
}

const Feature message_features[] = {
    {"send-flood", send_to_one, 500000, "n messages to one element", GROWS},
    {"send-scatter", send_to_each, 100000, "n messages to random ones of n elements", GROWS},
    {"send-priorities", send_with_priorities, 100000, "n messages, each with its own priority", GROWS},
    {"send-payload", send_payload, 10000000, "n bytes, copied and then handed over", GROWS},
    {"inbox-wide", join_many_letters, 100000, "one join of n messages", GROWS},
    {"inbox-early", join_many_tags, 50000, "n joins, whose messages wait through a move", GROWS},
    {"inbox-grid", join_on_a_grid, 50000, "a join in each of n elements of a grid", GROWS},
    {"inbox-steps", join_step_by_step, 10000, "n steps of an exchange", FLAT},
    {"spawn-tree", spawn_a_tree, 200000, "a tree of chares with n leaves", GROWS},
    {"spawn-priorities", spawn_with_priorities, 100000, "n chares from the driver, with priorities", GROWS},
    {},
};
