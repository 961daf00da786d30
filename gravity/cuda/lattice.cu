/* The far lattice on the device, a particle to a lane. */
#include "cuda/grid.cuh"
#include "kernel/lattice.h"
#include "math/lattice.h"

SHARED void add_lanes_to(double *total, Real values)
{
    UNROLL
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        values += __shfl_xor_sync(ALL_LANES, values, distance);
    if (lane_number() == 0)
        *total += values;
}

/* A block is one warp, and fills one row. */
static __global__ __launch_bounds__(WARP) void sum_lattice(BY_VALUE Scene scene)
{
    __shared__ double moments[SERIES_TERMS(HIGHEST_DEGREE)];
    const Lattice &lattice = scene.lattice;
    const double scale = lattice_scale(&scene);
    uint32_t begin = blockIdx.x * lattice.particles_per_row;
    uint32_t end = LESSER(begin + lattice.particles_per_row, scene.count);
    for (uint32_t term = lane_number(); term < lattice.terms; term += WARP)
        moments[term] = 0;
    __syncwarp();
    for (uint32_t first = begin; first < end; first += BATCH_DEPTH * WARP) {
        Batch batch;
        UNROLL
        for (uint32_t row = 0; row < BATCH_DEPTH; row++) {
            uint32_t index = first + row * WARP + lane_number();
            const Body body = scene.now.bodies[LESSER(index, end - 1)];
            UNROLL
            for (int axis = 0; axis < 3; axis++)
                batch.place[axis][row] = (Scalar)(scale * body.position[axis]);
            batch.mass[row] = index < end ? body.mass : 0;
        }
        add_batch_to_moments(moments, lattice.degree, &batch);
    }
    __syncwarp();
    for (uint32_t term = lane_number(); term < lattice.terms; term += WARP)
        lattice.rows[(size_t)blockIdx.x * lattice.terms + term] = moments[term];
}

static __global__ void pull_lattice(BY_VALUE Scene scene)
{
    uint32_t index = thread_number();
    if (index >= scene.count || !wants_lattice(&scene, index))
        return;
    const Lattice &lattice = scene.lattice;
    const double scale = lattice_scale(&scene);
    const Body body = scene.now.bodies[index];
    const Scalar place[3] = {(Scalar)(scale * body.position[0]), (Scalar)(scale * body.position[1]),
                             (Scalar)(scale * body.position[2])};
    Pull pull =
        pull_of_series((const Scalar *)lattice.series + lattice.terms, lattice.degree, place, (Scalar)scale);
    store_force(&scene, index, pull.along, pull.depth, true);
}

void FOR_PRECISION(cuda_launch_lattice_sum)(WhimStream *stream, const Scene *scene)
{
    launch<sum_lattice, WARP>(stream, "sum_lattice", scene->lattice.row_count, *scene);
}

void FOR_PRECISION(cuda_launch_lattice_pull)(WhimStream *stream, const Scene *scene)
{
    launch<pull_lattice>(stream, "pull_lattice", blocks_for(scene->count), *scene);
}
