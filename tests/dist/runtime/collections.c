/* Where members live, and their lives from creation to the end of the job. */
#include "scenario.h"

#include <stdio.h>

typedef struct {
    alignas(128) int64_t visits;
} Resident;
WHIM_CHARE(Resident);

typedef struct {
    int64_t index;
    int rank, worker;
} Address;

WHIM_METHOD(Resident, give_address, Done)
{
    EXPECT((uintptr_t)self % 128 == 0 && self->visits++ == 0);
    EXPECT(whim_rank_of(whim_self(self)) == whim_rank());
    Address address = {whim_index(self), whim_rank(), whim_worker()};
    whim_contribute(self, WHIM_GATHER, &address, sizeof address, args->done);
}

static WhimFuture *census(WhimCollection collection)
{
    WhimFuture *addresses = whim_future();
    whim_broadcast(collection, give_address, &(Done){whim_fulfil(addresses)});
    const Address *address = whim_wait(addresses);
    EXPECT(whim_future_size(addresses) == collection.size * sizeof *address);
    int64_t here = 0;
    for (int64_t index = 0; index < collection.size; index++) {
        EXPECT(address[index].index == index);
        here += address[index].rank == whim_rank();
    }
    EXPECT(here == whim_local_count(collection));
    return addresses;
}

static void arrays_lie_in_blocks(void)
{
    const int64_t sizes[] = {1, 2, 5, 100};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        WhimFuture *addresses = census(whim_array(Resident, sizes[i]));
        const Address *address = whim_wait(addresses);
        for (int64_t index = 0; index < sizes[i]; index++)
            EXPECT(address[index].rank == index * whim_rank_count() / sizes[i]);
        whim_future_free(addresses);
    }
}

WHIM_METHOD(Resident, find_self, Done)
{
    int64_t found = whim_here(whim_self(self).collection).index == whim_index(self);
    whim_contribute(self, WHIM_SUM_INT64, &found, 1, args->done);
}

static void expect_members_per_process(WhimCollection group, int count)
{
    EXPECT(group.size == whim_rank_count() * count);
    WhimFuture *addresses = census(group), *found = whim_future();
    const Address *address = whim_wait(addresses);
    for (int64_t index = 0; index < group.size; index++)
        EXPECT(address[index].rank == index / count && address[index].worker == index % count);
    whim_future_free(addresses);
    whim_broadcast(group, find_self, &(Done){whim_fulfil(found)});
    EXPECT(await_int64(found) == group.size);
}

static void groups_have_a_member_on_each_worker(void)
{
    expect_members_per_process(whim_group(Resident), whim_worker_count());
}

static void node_groups_have_a_member_on_each_first_worker(void)
{
    expect_members_per_process(whim_node_group(Resident), 1);
}

static void single_chares_go_to_their_rank(void)
{
    for (int rank = 0; rank < whim_rank_count(); rank++) {
        WhimFuture *address = census(whim_chare(Resident, rank).collection);
        EXPECT(((const Address *)whim_wait(address))->rank == rank);
        whim_future_free(address);
    }
}

static void arrays_may_be_empty(void)
{
    WhimCollection nobody = whim_array(Resident, 0);
    EXPECT(nobody.size == 0 && whim_local_count(nobody) == 0);
    whim_broadcast(nobody, give_address, &(Done){}, .buffer = whim_buffer_alloc(9000), .size = 9000);
}

enum { BROOD = 9 };

WHIM_METHOD(Resident, count_in, Done)
{
    whim_contribute(self, WHIM_SUM_INT64, &(int64_t){1}, 1, args->done);
}

typedef struct {
    WhimCallback done;
    int broods;
} Parent;
WHIM_CHARE(Parent);

WHIM_METHOD(Parent, hatched, WhimReply)
{
    EXPECT(*(const int64_t *)whim_data(args) == BROOD);
    if (++self->broods == 2)
        whim_contribute(self, WHIM_BARRIER, NULL, 0, self->done);
}

/* In chaos mode some of these messages overtake their creation. */
WHIM_METHOD(Parent, breed, Done)
{
    self->done = args->done;
    Done report = {whim_callback(whim_self(self), hatched, 0)};
    whim_broadcast(whim_array(Resident, BROOD), count_in, &report);
    WhimCollection brood = whim_array(Resident, BROOD);
    for (int index = 0; index < BROOD; index++)
        whim_send(whim_at(brood, index), count_in, &report);
}

static void messages_wait_for_the_creation(void)
{
    WhimFuture *done = whim_future();
    whim_broadcast(whim_group(Parent), breed, &(Done){whim_fulfil(done)});
    await_nothing(done);
}

enum { RUNNERS = 5, LAPS = 20 };

typedef struct {
    int laps;
} Runner;

static void runner_destroy(void *self)
{
    printf("a runner ran %d laps\n", ((const Runner *)self)->laps);
}
WHIM_CHARE(Runner, .destroy = runner_destroy);

WHIM_METHOD(Runner, pass_baton, WhimNothing)
{
    if (++self->laps < LAPS || whim_index(self) < RUNNERS - 1)
        whim_send(whim_at(whim_self(self).collection, (whim_index(self) + 1) % RUNNERS), pass_baton, args);
}

/* Last, so that the race begins when the driver has returned. The caller reads the runners' lines. */
static void work_in_flight_finishes_before_chares_are_destroyed(void)
{
    whim_send(whim_at(whim_array(Runner, RUNNERS), 0), pass_baton, WHIM_NOTHING);
}

const Scenario scenarios[] = {
    SCENARIO(arrays_lie_in_blocks),
    SCENARIO(groups_have_a_member_on_each_worker),
    SCENARIO(node_groups_have_a_member_on_each_first_worker),
    SCENARIO(single_chares_go_to_their_rank),
    SCENARIO(arrays_may_be_empty),
    SCENARIO(messages_wait_for_the_creation),
    SCENARIO(work_in_flight_finishes_before_chares_are_destroyed),
    {},
};
