/* Device data in messages, on either device. */
#include "kernels.h"
#include "scenario.h"

#include <stdio.h>
#include <stdlib.h>

enum { PIECE_VALUES = (1 << 20) / sizeof(int64_t), PINNED_PER_WORKER = 16 << 20 };

typedef struct {
    WhimStream *stream;
    int64_t *kept; /* on the device */
    size_t kept_count;
    int64_t checked;
} Depot;

static WhimStream *stream_of(Depot *depot)
{
    if (!depot->stream)
        depot->stream = new_stream();
    return depot->stream;
}

static void depot_pack(WhimPacker *packer, void *object)
{
    Depot *depot = object;
    whim_pack(packer, depot->checked);
    whim_pack(packer, depot->kept_count);
    size_t size = depot->kept_count * sizeof *depot->kept;
    if (whim_unpacking(packer))
        depot->kept = whim_device_alloc(stream_of(depot), size);
    whim_pack_device(packer, depot->stream, depot->kept, size);
}

static void depot_destroy(void *object)
{
    Depot *depot = object;
    whim_device_free(depot->stream, depot->kept);
    whim_stream_destroy(depot->stream);
}

WHIM_CHARE(Depot, .pack = depot_pack, .destroy = depot_destroy);

static int64_t root_of(int64_t seed, size_t i)
{
    return seed + (int64_t)(i % 1000003);
}

/* A kernel makes the values late, so a copy that does not wait for the stream finds their roots. */
static int64_t *make_values(WhimStream *stream, int64_t seed, size_t count, bool late)
{
    if (count == 0)
        return nullptr;
    size_t size = count * sizeof(int64_t);
    int64_t *roots = whim_pinned_alloc(stream, size), *values = whim_device_alloc(stream, size);
    for (size_t i = 0; i < count; i++)
        roots[i] = root_of(seed, i);
    whim_stream_copy(stream, values, roots, size);
    whim_pinned_free(stream, roots);
    if (late)
        launch_dawdle(stream);
    launch_square(stream, values, count);
    return values;
}

static void pack_values(WhimPacker *packer, void *object)
{
    Depot *depot = object;
    whim_pack_device(packer, depot->stream, depot->kept, depot->kept_count * sizeof *depot->kept);
}

static void check_and_free(WhimStream *stream, int64_t *values, int64_t seed, size_t count)
{
    size_t size;
    int64_t *seen = whim_pack_to_buffer(pack_values, &(Depot){stream, values, count, 0}, &size);
    for (size_t i = 0; i < count; i++)
        EXPECT(seen[i] == root_of(seed, i) * root_of(seed, i));
    whim_buffer_free(seen);
    whim_device_free(stream, values);
}

typedef struct {
    int64_t seed;
    size_t count;
} Goods;

static void receive(Depot *depot, const Goods *goods)
{
    size_t size = 1;
    int64_t *values = whim_take_device_data(goods, stream_of(depot), &size);
    EXPECT(size == goods->count * sizeof *values && (values != nullptr) == (size > 0));
    check_and_free(depot->stream, values, goods->seed, goods->count);
    depot->checked++;
}

WHIM_METHOD(Depot, depot_receive, Goods)
{
    receive(self, args);
}

WHIM_INBOX(Depot, depot_collect, Goods, .key = args->seed)
{
    for (int64_t i = 0; i < count; i++)
        receive(self, args[i]);
}

WHIM_METHOD(Depot, depot_expect, int64_t)
{
    whim_expect(self, depot_collect, 0, *args);
}

WHIM_METHOD(Depot, depot_ignore, Goods)
{
    self->checked++;
}

typedef struct {
    int64_t checked;
    size_t device_bytes, pinned_bytes;
} Stock;

WHIM_REDUCER(total_stock, Stock)
{
    into->checked += from->checked;
    into->device_bytes += from->device_bytes;
    if (from->pinned_bytes > into->pinned_bytes)
        into->pinned_bytes = from->pinned_bytes;
}

WHIM_METHOD(Depot, depot_report, WhimCallback)
{
    WhimDevice *device = whim_device(nullptr);
    Stock stock = {self->checked, whim_device_pool_statistics(device).bytes_in_use,
                   whim_pinned_pool_statistics(device).bytes_in_use};
    whim_contribute(self, &total_stock, &stock, 1, *args);
}

static void await_quiescence(void)
{
    WhimFuture *quiet = whim_future();
    whim_on_quiescence(whim_fulfil(quiet));
    whim_wait(quiet);
}

/* Nothing but quiescence tells the driver that the messages have arrived. */
static void expect_all_checked(WhimCollection depots, int64_t count)
{
    await_quiescence();
    WhimFuture *reported = whim_future();
    WhimCallback done = whim_fulfil(reported);
    whim_broadcast(depots, depot_report, &done);
    const Stock *stock = whim_wait(reported);
    EXPECT(stock->checked == count);
    EXPECT(stock->device_bytes == 0);
    EXPECT(stock->pinned_bytes <=
           (getenv("TEST_DIRECT") ? 0 : (size_t)whim_worker_count() * PINNED_PER_WORKER));
}

static void move_to_rank(WhimChare depot, int rank, WhimCallback done)
{
    whim_migrate(depot, rank % whim_rank_count(), rank % whim_worker_count(), done);
}

static void ship(WhimStream *stream, WhimChare to, Goods goods, bool late)
{
    whim_send_device(stream, to, depot_receive, &goods,
                     .buffer = make_values(stream, goods.seed, goods.count, late),
                     .size = goods.count * sizeof(int64_t));
}

static const size_t counts[] = {0, 1, 1000, PIECE_VALUES, PIECE_VALUES + 1};
enum { COUNTS = sizeof counts / sizeof *counts };

WHIM_METHOD(Depot, depot_ship_onward, WhimNothing)
{
    WhimChare next = whim_neighbour(self, 1, 0, 0);
    for (int i = 0; i < COUNTS; i++)
        ship(stream_of(self), next, (Goods){100 * whim_index(self) + i, counts[i]}, i == 2);
}

SCENARIO(payloads_of_any_size_go_round)
{
    WhimCollection depots = whim_array(Depot, 3);
    whim_broadcast(depots, depot_ship_onward, WHIM_NOTHING);
    expect_all_checked(depots, depots.size * COUNTS);
}

static void ship_long_payload(void)
{
    WhimCollection depots = whim_node_group(Depot);
    WhimStream *stream = new_stream();
    ship(stream, whim_at(depots, depots.size - 1), (Goods){7, 17 * PIECE_VALUES + 3}, false);
    expect_all_checked(depots, 1);
    whim_stream_destroy(stream);
}

static size_t pinned_in_use(void)
{
    return whim_pinned_pool_statistics(whim_device(nullptr)).bytes_in_use;
}

/* The one payload is larger than all the pinned memory that may serve it. */
SCENARIO(long_payload_needs_little_pinned_memory)
{
    ship_long_payload();
    EXPECT(pinned_in_use() > 0);
}

/* Run it first. */
SCENARIO(long_payload_lands_without_the_host)
{
    ship_long_payload();
    EXPECT(pinned_in_use() == 0);
}

WHIM_METHOD(Depot, depot_limit, size_t)
{
    whim_device_limit(whim_device(nullptr), *args);
}

WHIM_METHOD(Depot, depot_receive_anywhere, Goods)
{
    EXPECT(whim_has_device_data(args) == (args->count < PIECE_VALUES));
    if (whim_has_device_data(args)) {
        receive(self, args);
        return;
    }
    const int64_t *values = whim_data(args);
    EXPECT(whim_data_size(args) == args->count * sizeof *values);
    for (size_t i = 0; i < args->count; i++)
        EXPECT(values[i] == root_of(args->seed, i) * root_of(args->seed, i));
    self->checked++;
}

/* Needs several processes. */
SCENARIO(payload_for_a_full_device_arrives_on_the_host)
{
    WhimCollection depots = whim_node_group(Depot);
    WhimChare last = whim_at(depots, depots.size - 1);
    WhimStream *stream = new_stream();
    whim_send(last, depot_limit, &(size_t){512 << 10});
    await_quiescence();
    const Goods all[] = {{1, 1000}, {2, PIECE_VALUES}, {3, 3 * PIECE_VALUES + 5}};
    for (int i = 0; i < 3; i++)
        whim_send_device(stream, last, depot_receive_anywhere, &all[i],
                         .buffer = make_values(stream, all[i].seed, all[i].count, false),
                         .size = all[i].count * sizeof(int64_t));
    await_quiescence();
    whim_send(last, depot_limit, &(size_t){SIZE_MAX});
    expect_all_checked(depots, 3);
    whim_stream_destroy(stream);
}

SCENARIO(copied_payload_may_be_overwritten)
{
    WhimCollection depots = whim_node_group(Depot);
    WhimStream *stream = new_stream();
    Goods goods = {3, 5000};
    size_t size = goods.count * sizeof(int64_t);
    int64_t *values = make_values(stream, goods.seed, goods.count, true);
    for (int64_t i = 0; i < depots.size; i++) {
        whim_send_device(stream, whim_at(depots, i), depot_receive, &goods, .data = values, .size = size);
        whim_send_device(stream, whim_at(depots, i), depot_ignore, &goods, .data = values, .size = size);
    }
    whim_stream_zero(stream, values, size);
    whim_device_free(stream, values);
    expect_all_checked(depots, 2 * depots.size);
    whim_stream_destroy(stream);
}

SCENARIO(payloads_chase_a_moving_receiver)
{
    enum { MOVES = 12 };
    WhimCollection depots = whim_array(Depot, 1);
    WhimStream *stream = new_stream();
    for (int i = 0; i < MOVES; i++) {
        ship(stream, whim_at(depots, 0), (Goods){i, i == 1 ? 2 * PIECE_VALUES : 100}, i == 0);
        WhimFuture *moved = whim_future();
        move_to_rank(whim_at(depots, 0), i + 1, whim_fulfil(moved));
        whim_wait(moved);
    }
    expect_all_checked(depots, MOVES);
    whim_stream_destroy(stream);
}

WHIM_METHOD(Depot, depot_keep, Goods)
{
    self->kept = whim_take_device_data(args, stream_of(self), nullptr);
    self->kept_count = args->count;
}

WHIM_METHOD(Depot, depot_check_kept, Goods)
{
    check_and_free(self->stream, self->kept, args->seed, args->count);
    self->kept = nullptr;
    self->kept_count = 0;
    self->checked++;
}

SCENARIO(held_payloads_move_with_their_chare)
{
    WhimCollection depots = whim_array(Depot, 1);
    WhimChare depot = whim_at(depots, 0);
    WhimStream *stream = new_stream();
    Goods kept = {9, 4 * PIECE_VALUES + 1};
    whim_send_device(stream, depot, depot_keep, &kept, .buffer = make_values(stream, 9, kept.count, false),
                     .size = kept.count * sizeof(int64_t));
    for (int64_t seed = 0; seed < 3; seed++) {
        move_to_rank(depot, (int)seed + 1, (WhimCallback){});
        whim_send_device(stream, depot, depot_collect, &(Goods){seed, 300},
                         .buffer = make_values(stream, seed, 300, true), .size = 300 * sizeof(int64_t));
        await_quiescence();
    }
    whim_send(depot, depot_expect, &(int64_t){3});
    whim_send(depot, depot_check_kept, &kept);
    expect_all_checked(depots, 4);
    whim_stream_destroy(stream);
}

static void pack_handle(WhimPacker *packer, void *depots)
{
    whim_pack(packer, *(WhimCollection *)depots);
}

/* Run it alone and twice, with one new directory in TEST_CHECKPOINT. */
SCENARIO(held_payload_enters_a_checkpoint)
{
    WhimCollection depots;
    Goods goods = {5, 300};
    EXPECT(whim_restore(getenv("TEST_CHECKPOINT"), pack_handle, &depots).ok);
    if (whim_restarted()) {
        whim_send(whim_at(depots, 1), depot_expect, &(int64_t){1});
        expect_all_checked(depots, 1);
        puts("restarted");
        return;
    }
    depots = whim_array(Depot, 2);
    WhimStream *stream = new_stream();
    whim_send_device(stream, whim_at(depots, 1), depot_collect, &goods,
                     .buffer = make_values(stream, goods.seed, goods.count, true),
                     .size = goods.count * sizeof(int64_t));
    EXPECT(whim_checkpoint(getenv("TEST_CHECKPOINT"), pack_handle, &depots).ok);
}

WHIM_METHOD(Depot, depot_name_block, WhimCallback)
{
    void *block = whim_take_device_data(args, stream_of(self), nullptr);
    whim_reply(*args, (const void *)&block, sizeof block);
    whim_device_free(self->stream, block);
}

constexpr double TOIL_SECONDS = 0.002;

WHIM_METHOD(Depot, depot_toil, WhimCallback)
{
    for (double start = whim_seconds(); whim_seconds() - start < 2 * TOIL_SECONDS;)
        continue;
    whim_reply(*args, nullptr, 0);
}

static void expect_toil(const WhimLoads *loads, int *)
{
    EXPECT(loads->loads[0] > TOIL_SECONDS && loads->loads[1] == 0);
}

SCENARIO(method_with_a_payload_adds_to_the_load)
{
    WhimStream *stream = new_stream();
    WhimCollection depots = whim_array(Depot, 2);
    WhimFuture *toiled = whim_future(), *balanced = whim_future();
    WhimCallback done = whim_fulfil(toiled);
    whim_send_device(stream, whim_at(depots, 0), depot_toil, &done, .buffer = whim_device_alloc(stream, 8),
                     .size = 8);
    whim_wait(toiled);
    whim_balance(depots, expect_toil, whim_fulfil(balanced));
    whim_wait(balanced);
    whim_stream_destroy(stream);
}

SCENARIO(local_payload_is_not_copied)
{
    WhimStream *stream = new_stream();
    WhimFuture *named = whim_future();
    WhimCallback done = whim_fulfil(named);
    uint64_t pinned_requests = whim_pinned_pool_statistics(whim_device(nullptr)).requests;
    void *block = whim_device_alloc(stream, 64);
    whim_send_device(stream, whim_at(whim_group(Depot), whim_worker_count() - 1), depot_name_block, &done,
                     .buffer = block, .size = 64);
    EXPECT(*(void *const *)whim_wait(named) == block);
    EXPECT(whim_pinned_pool_statistics(whim_device(nullptr)).requests == pinned_requests);
    whim_stream_destroy(stream);
}

static const size_t marked[] = {
    0, 1, (size_t)1 << 28, ((size_t)1 << 29) - 1, (size_t)1 << 29, (size_t)9 << 26};
enum { MARKS = sizeof marked / sizeof *marked };

WHIM_METHOD(Depot, depot_check_marks, WhimNothing)
{
    size_t size;
    WhimStream *stream = stream_of(self);
    int64_t *values = whim_take_device_data(args, stream, &size);
    EXPECT(size == (marked[MARKS - 1] + 1) * sizeof *values);
    for (int i = 0; i < MARKS; i++) {
        int64_t *mark = whim_device_alloc(stream, sizeof *mark);
        whim_stream_copy(stream, mark, values + marked[i], sizeof *mark);
        check_and_free(stream, mark, i + 1, 1);
    }
    whim_device_free(stream, values);
    self->checked++;
}

/* Only a card has room for it. */
SCENARIO(payload_exceeds_4_gib)
{
    WhimCollection depots = whim_node_group(Depot);
    WhimStream *stream = new_stream();
    size_t size = (marked[MARKS - 1] + 1) * sizeof(int64_t);
    int64_t *values = whim_device_alloc(stream, size);
    whim_stream_zero(stream, values, size);
    for (int i = 0; i < MARKS; i++) {
        int64_t *mark = make_values(stream, i + 1, 1, false);
        whim_stream_copy(stream, values + marked[i], mark, sizeof *mark);
        whim_device_free(stream, mark);
    }
    whim_send_device(stream, whim_at(depots, depots.size - 1), depot_check_marks, WHIM_NOTHING,
                     .buffer = values, .size = size);
    expect_all_checked(depots, 1);
    whim_stream_destroy(stream);
}

/* The rest end the job. */

WHIM_METHOD(Depot, depot_misuse, bool)
{
    if (*args)
        whim_data(args);
    whim_take_device_data(args, stream_of(self), nullptr);
    whim_take_device_data(args, stream_of(self), nullptr);
}

static void misuse(WhimChare chare, bool reads_on_host)
{
    WhimStream *stream = new_stream();
    whim_send_device(stream, chare, depot_misuse, &reads_on_host, .buffer = whim_device_alloc(stream, 8),
                     .size = 8);
}

SCENARIO(payload_taken_twice)
{
    misuse(whim_chare(Depot, 0), false);
}

SCENARIO(payload_read_on_the_host)
{
    misuse(whim_chare(Depot, 0), true);
}

SCENARIO(payload_beyond_its_block)
{
    WhimStream *stream = new_stream();
    whim_send_device(stream, whim_chare(Depot, 0), depot_ignore, &(Goods){},
                     .buffer = whim_device_alloc(stream, 512), .size = 513);
}

typedef WhimNothing Bystander;
WHIM_CHARE(Bystander);

SCENARIO(payload_to_another_type)
{
    misuse(whim_chare(Bystander, 0), false);
}
