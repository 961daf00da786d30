/* The scheduler's side of external.h. */
#ifndef WHIM_CORE_HOOKS_H
#define WHIM_CORE_HOOKS_H

#include "core/worker.h"

/* Has a worker of this process call run(buffer), in a message that takes over the buffer, if there is one. */
void external_send(Worker *worker, int to, void (*run)(void *buffer), void *buffer, size_t size);
void external_handle_function(Worker *worker, Message *message);
/* How many holds this process has taken. Each ends as a finished message. */
uint64_t external_holds_taken(void);
/* Runs the shutdown hooks, and waits until no other thread is inside a post. */
void external_close(void);

/* The worker must have an armed hook. */
void idle_hook_run_one(Worker *worker);
/* Runs the element's hooks until it has none. */
void idle_hooks_drain(Worker *worker, const void *element);
/* Unlinks the element's hooks, as a list to give to another worker. They stay armed, and counted. */
WhimIdleHook *idle_hooks_take(Worker *worker, const void *element);
void idle_hooks_give(Worker *worker, WhimIdleHook *hooks);

#endif
