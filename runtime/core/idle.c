#include "core/hooks.h"

/* The link that points at `hook`; with NULL, the end of the list. */
static WhimIdleHook **link_to(Worker *worker, const WhimIdleHook *hook)
{
    WhimIdleHook **link = &worker->idle_hooks;
    while (*link && *link != hook)
        link = &(*link)->next;
    return link;
}

void whim_idle_hook_arm(WhimIdleHook *hook, const void *element, void (*run)(void *context), void *context)
{
    if (hook->run)
        return;
    Worker *worker = worker_sending("waiting for idleness");
    *hook = (WhimIdleHook){.run = run, .context = context, .element = element};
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

static void run_hook(Worker *worker, WhimIdleHook *hook)
{
    WhimIdleHook armed = *hook;
    disarm(worker, hook);
    worker->running_element = armed.element;
    armed.run(armed.context);
    worker->running_element = NULL;
    count_one(&worker->finished);
}

void idle_hook_run_one(Worker *worker)
{
    run_hook(worker, worker->idle_hooks);
}

static WhimIdleHook *first_hook_of(const Worker *worker, const void *element)
{
    WhimIdleHook *hook = worker->idle_hooks;
    while (hook && hook->element != element)
        hook = hook->next;
    return hook;
}

void idle_hooks_drain(Worker *worker, const void *element)
{
    for (WhimIdleHook *hook; (hook = first_hook_of(worker, element));)
        run_hook(worker, hook);
}

WhimIdleHook *idle_hooks_take(Worker *worker, const void *element)
{
    WhimIdleHook *taken = NULL;
    for (WhimIdleHook *hook; (hook = first_hook_of(worker, element)); taken = hook) {
        *link_to(worker, hook) = hook->next;
        hook->next = taken;
    }
    return taken;
}

void idle_hooks_give(Worker *worker, WhimIdleHook *hooks)
{
    *link_to(worker, NULL) = hooks;
}
