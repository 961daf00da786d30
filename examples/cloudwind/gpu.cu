#include "kernels.h"

#include <whimbrel/launch.cuh>

constexpr unsigned WARP = 32, WHOLE_WARP = ~0U;
using Word = unsigned long long;

static __device__ size_t thread_number()
{
    return blockIdx.x * size_t{TILE} + threadIdx.x;
}

static __global__ void fill_cells(const __grid_constant__ Fill fill)
{
    if (thread_number() < fill.cells)
        fill_cell(&fill, thread_number());
}

static __global__ void cut_face(const __grid_constant__ Cut cut)
{
    if (thread_number() < cut.values)
        cut_value(&cut, thread_number());
}

static __global__ void digest_rows(const __grid_constant__ Digest digest)
{
    size_t row = thread_number() / WARP;
    Word sum = row < digest.rows ? digest_row(&digest, row, threadIdx.x % WARP, WARP) : 0;
    for (unsigned distance = WARP / 2; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(WHOLE_WARP, sum, distance);
    if (threadIdx.x % WARP == 0)
        atomicAdd(reinterpret_cast<Word *>(digest.sum), sum);
}

/* The more tiles a processor holds, the better they hide each other's loads. */
#if __CUDA_ARCH__ >= 900
constexpr int TILES_AT_ONCE = 5;
#else
constexpr int TILES_AT_ONCE = 4;
#endif

static __global__ void __launch_bounds__(TILE, TILES_AT_ONCE) sweep_tiles(const __grid_constant__ Sweep job)
{
    __shared__ Tile tile;
    __shared__ Word record; /* few cells beat it, so few need an atomic operation */
    const Sweep *sweep = &job;
    Word *fastest = reinterpret_cast<Word *>(job.fastest);
    int t = static_cast<int>(threadIdx.x);
    if (fastest && t == 0)
        record = __ldcg(fastest);
    Place place = place_of(sweep, corner_of(sweep, blockIdx.x), t);
    load_gas(sweep, &tile, t, place);
    /* Each scalar is asked for a turn early, so that nothing waits for it. */
    double scalar = sweep->fields > FIRST_SCALAR ? place.from[FIRST_SCALAR * place.pitch] : 0;
    find_gas(sweep, &tile, t);
    __syncthreads();
    if (has_margin(sweep, t, 1, 1))
        find_edges(sweep, &tile, t);
    __syncthreads();
    if (has_margin(sweep, t, 2, 1))
        find_flux(sweep, &tile, t);
    __syncthreads();
    if (place.to) {
        update_gas(sweep, &tile, t);
        store_gas(sweep, &tile, t, place);
        if (fastest) {
            find_speed(sweep, &tile, t);
            if (bits_of(tile.speed[t]) > record)
                atomicMax(fastest, Word{bits_of(tile.speed[t])});
        }
    }
    for (size_t field = FIRST_SCALAR; field < sweep->fields; field++) {
        load_scalar(&tile, t, scalar);
        if (field + 1 < sweep->fields)
            scalar = place.from[(field + 1) * place.pitch];
        __syncthreads();
        if (has_margin(sweep, t, 2, 1))
            find_scalar_flux(sweep, &tile, t);
        __syncthreads();
        if (place.to)
            store_scalar(sweep, &tile, t, place, field);
    }
}

static unsigned blocks_for(size_t threads)
{
    return static_cast<unsigned>((threads + TILE - 1) / TILE);
}

constexpr Kernels gpu_kernels = {
    [](WhimStream *stream, const Fill *job) {
        whim_launch(stream, "fill_cells", fill_cells, blocks_for(job->cells), TILE, *job);
    },
    [](WhimStream *stream, const Cut *job) {
        whim_launch(stream, "cut_face", cut_face, blocks_for(job->values), TILE, *job);
    },
    [](WhimStream *stream, const Sweep *job) {
        whim_launch(stream, "sweep_tiles", sweep_tiles, blocks_for(job->tiles * TILE), TILE, *job);
    },
    [](WhimStream *stream, const Digest *job) {
        whim_launch(stream, "digest_rows", digest_rows, blocks_for(job->rows * WARP), TILE, *job);
    },
};
