/* The life of a process, from joining the job to leaving it. */
#include "collective/quiescence.h"
#include "collective/reduction.h"
#include "core/buffer.h"
#include "core/delay.h"
#include "core/future.h"
#include "core/hooks.h"
#include "core/lookout.h"
#include "core/registry.h"
#include "core/scheduler.h"
#include "gpu/device.h"
#include "net/fabric.h"
#include "net/handshake.h"
#include "net/pinning.h"
#include "object/collection.h"
#include "spawn/spawned.h"
#include "trace/profile.h"
#include "trace/report.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static void serve(Worker *worker)
{
    scheduler_run(worker, &worker->stopped);
    lookout_stand_down();
    worker->activity = IN_SHUTDOWN;
    spawned_close(worker);
    collections_close(worker);
    reductions_close(worker);
    delays_close(worker);
}

static void become_worker(Worker *worker)
{
    this_worker = worker;
    pinning_enter(worker->index);
    buffers_open_thread();
}

static void *run_thread(void *worker)
{
    become_worker(worker);
    serve(worker);
    buffers_close_thread();
    return NULL;
}

static int drive(Worker *worker, int argc, char **argv, int (*driver)(int argc, char **argv))
{
    quiescence_watch();
    count_one(&worker->begun);
    worker->activity = IN_DRIVER;
    Phase outer = profile_enter(worker->profile, PHASE_DRIVER);
    int status = driver(argc, argv);
    profile_leave(worker->profile, outer);
    worker->activity = IN_SCHEDULER;
    count_one(&worker->finished);
    quiescence_end_job();
    return status;
}

/* The calling thread is worker 0. */
static int run_workers(int argc, char **argv, int (*driver)(int argc, char **argv))
{
    int count = layout.worker_count;
    pthread_t *threads = memory_zeroed((size_t)count, sizeof *threads);
    for (int index = 1; index < count; index++) {
        int error = pthread_create(&threads[index], NULL, run_thread, &workers[index]);
        if (error)
            whim_abort("cannot start worker %d: %s", index, strerror(error));
    }
    become_worker(&workers[0]);
    int status = layout.rank == 0 ? drive(this_worker, argc, argv, driver) : 0;
    serve(this_worker);
    for (int index = 1; index < count; index++)
        pthread_join(threads[index], NULL);
    free(threads);

    external_close();
    futures_close();
    buffers_close_thread();
    this_worker = NULL;
    return status;
}

static Fabric *connect_workers(Bootstrap *bootstrap, Transport transport, const Agreement *agreement)
{
    Fabric *fabric = fabric_open(bootstrap, transport, agreement);
    for (int index = 0; index < layout.worker_count; index++) {
        Worker *worker = &workers[index];
        worker->port = fabric_port(fabric, index);
        sleeper_watch(&worker->sleeper, port_descriptor(worker->port));
    }
    return fabric;
}

/* Each worker needs several, and TCP one for each pair. If this fails, a later error names the limit. */
static void allow_many_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

int whim_run(int argc, char **argv, int (*driver)(int argc, char **argv))
{
    if (workers)
        whim_abort("whim_run was called inside a job");
    allow_many_descriptors();
    Bootstrap *bootstrap = bootstrap_open();
    layout.rank = bootstrap_rank(bootstrap);
    layout.rank_count = bootstrap_rank_count(bootstrap);
    Options options = options_from_environment();
    Agreement agreement = handshake(bootstrap, &options, registry_open());
    layout.worker_count = agreement.worker_count;
    layout.crowded = agreement.crowded;
    pinning_open(&options, &agreement.machine);
    device_configure(&options, &agreement.machine);

    workers_open(&options);
    Fabric *fabric = layout.rank_count > 1 ? connect_workers(bootstrap, options.transport, &agreement) : NULL;
    if (layout.rank == 0)
        report_open(&options);
    if (fabric)
        lookout_open(bootstrap, fabric, options.stall_seconds);
    int status = run_workers(argc, argv, driver);
    if (fabric)
        lookout_close();
    workers_close();
    if (fabric)
        fabric_close(fabric, bootstrap);

    buffers_close();
    device_configure(NULL, NULL);
    pinning_close();
    machine_free(&agreement.machine);
    registry_close();
    bootstrap_close(bootstrap);
    layout = (Layout)LAYOUT_OUTSIDE_JOB;
    return status;
}
