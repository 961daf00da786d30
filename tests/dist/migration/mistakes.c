/* Each scenario ends a job of two processes with a message. */
#include "../runtime/scenario.h"

typedef struct {
    int value;
} Rock;
typedef Rock Homebody;

static void homebody_pack(WhimPacker *packer, void *object)
{
    whim_pack(packer, *(Homebody *)object);
}

WHIM_CHARE(Rock);
WHIM_CHARE(Homebody, .pack = homebody_pack, .changes_process_only_at_sync = true);

static void migrate_first(WhimCollection collection, int rank, int worker)
{
    whim_migrate(whim_at(collection, 0), rank, worker, (WhimCallback){});
}

static void no_pack_function(void)
{
    migrate_first(whim_array(Rock, 2), 0, 0);
}

static void member_of_a_group(void)
{
    migrate_first(whim_group(Homebody), 0, 0);
}

static void no_such_worker(void)
{
    migrate_first(whim_array(Homebody, 2), 0, 1);
}

static void change_of_process(void)
{
    migrate_first(whim_array(Homebody, 2), 1, 0);
}

static void balancing_rocks(void)
{
    whim_balance(whim_array(Rock, 2), whim_greedy, (WhimCallback){});
}

static void no_strategy(void)
{
    whim_balance(whim_array(Homebody, 2), NULL, (WhimCallback){});
}

static void beyond_the_last(const WhimLoads *loads, int *workers)
{
    workers[1] = loads->worker_count;
}

static void bad_plan(void)
{
    whim_balance(whim_array(Homebody, 2), beyond_the_last, (WhimCallback){});
}

WHIM_METHOD(Homebody, homebody_work, double)
{
    whim_add_load(self, *args);
}

static void negative_load(void)
{
    whim_broadcast(whim_array(Homebody, 1), homebody_work, &(double){-1});
}

static void load_in_a_group(void)
{
    whim_broadcast(whim_group(Homebody), homebody_work, &(double){1});
}

typedef struct {
    WhimBatcher *batcher;
} Clerk;

static void forget_the_batcher(WhimPacker *, void *)
{
}

static void clerk_destroy(void *object)
{
    whim_batcher_destroy(((Clerk *)object)->batcher);
}

WHIM_CHARE(Clerk, .pack = forget_the_batcher, .destroy = clerk_destroy);

static void clerk_launch(void *, WhimBatch *batch)
{
    whim_batch_complete(batch, NULL, 0);
}

WHIM_METHOD(Clerk, clerk_submit, int)
{
    self->batcher = whim_batcher_create(self, &(WhimBatchRules){.capacity = 2, .launch = clerk_launch});
    whim_batcher_submit(self->batcher, NULL, (WhimCallback){});
    whim_migrate(whim_self(self), *args, 0, (WhimCallback){});
}

static void requests_left_behind(void)
{
    whim_broadcast(whim_array(Clerk, 1), clerk_submit, &(int){1});
}

static void requests_deleted(void)
{
    WhimChare clerk = whim_at(whim_array_with(Clerk, 1, .sparse = true, .map = WHIM_BLOCK), 0);
    whim_insert(clerk);
    whim_send(clerk, clerk_submit, &(int){});
    whim_delete(clerk);
    whim_commit(clerk.collection, (WhimCallback){});
}

static void negative_extents(void)
{
    whim_grid_2d(Rock, -2, -3);
}

static void overflowing_extents(void)
{
    whim_grid_3d(Rock, 1 << 22, 1 << 21, 1 << 21);
}

static void outside_the_grid(void)
{
    whim_at_2d(whim_grid_2d(Rock, 2, 3), 2, 0);
}

const Scenario scenarios[] = {
    SCENARIO(no_pack_function),
    SCENARIO(member_of_a_group),
    SCENARIO(no_such_worker),
    SCENARIO(change_of_process),
    SCENARIO(balancing_rocks),
    SCENARIO(no_strategy),
    SCENARIO(bad_plan),
    SCENARIO(negative_load),
    SCENARIO(load_in_a_group),
    SCENARIO(requests_left_behind),
    SCENARIO(requests_deleted),
    SCENARIO(negative_extents),
    SCENARIO(overflowing_extents),
    SCENARIO(outside_the_grid),
    {},
};
