#include "core/congestion.h"

#include "core/flow.h"

void congestion_begin(Worker *worker)
{
    worker->congestion.is_on = true;
    worker->congestion.least_backlog = UINT64_MAX;
}

bool congestion_set_aside(Worker *worker, Message *message)
{
    const Envelope *call = &message->envelope, *caller = worker->running ? &worker->running->envelope : NULL;
    bool is_call = call->kind == MESSAGE_INVOKE || call->kind == MESSAGE_INVOKE_SPAWNED;
    if (!is_call || !caller || caller->collection != call->collection || caller->index != call->index)
        return false;
    fifo_push(&worker->congestion.set_aside, message);
    return true;
}

/* Only a new low is progress. Other traffic may keep the backlog level until a call that was set aside runs.
 */
void congestion_review(Worker *worker)
{
    Congestion *congestion = &worker->congestion;
    uint64_t backlog = flow_review_allowances(worker);
    Nanoseconds now = clock_last_tick();
    if (backlog < congestion->least_backlog) {
        congestion->least_backlog = backlog;
        congestion->last_progress = now;
    }
    if (backlog && now - congestion->last_progress <= FLOW_PATIENCE)
        return;
    congestion->is_on = false;
    for (Message *message; (message = fifo_pop(&congestion->set_aside));)
        worker_accept(worker, message);
}
