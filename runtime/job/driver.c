#include "job/driver.h"

#include "collective/quiescence.h"
#include "job/report.h"
#include "job/scheduler.h"
#include "job/stall.h"
#include "object/future.h"
#include "trace/profile.h"

int driver_run(Worker *worker, int argc, char **argv, int (*driver)(int argc, char **argv))
{
    quiescence_watch(stall_report);
    count_one(&worker->begun);
    worker->activity = IN_DRIVER;
    Phase outer = profile_enter(worker->profile, PHASE_DRIVER);
    int status = driver(argc, argv);
    profile_leave(worker->profile, outer);
    worker->activity = IN_SCHEDULER;
    count_one(&worker->finished);
    quiescence_end_job(worker->profile ? report_gather : quiescence_stop_workers);
    return status;
}

/* The driver counts as a piece of work except while it waits, so a job without work is over or stalled. */
const void *whim_wait_at(WhimFuture *future, const char *site)
{
    Worker *worker = driver_calling("whim_wait");
    if (!future->fulfilled) {
        future->awaited = true;
        future->wait_site = site;
        count_one(&worker->finished);
        worker->activity = IN_SCHEDULER;
        scheduler_run(worker, &future->fulfilled);
        worker->activity = IN_DRIVER;
    }
    return message_data(future->result);
}

const void *(whim_wait)(WhimFuture * future)
{
    return whim_wait_at(future, NULL);
}
