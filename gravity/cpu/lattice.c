/* The far lattice on vectors, a particle to a lane. */
#include "cpu/vector.h"

#include "cpu/interact.h"
#include "kernel/lattice.h"
#include "math/lattice.h"

enum { TARGETS_PER_CHUNK = 2048 };

SHARED void add_lanes_to(double *total, Real values)
{
    UNROLL
    for (int stage = __builtin_ctz(LANES) - 1; stage >= 0; stage--) {
        Real other = values;
        trade_blocks(&values, &other, 1 << stage);
        values += other;
    }
    *total += values[0];
}

static void sum_row(void *context, Chunk chunk)
{
    const Scene *scene = context;
    const double scale = lattice_scale(scene);
    double *moments = scene->lattice.rows + (size_t)chunk.number * scene->lattice.terms;
    memset(moments, 0, scene->lattice.terms * sizeof *moments);
    for (uint32_t first = chunk.begin; first < chunk.end; first += BATCH_DEPTH * LANES) {
        Batch batch = {0};
        for (uint32_t place = 0; place < LESSER(chunk.end - first, BATCH_DEPTH * LANES); place++) {
            const Body *body = &scene->now.bodies[first + place];
            UNROLL
            for (int axis = 0; axis < 3; axis++)
                batch.place[axis][place / LANES][place % LANES] = (Scalar)(scale * body->position[axis]);
            batch.mass[place / LANES][place % LANES] = body->mass;
        }
        add_batch_to_moments(moments, scene->lattice.degree, &batch);
    }
}

void FOR_VECTORS(cpu_sum_lattice)(const Scene *scene)
{
    cpu_for_chunks(scene->count, scene->lattice.particles_per_row, sum_row, (void *)scene);
}

static void pull_on_lanes(const Scene *scene, const uint32_t *targets, uint32_t count)
{
    const Lattice *lattice = &scene->lattice;
    const double scale = lattice_scale(scene);
    Real place[3] = {0};
    for (uint32_t lane = 0; lane < count; lane++)
        for (int axis = 0; axis < 3; axis++)
            place[axis][lane] = (Scalar)(scale * scene->now.bodies[targets[lane]].position[axis]);
    Pull pull = pull_of_series((const Scalar *)lattice->series + lattice->terms, lattice->degree, place,
                               (Scalar)scale);
    for (uint32_t lane = 0; lane < count; lane++) {
        const Scalar along[3] = {pull.along[0][lane], pull.along[1][lane], pull.along[2][lane]};
        store_force(scene, targets[lane], along, pull.depth[lane], true);
    }
}

static void pull_on_chunk(void *context, Chunk chunk)
{
    const Scene *scene = context;
    uint32_t targets[TARGETS_PER_CHUNK], count = 0;
    for (uint32_t index = chunk.begin; index < chunk.end; index++)
        if (wants_lattice(scene, index))
            targets[count++] = index;
    for (uint32_t first = 0; first < count; first += LANES)
        pull_on_lanes(scene, targets + first, LESSER(count - first, LANES));
}

void FOR_VECTORS(cpu_pull_lattice)(const Scene *scene)
{
    cpu_for_chunks(scene->count, TARGETS_PER_CHUNK, pull_on_chunk, (void *)scene);
}
