#include "spawn/seeds.h"

#include "object/send.h"
#include "spawn/lifeline.h"
#include "spawn/spawned.h"
#include "trace/profile.h"

#include <whimbrel/spawn.h>

/* The oldest seed of a recursion is about half of its work, so only a long queue gives a thief more than one.
 */
enum { THEFT_DIVISOR = 32 };

/* Busy workers only read these. No wake-up is lost: a worker counts itself in `sleepers` before it looks at
 * `in_use` and under each queue's lock, and a spawner sets the one and takes its lock before it reads the
 * count. */
static struct {
    alignas(CACHE_LINE) atomic_bool in_use; /* until the first seed, idle workers look at no queue */
    alignas(CACHE_LINE) atomic_int sleepers;
} process;

static Worker *neighbour(const Worker *worker, int step)
{
    int index = worker->index + step;
    return &workers[index < layout.worker_count ? index : index - layout.worker_count];
}

static NEVER_INLINE void wake_first_sleeper(const Worker *worker)
{
    for (int step = 1; step < layout.worker_count; step++) {
        Sleeper *sleeper = &neighbour(worker, step)->sleeper;
        if (sleeper_seems_asleep(sleeper) && sleeper_wake(sleeper))
            return;
    }
}

static void call_thief(const Worker *worker)
{
    if (atomic_load_explicit(&process.sleepers, memory_order_seq_cst))
        wake_first_sleeper(worker);
}

static void plant(Worker *worker, Message *seed)
{
    if (!atomic_load_explicit(&process.in_use, memory_order_seq_cst))
        atomic_store_explicit(&process.in_use, true, memory_order_seq_cst);
    seed_queue_push(&worker->seeds, seed);
    call_thief(worker);
}

void whim_spawn_call(const WhimMethod *method, const WhimCall *call)
{
    Worker *worker = worker_sending("whim_spawn");
    Message *seed = call_message(worker, method_envelope(MESSAGE_SEED, 0, 0, method), method, call);
    Place to;
    if (worker->chaos.enabled && chaos_wants_move(&worker->chaos, &to)) {
        worker_send(worker, to, seed);
        return;
    }
    if (worker->profile)
        profile_message(worker->profile, REACH_SAME_WORKER, seed);
    count_one(&worker->begun);
    plant(worker, seed);
}

void seeds_handle_arrival(Worker *worker, Message *seed)
{
    lifelines_receive(worker, seed);
    count_one(&worker->begun);
    plant(worker, seed);
}

static void start(Worker *worker, Message *seed, SeedQueue *source)
{
    worker->messages_before_seed = 0;
    if (worker->port)
        lifelines_tend(worker, source);
    spawned_start(worker, seed);
    count_one(&worker->finished);
}

void seeds_start_own(Worker *worker)
{
    Message *seed = seed_queue_pop(&worker->seeds);
    if (seed)
        start(worker, seed, &worker->seeds);
}

static bool steal_from(Worker *worker, SeedQueue *source)
{
    Message *loot[MOST_SEEDS_TAKEN];
    size_t count = seed_queue_count(source) ? seed_queue_take_oldest(source, THEFT_DIVISOR, loot) : 0;
    if (count == 0)
        return false;
    for (size_t at = 0; at < count - 1; at++)
        plant(worker, loot[at]);
    if (seed_queue_count(source))
        call_thief(worker);
    start(worker, loot[count - 1], source);
    return true;
}

bool seeds_steal(Worker *worker)
{
    if (!atomic_load_explicit(&process.in_use, memory_order_relaxed))
        return false;
    /* The fullest queue is the likeliest to hold much work, and is not the one that other thieves just
     * robbed. */
    SeedQueue *fullest = &worker->seeds;
    size_t most = 0;
    for (int step = 1; step < layout.worker_count; step++) {
        SeedQueue *queue = &neighbour(worker, step)->seeds;
        size_t count = seed_queue_count(queue);
        if (count > most) {
            most = count;
            fullest = queue;
        }
    }
    return steal_from(worker, fullest);
}

bool seeds_seem_to_wait(void)
{
    if (!atomic_load_explicit(&process.in_use, memory_order_relaxed))
        return false;
    for (int index = 0; index < layout.worker_count; index++)
        if (seed_queue_count(&workers[index].seeds))
            return true;
    return false;
}

bool seeds_begin_sleep(void)
{
    atomic_fetch_add_explicit(&process.sleepers, 1, memory_order_seq_cst);
    if (!atomic_load_explicit(&process.in_use, memory_order_seq_cst))
        return true;
    for (int index = 0; index < layout.worker_count; index++)
        if (!seed_queue_is_surely_empty(&workers[index].seeds))
            return false;
    return true;
}

/* A worker that was woken for a seed may have messages to run instead. */
void seeds_end_sleep(Worker *worker)
{
    atomic_fetch_sub_explicit(&process.sleepers, 1, memory_order_relaxed);
    if (seeds_seem_to_wait() && worker_poll(worker))
        call_thief(worker);
}
