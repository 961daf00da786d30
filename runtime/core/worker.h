/* A worker thread's state, and the way of a message from one worker to another. */
#ifndef WHIM_CORE_WORKER_H
#define WHIM_CORE_WORKER_H

#include "base/layout.h"
#include "base/options.h"
#include "base/table.h"
#include "core/chaos.h"
#include "core/external.h"
#include "core/mailbox.h"
#include "core/parallel.h"
#include "core/seed_queue.h"
#include "core/sleeper.h"

#include <whimbrel/job.h>

/* What the code on a worker's stack is, which decides what it may call. */
typedef enum { IN_DRIVER, IN_SCHEDULER, IN_LOOP_BODY, IN_SHUTDOWN } Activity;

/* The way to another worker of this process. */
typedef struct Outlet {
    Ring *ring; /* NULL until the pair has shown that it needs one */
    uint64_t sent_without_ring;
    struct Worker *receiver;
    uint64_t lent, known_repaid; /* their difference is at least the backlog */
    bool wake_owed;
    struct Outlet *next_owed;
} Outlet;

/* What flow.h keeps. */
typedef struct {
    Table allowances; /* those that are raised, by the receiver's number */
    uint64_t waits_made;
} Flow;

/* What congestion.h keeps. */
typedef struct {
    bool is_on;
    Fifo set_aside;
    uint64_t least_backlog;
    Nanoseconds last_progress;
} Congestion;

/* The spawned chares that live on a worker. */
typedef struct {
    struct SpawnSlot *slots;
    size_t slot_count, slot_capacity;
    uint32_t *first_free; /* by type */
    const WhimType *last_type;
    uint32_t *last_first_free; /* that type's */
    size_t spare_bytes;        /* kept by free slots */
    size_t alive;
    int64_t made;
    const void *running; /* the one whose method is on the stack */
    bool ending;         /* it has called whim_end */
} SpawnedChares;

/* Each has a bit for each of the worker's lifelines. */
typedef struct {
    uint32_t fed;   /* outward: has had a gift, and has not asked since */
    uint32_t spent; /* inward: has brought a gift, and has not been asked since */
    WhimIdleHook ask_when_idle;
} Lifelines;

typedef struct Worker {
    /* Other threads use these. */
    Mailbox mailbox;
    Sleeper sleeper;
    Loop loop;
    SeedQueue seeds;
    /* For each worker of the process, the weight of its messages that have begun to run here. */
    _Atomic uint64_t *repaid;
    /* Pieces of work begun and finished here. Only the worker writes them; quiescence sums them. */
    alignas(CACHE_LINE) _Atomic uint64_t begun;
    _Atomic uint64_t finished;

    int index;
    Activity activity;
    bool stopped;
    bool has_sent; /* to another worker, since the last flush */
    RunQueue ready;
    MessagePool pool;
    Message *running; /* the message whose method is on the stack */
    Outlet *outlets;  /* one per worker of the process */
    Outlet *wakes_owed;
    struct Port *port;       /* NULL in a job of one process */
    struct Profile *profile; /* NULL without WHIM_STATS and WHIM_TRACE */
    Chaos chaos;
    Nanoseconds alert_until; /* it expects outside work to end by then, and does not sleep */
    void (*check_outside)(void *outside), *outside; /* asks after that work meanwhile */
    WhimIdleHook *idle_hooks;
    const void *running_element; /* the movable element whose method or idle hook is on the stack */

    SpawnedChares spawned;     /* spawn/spawned.c */
    Lifelines lifelines;       /* spawn/lifeline.c */
    int messages_before_seed;  /* spawn/seeds.h */
    Flow flow;                 /* core/flow.c */
    Congestion congestion;     /* core/congestion.c */
    Table delays;              /* core/delay.c */
    uint64_t delays_made;      /* core/delay.c */
    Table shards;              /* object/collection.c */
    struct Shard *last_shard;  /* object/shard.h */
    uint64_t collections_made; /* object/collection.c */
    Table rounds;              /* collective/reduction.c */
    struct Round *spare_round; /* collective/reduction.c */
} Worker;

#define DRIVER_PLACE ((Place){0, 0})

/* This process's workers; NULL outside a job. */
extern Worker *workers;
/* NULL on any other thread. */
[[gnu::tls_model("initial-exec")]] extern thread_local Worker *this_worker;

void workers_open(const Options *options);
void workers_close(void);

/* The calling worker. Ends the job, naming `call`, on any other thread. */
Worker *worker_calling(const char *call);
/* The same, unless the driver calls. */
Worker *driver_calling(const char *call);
[[noreturn]] void worker_refuse_send(const char *call);

/* The calling worker, for a call that only methods and the driver may make. */
static inline Worker *worker_sending(const char *call)
{
    Worker *worker = this_worker;
    if (!worker || worker->activity > IN_SCHEDULER)
        worker_refuse_send(call);
    return worker;
}

/* Sends a message without data, whose envelope holds only its kind. */
void worker_signal(Worker *worker, Place to, MessageKind kind, const void *args, size_t args_size);

/* The two halves of a poll. The first appends what has come to `arrivals`, and returns whether the network
 * moved. */
bool worker_collect(Worker *worker, Fifo *arrivals);
void worker_accept(Worker *worker, Message *message);

/* The slow halves of the inline functions below. */
void worker_send_anywhere(Worker *worker, Place to, Message *message);
void worker_flush_outlets(Worker *worker);
bool worker_poll_everything(Worker *worker);

static inline Place worker_place(const Worker *worker)
{
    return (Place){layout.rank, worker->index};
}

/* For a counter with one writer, which needs no locked instruction. */
static inline void count_one(_Atomic uint64_t *counter)
{
    atomic_store_explicit(counter, atomic_load_explicit(counter, memory_order_relaxed) + 1,
                          memory_order_release);
}

/* Takes over the message. It may stay with the sender until worker_flush. If the receiver is far behind,
 * this waits as flow.h says, and meanwhile adds to the ready queue. */
static ALWAYS_INLINE void worker_send(Worker *worker, Place to, Message *message)
{
    if (to.worker != worker->index || to.rank != layout.rank || worker->profile || worker->chaos.enabled ||
        worker->congestion.is_on) {
        worker_send_anywhere(worker, to, message);
        return;
    }
    if (message_is_work(message))
        count_one(&worker->begun);
    run_queue_push(&worker->ready, message);
}

static inline void worker_flush(Worker *worker)
{
    if (worker->port || worker->has_sent)
        worker_flush_outlets(worker);
}

/* Moves what has arrived to the ready queue. Returns whether anything is ready, or the network moved. */
static inline bool worker_poll(Worker *worker)
{
    if (mailbox_is_unused(&worker->mailbox) && !worker->port && !worker->chaos.enabled)
        return worker->ready.count;
    return worker_poll_everything(worker);
}

#endif
