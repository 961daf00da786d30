/* Jobs whose network swallows messages, and healthy ones in which nothing seems to happen for a while. */
#include "core/external.h"
#include "scenario.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucp/api/ucp.h>

enum { LARGE = 900000, LONG_MILLISECONDS = 2200 };

static atomic_size_t least_swallowed = SIZE_MAX;

/* Stands in for UCX's function, and reports success for what it drops. */
ucs_status_ptr_t ucp_am_send_nbx(ucp_ep_h ep, unsigned id, const void *header, size_t header_length,
                                 const void *buffer, size_t count, const ucp_request_param_t *param)
{
    if (count >= atomic_load_explicit(&least_swallowed, memory_order_relaxed))
        return NULL;
    typeof(ucp_am_send_nbx) *send = dlsym(RTLD_NEXT, "ucp_am_send_nbx");
    return send(ep, id, header, header_length, buffer, count, param);
}

typedef struct {
    bool lingers;
    WhimCallback done;
    pthread_t device;
} Station;

static void station_destroy(void *self)
{
    if (((Station *)self)->lingers)
        nap_milliseconds(LONG_MILLISECONDS);
}

WHIM_CHARE(Station, .destroy = station_destroy);

static WhimChare last_station(void)
{
    WhimCollection stations = whim_group(Station);
    return whim_at(stations, stations.size - 1);
}

WHIM_INBOX(Station, freight, WhimReply, .key = args->tag)
{
    whim_reply(self->done, NULL, 0);
}

WHIM_METHOD(Station, await_freight, Done)
{
    self->done = args->done;
    whim_expect(self, freight, 0, 2);
}

static void lose_the_second_parcel(size_t size, size_t least_lost, int copies)
{
    WhimChare station = last_station();
    WhimFuture *done = whim_future();
    whim_send(station, await_freight, &(Done){whim_fulfil(done)});
    whim_reply(whim_callback(station, freight, 0), NULL, 0);
    await_quiescence();
    atomic_store_explicit(&least_swallowed, least_lost, memory_order_relaxed);
    char *parcel = calloc(1, size);
    for (int copy = 0; copy < copies; copy++)
        whim_reply(whim_callback(station, freight, 1), parcel, size);
    free(parcel);
    await_nothing(done);
}

static void one_large_message_is_lost(void)
{
    lose_the_second_parcel(LARGE, LARGE, 1);
}

static void the_link_is_dead(void)
{
    lose_the_second_parcel(1, 0, 1);
}

/* So many that the sender has to wait for room. */
static void a_flood_is_lost(void)
{
    lose_the_second_parcel(1, 0, 200000);
}

typedef struct {
    char load[LARGE];
} Wagon;

static void wagon_pack(WhimPacker *packer, void *wagon)
{
    whim_pack(packer, *(Wagon *)wagon);
}

WHIM_CHARE(Wagon, .pack = wagon_pack);

static void to_the_last(const WhimLoads *loads, int *workers)
{
    workers[0] = loads->worker_count - 1;
}

static void a_moving_element_is_lost(void)
{
    WhimFuture *balanced = whim_future();
    atomic_store_explicit(&least_swallowed, LARGE, memory_order_relaxed);
    whim_balance(whim_array(Wagon, 1), to_the_last, whim_fulfil(balanced));
    whim_wait(balanced);
}

static void only_signals_are_lost(void)
{
    atomic_store_explicit(&least_swallowed, 0, memory_order_relaxed);
}

/* The healthy ones */

WHIM_METHOD(Station, hear, Done)
{
    whim_reply(args->done, NULL, 0);
}

WHIM_METHOD(Station, doze, Done)
{
    nap_milliseconds(LONG_MILLISECONDS);
    whim_reply(args->done, NULL, 0);
}

WHIM_METHOD(Station, set_alarm, Done)
{
    whim_after(LONG_MILLISECONDS * 1e-3, args->done);
}

static void *work_slowly(void *station)
{
    nap_milliseconds(LONG_MILLISECONDS);
    whim_external_reply(0, ((Station *)station)->done);
    return NULL;
}

/* A hold is how the GPU layer accounts for a kernel. */
WHIM_METHOD(Station, start_device, Done)
{
    self->done = args->done;
    whim_external_hold();
    EXPECT(pthread_create(&self->device, NULL, work_slowly, self) == 0 && pthread_detach(self->device) == 0);
}

WHIM_METHOD(Station, linger, WhimNothing)
{
    self->lingers = true;
}

#define ASK(station, method)                                    \
    do {                                                        \
        WhimFuture *done = whim_future();                       \
        whim_send(station, method, &(Done){whim_fulfil(done)}); \
        await_nothing(done);                                    \
    } while (0)

/* A message waits behind it all the while. */
static void a_long_method(void)
{
    WhimChare station = last_station();
    whim_send(station, doze, &(Done){}, .priority = -1);
    ASK(station, hear);
}

static void a_busy_driver(void)
{
    WhimChare station = last_station();
    nap_milliseconds(LONG_MILLISECONDS);
    ASK(station, hear);
}

static void a_timer(void)
{
    ASK(last_station(), set_alarm);
}

static void a_slow_device(void)
{
    ASK(last_station(), start_device);
}

static void slow_destructors(void)
{
    whim_broadcast(whim_group(Station), linger, WHIM_NOTHING);
}

/* The test stops processes after the first line, and sends a line when it has. */
static void a_stopped_process(void)
{
    WhimChare station = last_station();
    ASK(station, hear);
    puts("ready");
    EXPECT(getchar() == '\n');
    ASK(station, hear);
}

const Scenario scenarios[] = {SCENARIO(one_large_message_is_lost),
                              SCENARIO(the_link_is_dead),
                              SCENARIO(a_flood_is_lost),
                              SCENARIO(a_moving_element_is_lost),
                              SCENARIO(only_signals_are_lost),
                              SCENARIO(a_long_method),
                              SCENARIO(a_busy_driver),
                              SCENARIO(a_timer),
                              SCENARIO(a_slow_device),
                              SCENARIO(slow_destructors),
                              SCENARIO(a_stopped_process),
                              {}};
