/* Waves sum every process's counts of work begun and finished. Both only grow, and work is counted as begun
 * before it can finish. So if one wave's `finished` equals the next wave's `begun`, there was a moment
 * between them with no work anywhere; and only work begins work. */
#include "collective/quiescence.h"

#include "core/future.h"
#include "core/hooks.h"

#define SECONDS_BETWEEN_STALL_CHECKS 0.1
#define SECONDS_BETWEEN_FINAL_CHECKS 0.001

typedef struct {
    uint64_t begun, finished;
} Counts;

/* Only the driver's worker uses this. */
static struct {
    WhimTimer *timer;
    bool driver_returned;
    int replies_missing;
    Counts sum;
    uint64_t finished_before;
} wave;

static void signal_ranks(Worker *worker, MessageKind kind)
{
    for (int rank = 0; rank < layout.rank_count; rank++)
        worker_signal(worker, (Place){rank, 0}, kind, NULL, 0);
}

static void start_wave(WHIM_UNUSED void *context)
{
    wave.replies_missing = layout.rank_count;
    wave.sum = (Counts){0};
    signal_ranks(this_worker, MESSAGE_COUNT_REQUEST);
}

void quiescence_watch(void)
{
    wave.timer = whim_timer_create(start_wave, NULL);
    wave.driver_returned = false;
    wave.finished_before = 0;
    whim_timer_start(wave.timer, SECONDS_BETWEEN_STALL_CHECKS);
}

void quiescence_end_job(void)
{
    wave.driver_returned = true;
    if (wave.replies_missing == 0) {
        whim_timer_stop(wave.timer);
        start_wave(NULL);
    }
}

void quiescence_handle_request(Worker *worker, Message *message)
{
    Counts counts = {.begun = external_holds_taken()};
    for (int index = 0; index < layout.worker_count; index++) {
        counts.finished += atomic_load_explicit(&workers[index].finished, memory_order_acquire);
        counts.begun += atomic_load_explicit(&workers[index].begun, memory_order_acquire);
    }
    message_free(&worker->pool, message);
    worker_signal(worker, DRIVER_PLACE, MESSAGE_COUNT_REPLY, &counts, sizeof counts);
}

static void conclude_wave(Worker *worker)
{
    if (wave.sum.begun == wave.finished_before) {
        if (!wave.driver_returned)
            whim_abort("the job has stalled: the driver waits for a future, but no work is left anywhere");
        whim_timer_free(wave.timer);
        signal_ranks(worker, MESSAGE_STOP);
        return;
    }
    wave.finished_before = wave.sum.finished;
    if (!wave.driver_returned)
        whim_timer_start(wave.timer, SECONDS_BETWEEN_STALL_CHECKS);
    else if (wave.sum.begun != wave.sum.finished)
        whim_timer_start(wave.timer, SECONDS_BETWEEN_FINAL_CHECKS);
    else
        start_wave(NULL);
}

void quiescence_handle_reply(Worker *worker, Message *message)
{
    const Counts *counts = message_args(message);
    wave.sum.begun += counts->begun;
    wave.sum.finished += counts->finished;
    message_free(&worker->pool, message);
    if (--wave.replies_missing == 0)
        conclude_wave(worker);
}

void quiescence_handle_stop(Worker *worker, Message *message)
{
    message_free(&worker->pool, message);
    worker->stopped = true;
    if (worker->index == 0)
        for (int index = 1; index < layout.worker_count; index++)
            worker_signal(worker, (Place){layout.rank, index}, MESSAGE_STOP, NULL, 0);
}
