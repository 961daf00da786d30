#include "core/hooks.h"

/* The link that points at `hook`; with NULL, the end of the list. */
static WhimIdleHook **link_to(Worker *worker, const WhimIdleHook *hook)
{
    WhimIdleHook **link = &worker->idle_hooks;
    while (*link && *link != hook)
        link = &(*link)->next;
    return link;
}

void whim_idle_hook_arm(WhimIdleHook *hook, void (*run)(void *context), void *context)
{
    if (hook->run)
        return;
    Worker *worker = worker_sending("waiting for idleness");
    *hook = (WhimIdleHook){.run = run, .context = context};
    *link_to(worker, NULL) = hook;
    count_one(&worker->begun);
}

static void disarm(Worker *worker, WhimIdleHook *hook)
{
    *link_to(worker, hook) = hook->next;
    hook->run = NULL;
}

void whim_idle_hook_cancel(WhimIdleHook *hook)
{
    if (!hook->run)
        return;
    disarm(this_worker, hook);
    count_one(&this_worker->finished);
}

void idle_hook_run_one(Worker *worker)
{
    WhimIdleHook armed = *worker->idle_hooks;
    disarm(worker, worker->idle_hooks);
    armed.run(armed.context);
    count_one(&worker->finished);
}
