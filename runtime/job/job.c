/* The life of a process, from joining the job to leaving it. */
#include "base/buffer.h"
#include "base/descriptors.h"
#include "base/registry.h"
#include "collective/reduction.h"
#include "core/delay.h"
#include "core/hooks.h"
#include "gpu/cards.h"
#include "gpu/device.h"
#include "gpu/landing.h"
#include "job/driver.h"
#include "job/lookout.h"
#include "job/report.h"
#include "job/scheduler.h"
#include "net/fabric.h"
#include "net/handshake.h"
#include "net/pinning.h"
#include "object/collection.h"
#include "object/future.h"
#include "spawn/spawned.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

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
    int status = layout.rank == 0 ? driver_run(this_worker, argc, argv, driver) : 0;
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

int whim_run(int argc, char **argv, int (*driver)(int argc, char **argv))
{
    if (workers)
        whim_abort("whim_run was called inside a job");
    descriptors_raise_limit();
    Bootstrap *bootstrap = bootstrap_open();
    layout.rank = bootstrap_rank(bootstrap);
    layout.rank_count = bootstrap_rank_count(bootstrap);
    Options options = options_from_environment();
    Agreement agreement =
        handshake(bootstrap, &options, registry_open(), layout.rank_count > 1 ? cards_view() : 0);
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
    landings_release();

    buffers_close();
    device_configure(NULL, NULL);
    pinning_close();
    machine_free(&agreement.machine);
    registry_close();
    bootstrap_close(bootstrap);
    layout = (Layout)LAYOUT_OUTSIDE_JOB;
    return status;
}
