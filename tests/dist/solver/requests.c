/* Drives the engines as tree pieces would, with one piece to a process: requests DEVICE.
 * Only what is both requested and active may change, and to the same bits whatever else was requested. */
#include "engine/engine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 6000, SKIPPED = 77 };

static const Cube cube = {{0, 0, 0}, 1};
/* Cuts through cells, leaves and processes. */
static const KeyRange some = {KEY_END / 7, KEY_END / 5 * 3}, all = {0, KEY_END};

typedef struct {
    WhimCollection engines;
    Particle before[COUNT], after[COUNT];
    Report report;
} Trial;

static void wait_for(WhimFuture *future, void *result, size_t size)
{
    const void *data = whim_wait(future);
    if (size > 0)
        memcpy(result, data, size);
    whim_future_free(future);
}

static bool start(Trial *trial, DeviceChoice device)
{
    trial->engines = whim_node_group(Engine);
    WhimFuture *done = whim_future();
    whim_broadcast(trial->engines, engine_start,
                   &(EngineStart){.device = device, .tolerance = 1e-3, .done = whim_fulfil(done)});
    EngineGreeting greeting;
    wait_for(done, &greeting, sizeof greeting);
    puts(greeting.text);
    return !greeting.failed;
}

static void load(Trial *trial)
{
    unsigned short seed[3] = {4, 5, 6};
    for (uint64_t id = 0; id < COUNT; id++)
        trial->before[id] = (Particle){{{erand48(seed), erand48(seed), erand48(seed)}, 1.0F / COUNT, 0.002F},
                                       {.id = id, .rung = id % 3},
                                       {{0.5F, 0, 0}, -1}};
    WhimFuture *done = whim_future();
    whim_send(whim_at(trial->engines, 0), engine_add, &(EngineAdd){whim_fulfil(done)}, .data = trial->before,
              .size = sizeof trial->before);
    wait_for(done, NULL, 0);
    done = whim_future();
    whim_broadcast(trial->engines, engine_drift, &(EngineDrift){.done = whim_fulfil(done)});
    wait_for(done, NULL, 0);
    done = whim_future();
    whim_broadcast(trial->engines, engine_sample, &(EngineSample){cube, whim_fulfil(done)});
    wait_for(done, NULL, 0);

    size_t ranks = (size_t)whim_rank_count();
    Share *shares = whim_buffer_alloc(ranks * sizeof *shares);
    for (size_t rank = 0; rank < ranks; rank++)
        shares[rank] =
            (Share){{KEY_END / ranks * rank, rank + 1 < ranks ? KEY_END / ranks * (rank + 1) : KEY_END}, 1};
    done = whim_future();
    whim_broadcast(trial->engines, engine_exchange, &(EngineExchange){whim_fulfil(done)}, .buffer = shares,
                   .size = ranks * sizeof *shares);
    wait_for(done, NULL, 0);
}

static void evaluate(Trial *trial, KeyRange range)
{
    WhimFuture *done = whim_future();
    whim_broadcast(trial->engines, engine_request_forces, &range);
    whim_broadcast(trial->engines, engine_evaluate,
                   &(EngineEvaluate){{1, {1, 1, 1}}, {1, 0, 0}, 1e-3, true, {}, whim_fulfil(done)});
    wait_for(done, &trial->report, sizeof trial->report);

    for (int rank = 0; rank < whim_rank_count(); rank++) {
        done = whim_future();
        whim_send(whim_at(trial->engines, rank), engine_request_particles,
                  &(ParticleRequest){all, whim_fulfil(done)});
        const Particle *particles = whim_wait(done);
        for (size_t index = 0; index < whim_future_size(done) / sizeof *particles; index++)
            trial->after[particles[index].motion.id] = particles[index];
        whim_future_free(done);
    }
}

static bool same_bits(const void *first, const void *second)
{
    return memcmp(first, second, sizeof(Particle)) == 0;
}

static void check(const Trial *trial, KeyRange range, const Trial *whole)
{
    uint64_t served = 0;
    for (int id = 0; id < COUNT; id++) {
        const Particle *before = &trial->before[id], *after = &trial->after[id];
        uint64_t key = morton_key(&cube, before->body.position, false);
        bool wanted = range.begin <= key && key < range.end && before->motion.rung >= 1;
        served += wanted;
        if (same_bits(after, before) == wanted)
            whim_abort("particle %d was %s", id, wanted ? "passed over" : "touched unasked");
        if (wanted && !same_bits(after, &whole->after[id]))
            whim_abort("the force on particle %d depends on what else was requested", id);
    }
    const Report *report = &trial->report;
    if (report->tally.active != served || report->requests != (uint64_t)whim_rank_count())
        whim_abort("the report miscounts the particles or the requests");
    if (report->interactions.pairs >
        2 * whole->report.interactions.pairs * served / whole->report.tally.active)
        whim_abort("the engine did work that nobody asked for");
}

static int drive(int argc, char **argv)
{
    DeviceChoice device = argc > 1 && strcmp(argv[1], "gpu") == 0 ? DEVICE_GPU : DEVICE_CPU;
    const KeyRange ranges[] = {all, some, {5, 5}};
    static Trial trials[3];
    for (int trial = 0; trial < 3; trial++) {
        if (!start(&trials[trial], device))
            return SKIPPED;
        load(&trials[trial]);
        evaluate(&trials[trial], ranges[trial]);
        check(&trials[trial], ranges[trial], &trials[0]);
    }
    return 0;
}

int main(int argc, char **argv)
{
    return whim_run(argc, argv, drive);
}
