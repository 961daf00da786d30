/* Large transfers, flow control and sockets. */
#include "pattern.h"
#include "scenario.h"

#include <netinet/in.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>

typedef struct {
    int64_t received, most_waiting;
    bool halted;
} Station;
WHIM_CHARE(Station);

enum { PAGE = 4096 };

/* Marks each page with its offset, which is as telling as a pattern and much quicker. */
static void *mark(size_t *words, size_t size)
{
    for (size_t at = 0; at < size; at += PAGE)
        words[at / sizeof at] = at;
    return words;
}

static void *marked_buffer(size_t size)
{
    return mark(whim_buffer_alloc(size), size);
}

static void expect_marks(const size_t *words, size_t size)
{
    for (size_t at = 0; at < size; at += PAGE)
        EXPECT(words[at / sizeof at] == at);
}

WHIM_METHOD(Station, check_marks, Done)
{
    expect_marks(whim_data(args), whim_data_size(args));
    whim_reply(args->done, &(int64_t){(int64_t)whim_data_size(args)}, sizeof(int64_t));
}

static void transfer(size_t size)
{
    WhimFuture *received = whim_future();
    whim_send(whim_chare(Station, whim_rank_count() - 1), check_marks, &(Done){whim_fulfil(received)},
              .buffer = marked_buffer(size), .size = size);
    EXPECT(await_int64(received) == (int64_t)size);
}

static void transfer_1_mib(void)
{
    transfer(1 << 20);
}

static void transfer_200_mib(void)
{
    transfer((size_t)200 << 20);
}

#define OVER_2_GIB (((size_t)2 << 30) + PAGE)

static void transfer_over_2_gib(void)
{
    transfer(OVER_2_GIB);
}

typedef struct {
    size_t *words;
    size_t count;
} Freighter;

static void freighter_pack(WhimPacker *packer, void *object)
{
    Freighter *freighter = object;
    whim_pack(packer, freighter->count);
    whim_pack_array(packer, freighter->words, freighter->count);
}

static void freighter_destroy(void *object)
{
    free(((Freighter *)object)->words);
}

WHIM_CHARE(Freighter, .pack = freighter_pack, .destroy = freighter_destroy);

WHIM_METHOD(Freighter, load_and_sail, Done)
{
    self->count = OVER_2_GIB / sizeof *self->words;
    self->words = malloc(OVER_2_GIB);
    EXPECT(self->words);
    mark(self->words, OVER_2_GIB);
    whim_migrate(whim_self(self), 1 - whim_rank(), 0, args->done);
}

WHIM_METHOD(Freighter, check_freight, Done)
{
    expect_marks(self->words, OVER_2_GIB);
    whim_reply(args->done, NULL, 0);
}

static void migrate_over_2_gib(void)
{
    WhimChare freighter = whim_at(whim_array(Freighter, 1), 0);
    WhimFuture *arrived = whim_future(), *checked = whim_future();
    whim_send(freighter, load_and_sail, &(Done){whim_fulfil(arrived)});
    await_nothing(arrived);
    whim_send(freighter, check_freight, &(Done){whim_fulfil(checked)});
    await_nothing(checked);
}

enum { DROPS = 30000, DROP_SIZE = 1000, WINDOW = 1 << 20 };

static void nap(void *, size_t)
{
    nap_milliseconds(1);
}

typedef struct {
    int64_t received_before;
    WhimCallback done;
} Stocktaking;

/* It queues behind the drops that have come, so it sees how far the network has let the sender get ahead. */
WHIM_METHOD(Station, take_stock, Stocktaking)
{
    if (self->received - args->received_before > self->most_waiting)
        self->most_waiting = self->received - args->received_before;
    if (self->received == DROPS)
        whim_reply(args->done, &self->most_waiting, sizeof self->most_waiting);
    else
        whim_send(whim_self(self), take_stock, &(Stocktaking){self->received, args->done});
}

WHIM_METHOD(Station, catch_drop, Done)
{
    EXPECT(is_pattern(whim_data(args), DROP_SIZE, 0));
    /* A loop takes messages in, but runs none. */
    if (self->received++ == 0) {
        whim_parallel_for(300, nap, NULL);
        whim_send(whim_self(self), take_stock, &(Stocktaking){self->received, args->done});
    }
}

static void a_flood_waits_at_the_sender(void)
{
    WhimChare sink = whim_chare(Station, 1);
    WhimFuture *most_waiting = whim_future();
    void *data = pattern_buffer(DROP_SIZE, 0);
    for (int serial = 0; serial < DROPS; serial++)
        whim_send(sink, catch_drop, &(Done){whim_fulfil(most_waiting)}, .data = data, .size = DROP_SIZE);
    whim_buffer_free(data);
    int64_t most_bytes = await_int64(most_waiting) * DROP_SIZE;
    EXPECT(most_bytes > 0 && most_bytes <= WINDOW);
}

enum { CRATES = 32, CRATE_SIZE = WINDOW / 2, MOST_DELIVERIES = 20 * CRATES };

typedef struct {
    WhimChare source, sink;
} Route;

WHIM_DECLARE_METHOD(Station, unload_crate, Route);

WHIM_METHOD(Station, halt, WhimNothing)
{
    self->halted = true;
}

WHIM_METHOD(Station, load_crate, Route)
{
    whim_send(args->sink, unload_crate, args, .buffer = marked_buffer(CRATE_SIZE), .size = CRATE_SIZE);
    if (++self->received == CRATES)
        whim_send(args->sink, halt, WHIM_NOTHING);
}

WHIM_METHOD(Station, unload_crate, Route)
{
    EXPECT(++self->received < MOST_DELIVERIES);
    if (!self->halted)
        whim_send(args->source, load_crate, args);
}

/* More crates go round than the window holds, so some always wait at the source. */
static void large_messages_do_not_starve_a_small_one(void)
{
    Route route = {whim_chare(Station, 0), whim_chare(Station, 1)};
    for (int crate = 0; crate < CRATES; crate++)
        whim_send(route.source, load_crate, &route);
}

enum { LETTERS = 48 };

/* The sender waits for a receiver to take a long one, but not a shorter. */
static size_t letter_size(size_t number)
{
    static const size_t sizes[] = {700001, 20001, 700001, 5001};
    return sizes[number / 4 % 4];
}

typedef struct {
    WhimChare partner;
    size_t number;
    WhimCallback done;
} Letter;

/* Some letters find the receiver idle, some asleep or busy, and some cross one that comes the other way. */
WHIM_METHOD(Station, answer_letter, Letter)
{
    EXPECT(args->number < 2 || is_pattern(whim_data(args), letter_size(args->number), args->number));
    if (args->number >= LETTERS) {
        whim_reply(args->done, NULL, 0);
        return;
    }
    Letter answer = {whim_self(self), args->number + 2, args->done};
    size_t size = letter_size(answer.number);
    void *text = pattern_buffer(size, answer.number);
    whim_send(args->partner, answer_letter, &answer, .data = text, .size = size);
    memset(text, 0, size);
    whim_buffer_free(text);
}

static void large_data_may_change_once_sent(void)
{
    WhimChare ends[] = {whim_chare(Station, 0), whim_chare(Station, 1)};
    for (size_t count = 1; count <= 2; count++) {
        WhimFuture *done[2];
        for (size_t end = 0; end < count; end++) {
            done[end] = whim_future();
            whim_send(ends[end], answer_letter, &(Letter){ends[1 - end], end, whim_fulfil(done[end])});
        }
        for (size_t end = 0; end < count; end++)
            await_nothing(done[end]);
    }
}

/* More than UCX's queue in shared memory holds, and more than a window. */
enum { POSTCARDS = 400, POSTCARD_SIZE = 3001 };

/* With the data it is too long for one of UCX's segments. */
typedef struct {
    size_t number;
    alignas(16) unsigned char picture[6000];
} Picture;

WHIM_METHOD(Station, read_postcard, size_t)
{
    EXPECT(is_pattern(whim_data(args), POSTCARD_SIZE, *args));
    if (self->received++ == 0)
        nap_milliseconds(30);
}

WHIM_METHOD(Station, view_picture, Picture)
{
    EXPECT(is_pattern(args->picture, sizeof args->picture, args->number + 1));
    EXPECT(is_pattern(whim_data(args), POSTCARD_SIZE, args->number));
}

/* One from each method, so that none has company. */
WHIM_METHOD(Station, write_postcard, Letter)
{
    void *text = pattern_buffer(POSTCARD_SIZE, args->number);
    Picture picture = {.number = args->number};
    for (size_t at = 0; at < sizeof picture.picture; at++)
        picture.picture[at] = pattern_byte(at, args->number + 1);
    if (args->number % 8 < 7)
        whim_send(args->partner, read_postcard, &args->number, .data = text, .size = POSTCARD_SIZE);
    else
        whim_send(args->partner, view_picture, &picture, .data = text, .size = POSTCARD_SIZE);
    memset(text, 0, POSTCARD_SIZE);
    whim_buffer_free(text);
    if (args->number < POSTCARDS)
        whim_send(whim_self(self), write_postcard, &(Letter){args->partner, args->number + 1, {}});
}

static void lone_data_may_change_once_sent(void)
{
    WhimChare writer = whim_chare(Station, 0), reader = whim_chare(Station, 1);
    await_quiescence();
    whim_send(writer, write_postcard, &(Letter){.partner = reader});
    await_quiescence();
}

/* Crates go both ways, so rank 1 dies in the middle of sending and of receiving. */
WHIM_METHOD(Station, return_crate, Route)
{
    if (whim_rank() == 1 && ++self->received == 2 * CRATES)
        raise(SIGKILL);
    whim_send(args->source, return_crate, &(Route){args->sink, args->source},
              .buffer = marked_buffer(CRATE_SIZE), .size = CRATE_SIZE);
}

static void die_in_mid_transfer(void)
{
    Route route = {whim_chare(Station, 0), whim_chare(Station, 1)};
    for (int crate = 0; crate < CRATES; crate++)
        whim_send(route.sink, return_crate, &route);
}

WHIM_METHOD(Station, sum_cpu_time, Done)
{
    whim_contribute(self, WHIM_SUM_INT64, &(int64_t){clock()}, 1, args->done);
}

static double cpu_seconds(WhimCollection stations)
{
    WhimFuture *sum = whim_future();
    whim_broadcast(stations, sum_cpu_time, &(Done){whim_fulfil(sum)});
    return (double)await_int64(sum) / CLOCKS_PER_SEC;
}

/* A worker whose port kept waking it would use all of the pause. */
static void connected_workers_sleep(void)
{
    const double pause = 0.4;
    WhimCollection stations = whim_node_group(Station);
    transfer(WINDOW);
    double before = cpu_seconds(stations);
    WhimFuture *over = whim_future();
    whim_after(pause, whim_fulfil(over));
    await_nothing(over);
    EXPECT(cpu_seconds(stations) - before < pause / 2);
}

/* Away from the driver, stays busy until every worker of the process has been woken. */
WHIM_METHOD(Station, await_the_others, Done)
{
    static atomic_int arrived;
    atomic_fetch_add_explicit(&arrived, 1, memory_order_relaxed);
    while (whim_rank() > 0 && atomic_load_explicit(&arrived, memory_order_relaxed) < whim_worker_count())
        nap_milliseconds(1);
    whim_contribute(self, WHIM_BARRIER, NULL, 0, args->done);
}

WHIM_METHOD(Station, answer, Done)
{
    whim_contribute(self, WHIM_BARRIER, NULL, 0, args->done);
}

/* UCX wakes a worker with a datagram, which stays charged to the sender's socket while that worker is busy.
 * The usual buffer holds a few hundred, and the smallest a handful. */
static void shrink_datagram_buffers(void)
{
    for (int fd = 3, type; fd < 1024; fd++)
        if (getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) == 0 && type == SOCK_DGRAM)
            EXPECT(setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){1}, sizeof(int)) == 0);
}

static void one_worker_wakes_many(void)
{
    WhimCollection stations = whim_group(Station);
    WhimFuture *created = whim_future();
    whim_broadcast(stations, answer, &(Done){whim_fulfil(created)});
    await_nothing(created);
    shrink_datagram_buffers();
    nap_milliseconds(100); /* the others fall asleep */

    WhimFuture *done = whim_future();
    for (int64_t index = 0; index < stations.size; index++)
        whim_send(whim_at(stations, index), await_the_others, &(Done){whim_fulfil(done)});
    await_nothing(done);
}

static bool is_loopback(const struct sockaddr_storage *address)
{
    if (address->ss_family == AF_INET)
        return ((const struct sockaddr_in *)address)->sin_addr.s_addr == htonl(INADDR_LOOPBACK);
    return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
}

typedef struct {
    int64_t local, loopback, other;
} Sockets;

WHIM_METHOD(Station, count_sockets, Done)
{
    Sockets sockets = {};
    for (int fd = 3; fd < 1024; fd++) {
        struct sockaddr_storage address = {};
        if (getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}) != 0)
            continue;
        if (address.ss_family != AF_INET && address.ss_family != AF_INET6)
            sockets.local++;
        else if (is_loopback(&address))
            sockets.loopback++;
        else
            sockets.other++;
    }
    whim_contribute(self, WHIM_SUM_INT64, &sockets, 3, args->done);
}

static Sockets sockets_of_job(void)
{
    WhimFuture *result = whim_future();
    whim_broadcast(whim_node_group(Station), count_sockets, &(Done){whim_fulfil(result)});
    Sockets sockets = *(const Sockets *)whim_wait(result);
    whim_future_free(result);
    return sockets;
}

/* Every UCX transport between processes has a socket, for its data or its wake-ups. */
static void no_socket_is_open(void)
{
    Sockets sockets = sockets_of_job();
    EXPECT(sockets.local + sockets.loopback + sockets.other == 0);
}

static void no_network_socket_is_open(void)
{
    Sockets sockets = sockets_of_job();
    EXPECT(sockets.local > 0 && sockets.loopback + sockets.other == 0);
}

static void only_loopback_is_used(void)
{
    Sockets sockets = sockets_of_job();
    EXPECT(sockets.loopback > 0 && sockets.other == 0);
}

static void print_layout(void)
{
    printf("%d x %d\n", whim_rank_count(), whim_worker_count());
}

static void hang_up(void)
{
    raise(SIGHUP);
}

const Scenario scenarios[] = {
    SCENARIO(transfer_1_mib),
    SCENARIO(transfer_200_mib),
    SCENARIO(transfer_over_2_gib),
    SCENARIO(migrate_over_2_gib),
    SCENARIO(a_flood_waits_at_the_sender),
    SCENARIO(large_messages_do_not_starve_a_small_one),
    SCENARIO(large_data_may_change_once_sent),
    SCENARIO(lone_data_may_change_once_sent),
    SCENARIO(die_in_mid_transfer),
    SCENARIO(connected_workers_sleep),
    SCENARIO(one_worker_wakes_many),
    SCENARIO(no_socket_is_open),
    SCENARIO(no_network_socket_is_open),
    SCENARIO(only_loopback_is_used),
    SCENARIO(print_layout),
    SCENARIO(hang_up),
    {},
};
