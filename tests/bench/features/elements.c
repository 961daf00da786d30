/* Sparse arrays, migration, balancing and checkpoints. The last use the working directory. */
#include "features.h"

static WhimCollection sparse_array(void)
{
    return whim_array_with(Cell, INT64_MAX, .sparse = true);
}

static void commit(WhimCollection cells, int64_t expected)
{
    WhimFuture *members = whim_future();
    whim_commit(cells, whim_fulfil(members));
    WHIM_ASSERT(await(members) == expected);
}

static void insert_cells(WhimCollection cells, int64_t n)
{
    for (int64_t i = 0; i < n; i++)
        whim_insert(whim_at(cells, scattered(i)));
    commit(cells, n);
}

static void insert_after_messages(int64_t n)
{
    WhimCollection cells = sparse_array();
    for (int64_t i = 0; i < n; i++)
        whim_send(whim_at(cells, scattered(i)), cell_note, &(WhimReply){});
    insert_cells(cells, n);
    count_calls(cells, n);
}

static void insert_and_delete(int64_t n)
{
    WhimCollection cells = sparse_array();
    insert_cells(cells, n);
    for (int64_t i = 0; i < n; i++)
        whim_delete(whim_at(cells, scattered(i)));
    commit(cells, 0);
}

static void grow_by_commits(int64_t n)
{
    WhimCollection cells = sparse_array();
    for (int64_t i = 0; i < n; i++) {
        whim_insert(whim_at(cells, scattered(i)));
        commit(cells, i + 1);
    }
}

static void replace_by_commits(int64_t n)
{
    WhimCollection cells = sparse_array();
    insert_cells(cells, 4);
    for (int64_t i = 0; i < n; i++) {
        whim_delete(whim_at(cells, scattered(i)));
        whim_insert(whim_at(cells, scattered(i + 4)));
        commit(cells, 4);
        count_cells(cells, 4);
    }
}

static void move_to(WhimChare cell, int64_t turn, WhimCallback done)
{
    int worker = (int)(turn % ((int64_t)whim_rank_count() * whim_worker_count()));
    whim_migrate(cell, worker / whim_worker_count(), worker % whim_worker_count(), done);
}

static void migrate_each(int64_t n)
{
    WhimCollection cells = whim_array(Cell, n);
    for (int64_t i = 0; i < n; i++)
        move_to(whim_at(cells, i), i, whim_callback(whim_at(cells, i), cell_note, 0));
    count_calls(cells, n);
}

WHIM_METHOD(Cell, cell_move_on, WhimNothing)
{
    WhimChare cell = whim_self(self);
    move_to(cell, whim_rank() * whim_worker_count() + whim_worker() + 1, whim_callback(cell, cell_note, 0));
}

static void migrate_in_waves(int64_t n)
{
    WhimCollection cells = whim_array(Cell, n);
    for (int wave = 1; wave <= 3; wave++) {
        whim_broadcast(cells, cell_move_on, WHIM_NOTHING);
        count_calls(cells, wave * n);
    }
}

static void migrate_in_turn(int64_t n)
{
    WhimCollection cells = whim_array(Cell, 4);
    for (int64_t i = 0; i < n; i++) {
        WhimFuture *moved = whim_future();
        move_to(whim_at(cells, 0), i, whim_fulfil(moved));
        count_cells(cells, 4);
        await(moved);
    }
}

static void migrate_under_fire(int64_t n)
{
    WhimCollection cells = whim_array(Cell, 2);
    WhimChare cell = whim_at(cells, 0);
    for (int64_t i = 0; i < n; i++) {
        move_to(cell, i, whim_callback(cell, cell_note, 0));
        whim_send(cell, cell_note, &(WhimReply){});
        whim_broadcast(cells, cell_note, &(WhimReply){});
    }
    count_calls(cells, 4 * n);
}

/* The load rises along the array, so every strategy has elements to move. */
WHIM_METHOD(Cell, cell_toil, WhimCallback)
{
    whim_add_load(self, (double)(whim_index(self) + scattered(whim_index(self)) % 100));
    whim_contribute(self, WHIM_BARRIER, nullptr, 0, *args);
}

static void balance(WhimCollection cells, WhimStrategy *strategy)
{
    WhimFuture *loaded = whim_future(), *balanced = whim_future();
    WhimCallback done = whim_fulfil(loaded);
    whim_broadcast(cells, cell_toil, &done);
    await(loaded);
    whim_balance(cells, strategy, whim_fulfil(balanced));
    await(balanced);
    count_cells(cells, cells.size);
}

static void balance_greedily(int64_t n)
{
    balance(whim_array(Cell, n), whim_greedy);
}

static void refine(int64_t n)
{
    balance(whim_array(Cell, n), whim_refine);
}

static void balance_in_order(int64_t n)
{
    balance(whim_array(Cell, n), whim_in_order);
}

static void balance_often(int64_t n)
{
    WhimCollection cells = whim_array(Cell, 16);
    for (int64_t i = 0; i < n; i++)
        balance(cells, i % 2 ? whim_greedy : whim_in_order);
}

static void handle_pack(WhimPacker *packer, void *handle)
{
    whim_pack(packer, *(WhimCollection *)handle);
}

static void save(WhimCollection cells)
{
    WhimCheckpointStatus status = whim_checkpoint("saved", handle_pack, &cells);
    WHIM_ASSERTF(status.ok, "%s", status.message);
}

static void save_array(int64_t n)
{
    save(whim_array(Cell, n));
}

static void save_arrays(int64_t n)
{
    for (int64_t i = 1; i < n; i++)
        whim_array(Cell, 4);
    save(whim_array(Cell, 4));
}

static void save_scattered(int64_t n)
{
    WhimCollection cells = sparse_array();
    insert_cells(cells, n);
    whim_broadcast(cells, cell_move_on, WHIM_NOTHING);
    save(cells);
}

static void save_often(int64_t n)
{
    WhimCollection cells = whim_array(Cell, 4);
    for (int64_t i = 0; i < n; i++)
        save(cells);
}

static void restart(int64_t n)
{
    WhimCollection cells;
    WhimCheckpointStatus status = whim_restore("saved", handle_pack, &cells);
    WHIM_ASSERTF(status.restarted, "%s", status.message);
    count_cells(cells, cells.size == INT64_MAX ? n : cells.size);
}

const Feature element_features[] = {
    {"sparse-insert", insert_after_messages, 50000, "n insertions, for which messages wait", GROWS},
    {"sparse-delete", insert_and_delete, 50000, "n insertions, then n deletions", GROWS},
    {"sparse-grow", grow_by_commits, 1000, "n commits, each of one more element", GROWS},
    {"sparse-steps", replace_by_commits, 2000, "n commits that replace an element", FLAT},
    {"migrate-each", migrate_each, 50000, "a move for each of n elements", GROWS},
    {"migrate-waves", migrate_in_waves, 30000, "n elements that all move on, three times", GROWS},
    {"migrate-steps", migrate_in_turn, 10000, "n moves in turn, during sums", FLAT},
    {"migrate-flood", migrate_under_fire, 10000, "n moves, sends and broadcasts at once", GROWS},
    {"balance-greedy", balance_greedily, 50000, "whim_greedy on n elements", GROWS},
    {"balance-refine", refine, 50000, "whim_refine on n elements", GROWS},
    {"balance-in-order", balance_in_order, 50000, "whim_in_order on n elements", GROWS},
    {"balance-steps", balance_often, 2000, "n balancings", FLAT},
    {"checkpoint-array", save_array, 100000, "a checkpoint of n elements", GROWS},
    {"checkpoint-arrays", save_arrays, 5000, "a checkpoint of n arrays", GROWS},
    {"checkpoint-sparse", save_scattered, 30000, "a checkpoint of n sparse elements that have moved", GROWS},
    {"checkpoint-steps", save_often, 30, "n checkpoints", FLAT},
    /* The sweep prepares restart-X by running checkpoint-X. */
    {"restart-array", restart, 100000, "a restart with n elements", GROWS},
    {"restart-arrays", restart, 5000, "a restart with n arrays", GROWS},
    {"restart-sparse", restart, 30000, "a restart with those", GROWS},
    {},
};
