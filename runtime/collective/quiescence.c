/* Waves sum every process's counts of work begun and finished. Both only grow, and work is counted as begun
 * before it can finish. So if one wave's `finished` equals the next wave's `begun`, there was a moment
 * between them with no work anywhere; and only work begins work. */
#include "collective/quiescence.h"

#include "core/hooks.h"
#include "spawn/seeds.h"

#include <event2/event.h>
#include <math.h>
#include <whimbrel/event.h>

constexpr double SECONDS_BETWEEN_STALL_CHECKS = 0.1;
/* While somebody waits, the pause between waves is a share of the wait so far: short phases end promptly,
 * and long ones are seldom disturbed. */
constexpr double PAUSE_SHARE = 1.0 / 16;
constexpr double SHORTEST_PAUSE_SECONDS = 50e-6;
constexpr double LONGEST_PAUSE_SECONDS = 0.01;
/* A worker that would only spin may as well make waves. */
constexpr double SECONDS_WITHOUT_PAUSES = (double)IDLE_SPIN_DURATION / SECOND;

typedef struct {
    uint64_t begun, finished;
} Counts;

typedef struct {
    QuiescenceTurn turn;
    WhimCallback done;
} Waiter;

/* Only the driver's worker uses this. */
static struct {
    struct event *timer; /* not a prompt one: while this worker is busy, a wave would find work */
    bool driver_returned;
    void (*conclude)(Worker *worker);
    Fifo waiters[TURN_COUNT]; /* messages whose arguments are a Waiter */
    double wait_began;
    int replies_missing;
    Counts sum;
    uint64_t finished_before;
} wave;

static void signal_ranks(Worker *worker, MessageKind kind)
{
    for (int rank = 0; rank < layout.rank_count; rank++)
        worker_signal(worker, (Place){rank, 0}, kind, NULL, 0);
}

static void start_wave(void)
{
    wave.replies_missing = layout.rank_count;
    wave.sum = (Counts){};
    signal_ranks(this_worker, MESSAGE_COUNT_REQUEST);
}

static void on_timer(int, short, void *)
{
    start_wave();
}

static void start_wave_after(double seconds)
{
    sleeper_schedule(wave.timer, (Nanoseconds)(seconds * SECOND));
}

void quiescence_watch(void (*report_stall)(Worker *worker))
{
    wave.conclude = report_stall;
    wave.timer = sleeper_new_event(&this_worker->sleeper, -1, 0, on_timer, NULL);
    wave.driver_returned = false;
    wave.finished_before = 0;
    start_wave_after(SECONDS_BETWEEN_STALL_CHECKS);
}

static void begin_wait(void)
{
    wave.wait_began = whim_seconds();
    if (wave.replies_missing == 0) {
        event_del(wave.timer);
        start_wave();
    }
}

void quiescence_end_job(void (*end)(Worker *worker))
{
    wave.conclude = end;
    wave.driver_returned = true;
    begin_wait();
}

/* The request is work, so it has arrived before the job can be quiescent. */
void quiescence_await_alone(Worker *worker, QuiescenceTurn turn, WhimCallback done)
{
    worker_signal(worker, DRIVER_PLACE, MESSAGE_AWAIT_QUIESCENCE, &(Waiter){turn, done}, sizeof(Waiter));
}

void whim_on_quiescence(WhimCallback done)
{
    quiescence_await_alone(worker_sending("whim_on_quiescence"), TURN_TOGETHER, done);
}

void quiescence_handle_waiter(Worker *, Message *message)
{
    const Waiter *waiter = message_args(message);
    fifo_push(&wave.waiters[waiter->turn], message);
    begin_wait();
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

void quiescence_stop_workers(Worker *worker)
{
    signal_ranks(worker, MESSAGE_STOP);
}

/* TURN_COUNT if nobody waits. */
static QuiescenceTurn next_turn(void)
{
    QuiescenceTurn turn = TURN_FIRST;
    while (turn < TURN_COUNT && !wave.waiters[turn].first)
        turn++;
    return turn;
}

static void answer_waiters(Worker *worker, QuiescenceTurn turn)
{
    do {
        Message *message = fifo_pop(&wave.waiters[turn]);
        whim_reply(((const Waiter *)message_args(message))->done, NULL, 0);
        message_free(&worker->pool, message);
    } while (turn == TURN_TOGETHER && wave.waiters[turn].first);
}

static bool has_time_to_spare(const Worker *worker)
{
    return !worker->ready.count && !worker->idle_hooks && !seeds_seem_to_wait() && !parallel_wants_help() &&
           !layout.crowded;
}

static void plan_next_wave(const Worker *worker)
{
    double waited = whim_seconds() - wave.wait_began;
    wave.finished_before = wave.sum.finished;
    if (!wave.driver_returned && next_turn() == TURN_COUNT)
        start_wave_after(SECONDS_BETWEEN_STALL_CHECKS);
    else if (wave.sum.begun == wave.sum.finished ||
             (waited < SECONDS_WITHOUT_PAUSES && has_time_to_spare(worker)))
        start_wave();
    else
        start_wave_after(fmin(fmax(PAUSE_SHARE * waited, SHORTEST_PAUSE_SECONDS), LONGEST_PAUSE_SECONDS));
}

static void conclude_wave(Worker *worker)
{
    if (wave.sum.begun != wave.finished_before) {
        plan_next_wave(worker);
    } else if (next_turn() != TURN_COUNT) {
        answer_waiters(worker, next_turn());
        plan_next_wave(worker);
    } else {
        event_free(wave.timer);
        wave.conclude(worker);
    }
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
