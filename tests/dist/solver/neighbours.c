/* Checks the engines' densities against brute force in boxes that whimgrav does not take, with unequal
 * sides and open axes: neighbours DEVICE. */
#include "engine/analysis.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 400, MOST_IMAGES = 7 * 7 * 7, SKIPPED = 77 };

typedef struct {
    uint32_t count, neighbours;
    double period[3];
    int images[3]; /* enough on each side for the check */
} Case;

static const Case cases[] = {
    {MOST, 32, {1, 0.7, 0.4}, {1, 1, 1}},
    {200, 50, {1, 0.1, 0}, {1, 6, 0}}, /* so thin that a particle is its own neighbour */
    {2, 32, {0.9, 1, 0.8}, {3, 3, 3}},
};

typedef struct {
    Note notes[MOST];
    size_t count;
} Desk;
WHIM_CHARE(Desk);

typedef struct {
    size_t count;
    WhimCallback done;
} Fetch;

WHIM_METHOD(Desk, desk_take, WhimReply)
{
    const Note *notes = whim_data(args);
    for (size_t at = 0; at < whim_data_size(args) / sizeof *notes; at++, self->count++)
        self->notes[notes[at].id] = notes[at];
}

WHIM_DECLARE_METHOD(Desk, desk_fetch, Fetch);
WHIM_METHOD(Desk, desk_fetch, Fetch)
{
    if (self->count < args->count)
        whim_send(whim_self(self), desk_fetch, args);
    else
        whim_reply(args->done, self->notes, sizeof self->notes);
}

static void finish(WhimFuture *future)
{
    whim_wait(future);
    whim_future_free(future);
}

static void load(WhimCollection engines, const Particle *particles, size_t count)
{
    WhimFuture *done = whim_future();
    whim_send(whim_at(engines, 0), engine_add, &(EngineAdd){whim_fulfil(done)}, .data = particles,
              .size = count * sizeof *particles);
    finish(done);
    whim_broadcast(engines, engine_drift, &(EngineDrift){.done = whim_fulfil(done = whim_future())});
    finish(done);
    whim_broadcast(engines, engine_sample,
                   &(EngineSample){.cube = {{0, 0, 0}, 1}, .done = whim_fulfil(done = whim_future())});
    finish(done);
    size_t ranks = (size_t)whim_rank_count();
    Share *shares = whim_buffer_alloc(ranks * sizeof *shares);
    for (size_t rank = 0; rank < ranks; rank++)
        shares[rank] =
            (Share){{KEY_END / 5 * rank, rank + 1 < ranks ? KEY_END / 5 * (rank + 1) : KEY_END}, 1};
    whim_broadcast(engines, engine_exchange, &(EngineExchange){.done = whim_fulfil(done = whim_future())},
                   .buffer = shares, .size = ranks * sizeof *shares);
    finish(done);
}

typedef struct {
    double distance;
    uint32_t id;
} Image;

static int by_distance(const void *left, const void *right)
{
    double a = ((const Image *)left)->distance, b = ((const Image *)right)->distance;
    return (a > b) - (a < b);
}

/* Those within `limit`, nearest first. */
static size_t list_images(const Case *box, const Particle *particles, const double from[3], double limit,
                          Image *images)
{
    size_t count = 0;
    for (uint32_t id = 0; id < box->count; id++)
        for (int i = -box->images[0]; i <= box->images[0]; i++)
            for (int j = -box->images[1]; j <= box->images[1]; j++)
                for (int k = -box->images[2]; k <= box->images[2]; k++) {
                    const double *to = particles[id].body.position;
                    double x = to[0] + i * box->period[0] - from[0], y = to[1] + j * box->period[1] - from[1];
                    double z = to[2] + k * box->period[2] - from[2];
                    if (x * x + y * y + z * z < limit * limit)
                        images[count++] = (Image){sqrt(x * x + y * y + z * z), id};
                }
    qsort(images, count, sizeof *images, by_distance);
    return count;
}

static double spline(double distance, double h)
{
    double q = distance / h;
    return (q < 1 ? 1 - 1.5 * q * q + 0.75 * q * q * q : 0.25 * pow(2 - q, 3)) / (M_PI * h * h * h);
}

static void check(const Case *box, const Particle *particles, const Note *notes)
{
    static Image images[MOST * MOST_IMAGES];
    double densities[MOST] = {0};
    for (uint32_t id = 0; id < box->count; id++) {
        double found = notes[id].smoothing_length;
        size_t count = list_images(box, particles, particles[id].body.position, 2.1 * found, images);
        double h = count >= box->neighbours ? images[GREATER(box->neighbours, 1) - 1].distance / 2 : INFINITY;
        if (!(fabs(found / h - 1) < 1e-6))
            whim_abort("particle %u of %u has h = %g, not %g", id, box->count, found, h);
        for (const Image *image = images; image < images + box->neighbours; image++) {
            densities[id] += particles[image->id].body.mass * spline(image->distance, h) / 2;
            densities[image->id] += particles[id].body.mass * spline(image->distance, h) / 2;
        }
    }
    for (uint32_t id = 0; id < box->count; id++)
        if (!(fabs(notes[id].density / densities[id] - 1) < 1e-5))
            whim_abort("particle %u of %u has density %g, not %g", id, box->count, notes[id].density,
                       densities[id]);
}

static bool try_case(const Case *box, DeviceChoice device)
{
    WhimCollection engines = whim_node_group(Engine);
    WhimFuture *done = whim_future();
    whim_broadcast(engines, engine_start,
                   &(EngineStart){.device = device, .tolerance = 1e-3, .done = whim_fulfil(done)});
    EngineGreeting greeting = *(const EngineGreeting *)whim_wait(done);
    puts(greeting.text);
    if (greeting.failed)
        return false;

    static Particle particles[MOST];
    unsigned short seed[3] = {7, 8, 9};
    for (uint32_t id = 0; id < box->count; id++) {
        particles[id] = (Particle){.body.mass = (float)erand48(seed) + 0.1F, .motion.id = id};
        for (int axis = 0; axis < 3; axis++)
            particles[id].body.position[axis] =
                erand48(seed) * (box->period[axis] > 0 ? box->period[axis] : 0.5);
    }
    load(engines, particles, box->count);

    WhimChare desk = whim_at(whim_array(Desk, 1), 0);
    WhimCallback receiver = whim_callback(desk, desk_take, 0);
    EngineDensities command = {{0}, box->neighbours, 1, 1, whim_fulfil(done = whim_future())};
    memcpy(command.period, box->period, sizeof command.period);
    whim_broadcast(engines, engine_densities, &command);
    finish(done);
    whim_broadcast(engines, engine_send_notes, &(EngineSendNotes){MOST, whim_fulfil(done = whim_future())},
                   .data = &receiver, .size = sizeof receiver);
    finish(done);
    whim_send(desk, desk_fetch, &(Fetch){box->count, whim_fulfil(done = whim_future())});
    check(box, particles, whim_wait(done));
    return true;
}

static int drive(int argc, char **argv)
{
    DeviceChoice device = argc > 1 && strcmp(argv[1], "gpu") == 0 ? DEVICE_GPU : DEVICE_CPU;
    for (size_t at = 0; at < sizeof cases / sizeof *cases; at++)
        if (!try_case(&cases[at], device))
            return SKIPPED;
    return 0;
}

int main(int argc, char **argv)
{
    return whim_run(argc, argv, drive);
}
