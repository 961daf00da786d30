/* Who moves, where to, and who stays. */
#include "../runtime/scenario.h"
#include "in_chaos.h"

#include <stdlib.h>

enum { ELEMENTS = 6, ROUNDS = 40, LUGGAGE = 300000 };

typedef struct {
    int64_t *luggage;
    size_t count;
    bool stopped;
} Rover;
typedef Rover Homebody;
typedef Rover Rock;

static void rover_pack(WhimPacker *packer, void *object)
{
    Rover *rover = object;
    whim_pack(packer, rover->stopped);
    whim_pack(packer, rover->count);
    whim_pack_array(packer, rover->luggage, rover->count);
}

static void rover_destroy(void *object)
{
    free(((Rover *)object)->luggage);
}

WHIM_CHARE(Rover, .pack = rover_pack, .destroy = rover_destroy);
WHIM_CHARE(Homebody, .pack = rover_pack, .changes_process_only_at_sync = true);
WHIM_CHARE(Rock);

static void report_place(const Rover *self, WhimCallback done)
{
    EXPECT(whim_local(whim_self(self)) == self);
    for (size_t i = 0; i < self->count; i++)
        EXPECT(self->luggage[i] == (int64_t)i);
    int place = whim_rank() * whim_worker_count() + whim_worker();
    whim_contribute(self, WHIM_GATHER, &place, sizeof place, done);
}

WHIM_METHOD(Rover, rover_report, Done)
{
    report_place(self, args->done);
}

WHIM_METHOD(Homebody, homebody_report, Done)
{
    report_place(self, args->done);
}

WHIM_METHOD(Rock, rock_report, Done)
{
    report_place(self, args->done);
}

WHIM_METHOD(Rover, rover_load, Done)
{
    self->count = LUGGAGE;
    self->luggage = malloc(LUGGAGE * sizeof *self->luggage);
    EXPECT(self->luggage);
    for (int64_t i = 0; i < LUGGAGE; i++)
        self->luggage[i] = i;
    whim_reply(args->done, NULL, 0);
}

/* The futures are left to the job. */
static const int *places_of(WhimCollection collection, const WhimMethod *report)
{
    WhimFuture *places = whim_future();
    whim_broadcast_call(collection, report, &(WhimCall){.args = &(Done){whim_fulfil(places)}});
    return whim_wait(places);
}

static void arrives_where_asked(void)
{
    WhimChare rover = whim_at(whim_array(Rover, 1), 0);
    WhimFuture *loaded = whim_future();
    whim_send(rover, rover_load, &(Done){whim_fulfil(loaded)});
    await_nothing(loaded);
    for (int place = whim_rank_count() * whim_worker_count() - 1; place >= 0; place--) {
        WhimFuture *arrived = whim_future();
        whim_migrate(rover, place / whim_worker_count(), place % whim_worker_count(), whim_fulfil(arrived));
        await_nothing(arrived);
        int found = *places_of(rover.collection, &whim_method_rover_report);
        EXPECT(in_chaos() || (found == place && (whim_local(rover) != NULL) == (place == 0)));
        EXPECT(whim_rank_of(rover) == 0);
    }
}

static void expect_moves(WhimCollection collection, const WhimMethod *report, bool between_workers,
                         bool between_processes)
{
    bool changed_worker = false, changed_process = false;
    int workers = whim_worker_count();
    const int *first = places_of(collection, report);
    for (int round = 0; round < ROUNDS; round++) {
        const int *now = places_of(collection, report);
        for (int64_t i = 0; i < collection.size; i++) {
            changed_worker |= now[i] % workers != first[i] % workers;
            changed_process |= now[i] / workers != first[i] / workers;
        }
    }
    EXPECT(changed_worker == (between_workers && in_chaos() && workers > 1));
    EXPECT(changed_process == (between_processes && in_chaos() && whim_rank_count() > 1));
}

static void chaos_moves_only_what_may_move(void)
{
    expect_moves(whim_array(Rover, ELEMENTS), &whim_method_rover_report, true, true);
    expect_moves(whim_array(Homebody, ELEMENTS), &whim_method_homebody_report, true, false);
    expect_moves(whim_array(Rock, ELEMENTS), &whim_method_rock_report, false, false);
    expect_moves(whim_group(Rover), &whim_method_rover_report, false, false);
    expect_moves(whim_node_group(Rover), &whim_method_rover_report, false, false);
}

WHIM_METHOD(Homebody, homebody_hop, int)
{
    whim_migrate(whim_self(self), whim_rank(), (whim_worker() + 1) % whim_worker_count(), (WhimCallback){});
    if (*args > 0)
        whim_send(whim_self(self), homebody_hop, &(int){*args - 1});
}

static void to_the_next_process(const WhimLoads *loads, int *workers)
{
    for (int64_t i = 0; i < loads->count; i++)
        workers[i] = (workers[i] + whim_worker_count()) % loads->worker_count;
}

static void a_balancing_may_overtake_a_change_of_worker(void)
{
    WhimCollection homebodies = whim_array(Homebody, ELEMENTS);
    WhimFuture *quiet = whim_future();
    whim_broadcast(homebodies, homebody_hop, &(int){200});
    whim_balance(homebodies, to_the_next_process, (WhimCallback){});
    whim_on_quiescence(whim_fulfil(quiet));
    await_nothing(quiet);
}

static void only_local_chares_are_in_reach(void)
{
    WhimCollection rocks = whim_array(Rock, ELEMENTS);
    EXPECT(!whim_local(whim_at(rocks, 0)));
    const int *places = places_of(rocks, &whim_method_rock_report);
    for (int i = 0; i < ELEMENTS; i++) {
        const Rock *rock = whim_local(whim_at(rocks, i));
        EXPECT(places[i] == 0 ? rock && whim_index(rock) == i : !rock);
    }
}

WHIM_METHOD(Rover, rover_spin, Done)
{
    whim_reply(args->done, NULL, 0);
    if (!self->stopped)
        whim_send(whim_self(self), rover_spin, &(Done){});
}

WHIM_METHOD(Rover, rover_stop, Done)
{
    self->stopped = true;
    whim_reply(args->done, NULL, 0);
}

/* The spinning starves a forwarded call, and the call to stop waits for the move. */
static void a_spinning_element_still_leaves(void)
{
    if (in_chaos() || whim_worker_count() < 2)
        return;
    WhimChare rover = whim_at(whim_array(Rover, 1), 0), at_home = whim_at(whim_array(Rover, 1), 0);
    WhimFuture *away = whim_future(), *spinning = whim_future(), *starved = whim_future();
    WhimFuture *forwarded = whim_future(), *stopped = whim_future();
    whim_migrate(rover, 0, 1, whim_fulfil(away));
    await_nothing(away);
    whim_send(rover, rover_spin, &(Done){whim_fulfil(spinning)});
    await_nothing(spinning);
    whim_send(rover, rover_load, &(Done){whim_fulfil(starved)}, .priority = 1);
    whim_send(at_home, rover_stop, &(Done){whim_fulfil(forwarded)}, .priority = 2);
    await_nothing(forwarded);
    whim_migrate(rover, 0, 0, (WhimCallback){});
    whim_send(rover, rover_stop, &(Done){whim_fulfil(stopped)});
    await_nothing(stopped);
    await_nothing(starved);
}

WHIM_METHOD(Rock, rock_spin, Done)
{
    whim_reply(args->done, NULL, 0);
    if (!self->stopped)
        whim_send(whim_self(self), rock_spin, &(Done){});
}

WHIM_METHOD(Rock, rock_stop, Done)
{
    self->stopped = true;
    whim_reply(args->done, NULL, 0);
}

/* Another chare starves a call that was forwarded before the move began. */
static void a_spinning_neighbour_holds_up_no_move(void)
{
    if (in_chaos() || whim_worker_count() < 2)
        return;
    WhimChare rover = whim_at(whim_array(Rover, 1), 0), at_home = whim_at(whim_array(Rover, 1), 0);
    WhimChare spinner = whim_at(whim_group(Rock), 1);
    WhimFuture *away = whim_future(), *spinning = whim_future(), *starved = whim_future();
    WhimFuture *forwarded = whim_future(), *back = whim_future();
    whim_migrate(rover, 0, 1, whim_fulfil(away));
    await_nothing(away);
    whim_send(spinner, rock_spin, &(Done){whim_fulfil(spinning)});
    await_nothing(spinning);
    whim_send(rover, rover_load, &(Done){whim_fulfil(starved)}, .priority = 1);
    whim_send(at_home, rover_stop, &(Done){whim_fulfil(forwarded)}, .priority = 2);
    await_nothing(forwarded);
    whim_migrate(rover, 0, 0, whim_fulfil(back));
    await_nothing(back);
    whim_send(spinner, rock_stop, &(Done){});
    await_nothing(starved);
}

typedef struct {
    WhimBatcher *batcher;
} Clerk;
typedef Clerk Courier;

static void clerk_pack(WhimPacker *, void *)
{
}

static void clerk_destroy(void *object)
{
    whim_batcher_destroy(((Clerk *)object)->batcher);
}

WHIM_CHARE(Clerk, .pack = clerk_pack, .destroy = clerk_destroy);

static void clerk_launch(void *owner, WhimBatch *batch)
{
    EXPECT(whim_local(whim_self(owner)) == owner);
    whim_batch_complete(batch, NULL, 0);
}

typedef struct {
    int place;
    WhimCallback served, arrived;
} Errand;

/* The first request to move reaches the worker before it idles. */
WHIM_METHOD(Clerk, clerk_submit_and_go, Errand)
{
    if (!self->batcher)
        self->batcher =
            whim_batcher_create(self, &(WhimBatchRules){.goes_when_idle = true, .launch = clerk_launch});
    whim_batcher_submit(self->batcher, NULL, args->served);
    whim_migrate(whim_self(self), args->place / whim_worker_count(), args->place % whim_worker_count(),
                 args->arrived);
}

static void a_batch_that_awaits_idleness_goes_where_its_owner_is(void)
{
    for (int place = 0; place < whim_rank_count() * whim_worker_count(); place++) {
        WhimChare clerk = whim_at(whim_array(Clerk, 1), 0);
        for (int round = 0; round < ROUNDS; round++) {
            WhimFuture *served = whim_future(), *arrived = whim_future();
            whim_send(clerk, clerk_submit_and_go,
                      &(Errand){round % 2 ? 0 : place, whim_fulfil(served), whim_fulfil(arrived)});
            await_nothing(served);
            await_nothing(arrived);
        }
    }
}

typedef Clerk Office;
WHIM_CHARE(Office, .destroy = clerk_destroy);

WHIM_METHOD(Office, office_open, WhimCallback)
{
    self->batcher =
        whim_batcher_create(self, &(WhimBatchRules){.goes_when_idle = true, .launch = clerk_launch});
    whim_contribute(self, WHIM_BARRIER, NULL, 0, *args);
}

typedef struct {
    WhimCollection offices;
    WhimCallback served;
} Visit;

WHIM_METHOD(Clerk, clerk_visit_and_go, Visit)
{
    Office *office = whim_local(whim_here(args->offices));
    whim_batcher_submit(office->batcher, NULL, args->served);
    whim_migrate(whim_self(self), whim_rank(), (whim_worker() + 1) % whim_worker_count(), (WhimCallback){});
}

static void a_batch_stays_when_a_visitor_leaves(void)
{
    WhimFuture *open = whim_future(), *served = whim_future();
    Visit visit = {whim_group(Office), whim_fulfil(served)};
    whim_broadcast(visit.offices, office_open, (WhimCallback[]){whim_fulfil(open)});
    await_nothing(open);
    whim_send(whim_at(whim_array(Clerk, 1), 0), clerk_visit_and_go, &visit);
    await_nothing(served);
}

static void courier_launch(void *, WhimBatch *batch)
{
    EXPECT(whim_batch_count(batch) == ELEMENTS);
    whim_batch_complete(batch, whim_batch_requests(batch), sizeof(int64_t));
}

static const WhimBatchRules courier_rules = {.request_size = sizeof(int64_t), .launch = courier_launch};

static void courier_pack(WhimPacker *packer, void *object)
{
    whim_pack_batcher(packer, &((Courier *)object)->batcher, object, &courier_rules);
}

WHIM_CHARE(Courier, .pack = courier_pack, .destroy = clerk_destroy);

WHIM_METHOD(Courier, courier_submit_and_go, Errand)
{
    if (!self->batcher) {
        self->batcher = whim_batcher_create(self, &courier_rules);
        whim_batcher_expect(self->batcher, ELEMENTS);
    }
    whim_batcher_submit(self->batcher, &(int64_t){args->place}, args->served);
    whim_migrate(whim_self(self), args->place % whim_rank_count(), 0, args->arrived);
}

static void requests_that_await_others_move_with_their_owner(void)
{
    WhimChare courier = whim_at(whim_array(Courier, 2), 0);
    WhimFuture *served[ELEMENTS];
    for (int i = 0; i < ELEMENTS; i++) {
        WhimFuture *arrived = whim_future();
        served[i] = whim_future();
        whim_send(courier, courier_submit_and_go, &(Errand){i, whim_fulfil(served[i]), whim_fulfil(arrived)});
        await_nothing(arrived);
    }
    for (int i = 0; i < ELEMENTS; i++)
        EXPECT(await_int64(served[i]) == i);
}

const Scenario scenarios[] = {
    SCENARIO(arrives_where_asked),
    SCENARIO(chaos_moves_only_what_may_move),
    SCENARIO(a_balancing_may_overtake_a_change_of_worker),
    SCENARIO(only_local_chares_are_in_reach),
    SCENARIO(a_spinning_element_still_leaves),
    SCENARIO(a_batch_that_awaits_idleness_goes_where_its_owner_is),
    SCENARIO(a_batch_stays_when_a_visitor_leaves),
    SCENARIO(a_spinning_neighbour_holds_up_no_move),
    SCENARIO(requests_that_await_others_move_with_their_owner),
    {},
};
