/* Back-pressure. Each flood is far larger than its bound, and the patterns that cannot be bounded still end.
 * They need at least two workers. */
#include "../runtime/scenario.h"
#include "peak.h"

#include <stdatomic.h>
#include <stdio.h>

enum { MEBIBYTE = 1 << 20, LARGE_PAYLOAD = 256 << 10 };
/* What one sender may cost a process: its backlog, a window, and what malloc and UCX keep. */
enum { MEBIBYTES_PER_SENDER = 32 };
/* A little more than a sender's first allowance. */
enum { PAST_THE_ALLOWANCE = 24 };

/* A sink rests once in each stretch of its messages, so that it is slower than any sender. */
typedef struct {
    int64_t count, stretch;
    size_t size;
} Flood;

/* Unchecked, each would take over 100 MiB for each sender. Where that is not measured, they only have to
 * pass the allowance. */
enum { SCALE = PEAK_IS_MEASURABLE ? 10 : 1 };
static const Flood small_flood = {60000 * SCALE, 4000, 200}, medium_flood = {6000 * SCALE, 500, 3000};
static const Flood large_flood = {100 * SCALE, 8, LARGE_PAYLOAD};
/* If only the sender's patience let this through, it would outlast the harness's deadline of a minute. */
static const Flood stubborn_flood = {600, 0, LARGE_PAYLOAD};

typedef struct {
    int64_t received;
    bool may_stop;
} Node;
WHIM_CHARE(Node);

typedef struct {
    int32_t stretch; /* 0 for no rest */
    int32_t hops;    /* each passes it on to the next worker */
} Drop;

static const char payload[LARGE_PAYLOAD];

static WhimChare next_of(const Node *self)
{
    WhimCollection nodes = whim_self(self).collection;
    return whim_at(nodes, (whim_index(self) + 1) % nodes.size);
}

WHIM_METHOD(Node, absorb, Drop)
{
    if (args->hops)
        whim_send(next_of(self), absorb, &(Drop){args->stretch, args->hops - 1}, .data = whim_data(args),
                  .size = whim_data_size(args));
    self->received += !args->hops;
    if (!args->hops && args->stretch && self->received % args->stretch == 0)
        nap_milliseconds(1);
}

typedef struct {
    Flood flood;
    WhimChare to;
    int64_t per_method;
    int32_t hops;
} Order;

static void send_drops(const Order *order, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        whim_send(order->to, absorb, &(Drop){(int32_t)order->flood.stretch, order->hops}, .data = payload,
                  .size = order->flood.size);
}

WHIM_METHOD(Node, pour, Order)
{
    Order rest = *args;
    int64_t count = rest.per_method < rest.flood.count ? rest.per_method : rest.flood.count;
    send_drops(args, count);
    rest.flood.count -= count;
    if (rest.flood.count)
        whim_send(whim_self(self), pour, &rest);
}

WHIM_METHOD(Node, count_received, Done)
{
    whim_contribute(self, WHIM_SUM_INT64, &self->received, 1, args->done);
}

static void expect_received(WhimCollection nodes, int64_t count)
{
    await_quiescence();
    WhimFuture *sum = whim_future();
    whim_broadcast(nodes, count_received, &(Done){whim_fulfil(sum)});
    EXPECT(await_int64(sum) == count);
}

static WhimCollection make_nodes(void)
{
    WhimCollection nodes = whim_group(Node);
    EXPECT(nodes.size > 1);
    peak_growth_mebibytes();
    return nodes;
}

static void expect_bounded(WhimCollection nodes, int64_t count)
{
    int64_t growth = peak_growth_mebibytes();
    fprintf(stderr, "the peak grew by %d MiB\n", (int)growth);
    EXPECT(growth < MEBIBYTES_PER_SENDER * (nodes.size - 1));
    expect_received(nodes, count);
}

static void flood_the_last(Flood flood, int64_t per_method)
{
    WhimCollection nodes = make_nodes();
    for (int64_t index = 0; index < nodes.size - 1; index++)
        whim_send(whim_at(nodes, index), pour,
                  &(Order){flood, whim_at(nodes, nodes.size - 1), per_method, 0});
    expect_bounded(nodes, flood.count * (nodes.size - 1));
}

static void chares_that_send_to_themselves_are_held_back(void)
{
    flood_the_last(small_flood, 100);
    flood_the_last(large_flood, 1);
}

static void long_loops_are_held_back(void)
{
    flood_the_last(medium_flood, INT64_MAX);
}

static void flood_from_the_driver(Flood flood, int32_t hops)
{
    WhimCollection nodes = make_nodes();
    send_drops(&(Order){flood, whim_at(nodes, 1), 0, hops}, flood.count);
    expect_bounded(nodes, flood.count);
}

static void the_driver_is_held_back(void)
{
    flood_from_the_driver(large_flood, 0);
}

static void a_relay_passes_the_pressure_on(void)
{
    flood_from_the_driver(large_flood, whim_rank_count() * whim_worker_count() - 2);
}

static void chares_that_flood_each_other_are_held_back(void)
{
    WhimCollection nodes = make_nodes();
    for (int64_t index = 0; index < nodes.size; index++)
        whim_send(whim_at(nodes, index), pour,
                  &(Order){medium_flood, whim_at(nodes, (index + 1) % nodes.size), 500 * (index + 1), 0});
    expect_bounded(nodes, medium_flood.count * nodes.size);
}

static void a_busy_driver_holds_its_senders_back(void)
{
    WhimCollection nodes = make_nodes();
    whim_send(whim_at(nodes, 1), pour, &(Order){large_flood, whim_at(nodes, 0), INT64_MAX, 0});
    WhimFuture *under_way = whim_future();
    whim_after(0.01, whim_fulfil(under_way));
    await_nothing(under_way);
    nap_milliseconds(200);
    expect_bounded(nodes, large_flood.count);
}

/* Long enough for two of the sender's inquiries to wait side by side. */
WHIM_METHOD(Node, absorb_with_stalls, WhimNothing)
{
    if (self->received < 40 && self->received % 10 == 0)
        nap_milliseconds(300);
    self->received++;
}

static void long_methods_do_not_lift_the_bound(void)
{
    WhimCollection nodes = make_nodes();
    for (int64_t i = 0; i < large_flood.count; i++)
        whim_send(whim_at(nodes, 1), absorb_with_stalls, WHIM_NOTHING, .data = payload,
                  .size = LARGE_PAYLOAD);
    expect_bounded(nodes, large_flood.count);
}

/* Each worker floods the next from one method. */
static void a_cycle_of_floods_ends(void)
{
    WhimCollection nodes = whim_group(Node);
    for (int64_t index = 0; index < nodes.size; index++)
        whim_send(whim_at(nodes, index), pour,
                  &(Order){stubborn_flood, whim_at(nodes, (index + 1) % nodes.size), INT64_MAX, 0});
    expect_received(nodes, stubborn_flood.count * nodes.size);
}

/* The drops go round all workers and back to the driver's, which runs none before the loop is over. */
static void replies_to_a_flooding_driver_get_through(void)
{
    WhimCollection nodes = whim_group(Node);
    Flood flood = {10000, 0, 3000};
    send_drops(&(Order){flood, whim_at(nodes, 1), 0, (int32_t)nodes.size - 1}, flood.count);
    expect_received(nodes, flood.count);
}

static atomic_bool poured;

WHIM_METHOD(Node, tell, WhimNothing)
{
    atomic_store_explicit(&poured, true, memory_order_relaxed);
}

WHIM_METHOD(Node, pour_and_tell, Order)
{
    send_drops(args, args->flood.count);
    whim_send(whim_self(self), tell, WHIM_NOTHING);
}

static void await_flag(void *, size_t)
{
    while (!atomic_load_explicit(&poured, memory_order_relaxed))
        nap_milliseconds(1);
}

static void order_and_await_flag(WhimCollection nodes, Flood flood, int64_t drops_from_the_driver)
{
    atomic_store_explicit(&poured, false, memory_order_relaxed);
    whim_send(whim_at(nodes, 1), pour_and_tell, &(Order){flood, whim_at(nodes, 0), 0, 0});
    send_drops(&(Order){flood, whim_at(nodes, 1), 0, 0}, drops_from_the_driver);
    whim_parallel_for(1, await_flag, NULL); /* which sends what the driver has queued */
}

/* For one process. No cycle of waits shows that the driver depends on the sender. If the driver floods too, a
 * cycle first makes the sender set its call of `tell` aside. */
static void wait_for_the_sender_by_a_flag(int64_t drops_from_the_driver)
{
    WhimCollection nodes = make_nodes();
    Flood flood = {PAST_THE_ALLOWANCE, 0, LARGE_PAYLOAD};
    order_and_await_flag(nodes, flood, drops_from_the_driver);
    expect_received(nodes, flood.count + drops_from_the_driver);
}

static void a_driver_that_waits_for_the_sender_does_not_hang(void)
{
    wait_for_the_sender_by_a_flag(0);
    wait_for_the_sender_by_a_flag(2 * PAST_THE_ALLOWANCE);
}

/* For one process. Each order finds the sender idle, and its backlog still past the first allowance. A second
 * of patience for each would outlast the deadline. */
static void a_pause_does_not_cost_the_allowance(void)
{
    enum { ORDERS = 100 };
    WhimCollection nodes = make_nodes();
    Flood flood = {PAST_THE_ALLOWANCE, 0, LARGE_PAYLOAD};
    for (int order = 0; order <= ORDERS; order++, flood = (Flood){1, 0, 1})
        order_and_await_flag(nodes, flood, 0);
    expect_received(nodes, PAST_THE_ALLOWANCE + ORDERS);
}

WHIM_METHOD(Node, stop_working, WhimNothing)
{
    self->may_stop = true;
}

WHIM_METHOD(Node, work_urgently, WhimNothing)
{
    if (!self->may_stop)
        whim_send(whim_self(self), work_urgently, WHIM_NOTHING, .priority = -1);
}

static void urgent_work_does_not_stall_a_sender(void)
{
    WhimCollection nodes = whim_group(Node);
    whim_send(whim_at(nodes, 1), work_urgently, WHIM_NOTHING);
    send_drops(&(Order){stubborn_flood, whim_at(nodes, 1), 0, 0}, stubborn_flood.count);
    whim_send(whim_at(nodes, 1), stop_working, WHIM_NOTHING, .priority = -2);
    expect_received(nodes, stubborn_flood.count);
}

/* Too little for the sender to wait, but more than a window between processes. */
static void an_urgent_message_passes_starved_ones(void)
{
    WhimCollection nodes = whim_group(Node);
    Order order = {{8, 0, LARGE_PAYLOAD}, whim_at(nodes, 1), 0, 0};
    send_drops(&order, order.flood.count);
    expect_received(nodes, order.flood.count);
    whim_send(whim_at(nodes, 1), work_urgently, WHIM_NOTHING, .priority = -1);
    send_drops(&order, order.flood.count);
    whim_send(whim_at(nodes, 1), stop_working, WHIM_NOTHING, .priority = -2);
    expect_received(nodes, 2 * order.flood.count);
}

static void urgent_messages_do_not_lift_the_bound(void)
{
    WhimCollection nodes = make_nodes();
    for (int64_t i = 0; i < large_flood.count; i++) {
        send_drops(&(Order){large_flood, whim_at(nodes, 1), 0, 0}, 1);
        whim_send(whim_at(nodes, 1), stop_working, WHIM_NOTHING, .priority = -1);
    }
    expect_bounded(nodes, large_flood.count);
}

/* For one process. The sender could help with the loop once it is done. */
static void a_parallel_loop_does_not_stall_a_sender(void)
{
    WhimCollection nodes = make_nodes();
    atomic_store_explicit(&poured, false, memory_order_relaxed);
    whim_send(whim_at(nodes, 1), pour_and_tell, &(Order){stubborn_flood, whim_at(nodes, 0), 0, 0});
    whim_parallel_for(1000, await_flag, NULL);
    expect_received(nodes, stubborn_flood.count);
}

WHIM_METHOD(Node, greet_all, WhimNothing)
{
    whim_broadcast(whim_self(self).collection, absorb, &(Drop){});
}

static void a_message_between_each_pair_takes_little_memory(void)
{
    enum { BYTES_PER_PAIR = 4096 };
    WhimCollection nodes = make_nodes();
    int64_t before = peak_growth_mebibytes();
    int64_t pairs = nodes.size * nodes.size;
    whim_broadcast(nodes, greet_all, WHIM_NOTHING);
    expect_received(nodes, pairs);
    EXPECT(peak_growth_mebibytes() - before <= 1 + pairs * BYTES_PER_PAIR / MEBIBYTE);
}

const Scenario scenarios[] = {
    SCENARIO(chares_that_send_to_themselves_are_held_back),
    SCENARIO(long_loops_are_held_back),
    SCENARIO(the_driver_is_held_back),
    SCENARIO(a_relay_passes_the_pressure_on),
    SCENARIO(chares_that_flood_each_other_are_held_back),
    SCENARIO(a_busy_driver_holds_its_senders_back),
    SCENARIO(urgent_messages_do_not_lift_the_bound),
    SCENARIO(long_methods_do_not_lift_the_bound),
    SCENARIO(a_cycle_of_floods_ends),
    SCENARIO(replies_to_a_flooding_driver_get_through),
    SCENARIO(a_driver_that_waits_for_the_sender_does_not_hang),
    SCENARIO(a_pause_does_not_cost_the_allowance),
    SCENARIO(urgent_work_does_not_stall_a_sender),
    SCENARIO(an_urgent_message_passes_starved_ones),
    SCENARIO(a_parallel_loop_does_not_stall_a_sender),
    SCENARIO(a_message_between_each_pair_takes_little_memory),
    {},
};
