/* How work outside the scheduler, such as a device's, takes part in a job. Internal to the library. */
#ifndef WHIM_CORE_EXTERNAL_H
#define WHIM_CORE_EXTERNAL_H

#include <whimbrel/callback.h>

/* Counts one piece of outside work: until it is released, the job neither ends nor counts as stalled. Call
 * it from a method, the driver or a posted function, and not once chares are being destroyed. */
void whim_external_hold(void);

/* While this worker is idle and stays awake after a hold, it calls check(context) over and over, until
 * another replaces it. `check` may release holds, and must not block. `context` must outlast the workers. */
void whim_external_watch(void (*check)(void *context), void *context);

/* Each of these releases one hold, from any thread. They only enqueue a message and wake a worker. */
/* Has a worker of this process reply with no data. */
void whim_external_reply(int worker, WhimCallback callback);
/* Runs run(context) on a worker of this process, between methods. It may do what a method may. */
void whim_external_post(int worker, void (*run)(void *context), void *context);

/* Owned by the caller, and zeroed before its first use. */
typedef struct WhimIdleHook {
    void (*run)(void *context); /* NULL unless armed */
    void *context;
    const void *element; /* the movable element that it belongs to, if any */
    struct WhimIdleHook *next;
} WhimIdleHook;

/* Calls run(context) once, as a method of `element` would run, when the calling worker next has nothing to
 * run. An armed hook counts as work. Arming it again, or cancelling one that is not armed, does nothing. It
 * follows an element to another worker, and runs early if the element is about to leave the process. */
void whim_idle_hook_arm(WhimIdleHook *hook, const void *element, void (*run)(void *context), void *context);
void whim_idle_hook_cancel(WhimIdleHook *hook);

/* A timer belongs to the worker that created it: only that worker starts, stops or frees it, except that a
 * shutdown hook may free any. It fires between methods, or while the worker sleeps. It does not count as
 * work, so `run` may send only while a hold is outstanding. `run` may start or free its own timer. */
typedef struct WhimTimer WhimTimer;
WhimTimer *whim_timer_create(void (*run)(void *context), void *context);
/* Fires once, no sooner than `seconds` from now. Starting a running timer moves it. */
void whim_timer_start(WhimTimer *timer, double seconds);
void whim_timer_stop(WhimTimer *timer);
/* Stops it first. Freeing NULL does nothing. */
void whim_timer_free(WhimTimer *timer);

/* From any worker: calls run(context) on worker 0 after all of this process's chares are destroyed and the
 * other workers have stopped. The last one added runs first. */
void whim_at_shutdown(void (*run)(void *context), void *context);

#endif
