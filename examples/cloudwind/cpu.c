#include "kernels.h"

#include <sys/param.h>

static void fill(WhimStream *, const Fill *job)
{
    for (size_t cell = 0; cell < job->cells; cell++)
        fill_cell(job, cell);
}

static void cut(WhimStream *, const Cut *job)
{
    for (size_t value = 0; value < job->values; value++)
        cut_value(job, value);
}

static void digest(WhimStream *, const Digest *job)
{
    for (size_t row = 0; row < job->rows; row++)
        *job->sum += digest_row(job, row, 0, 1);
}

/* The cells of a tile that have so many rows before and after them. */
#define FOR_CELLS(before, after) \
    for (int t = (before) << sweep->shift; t < TILE - ((after) << sweep->shift); t++)
#define FOR_CELLS_AT_ONCE(before, after) _Pragma("omp simd") FOR_CELLS (before, after)

PORTABLE void sweep_tile(const Sweep *sweep, Corner corner)
{
    alignas(64) Tile tile;
    Place places[TILE];
    FOR_CELLS (0, 0) {
        places[t] = place_of(sweep, corner, t);
        load_gas(sweep, &tile, t, places[t]);
    }
    FOR_CELLS_AT_ONCE (0, 0)
        find_gas(sweep, &tile, t);
    FOR_CELLS_AT_ONCE (1, 1)
        find_edges(sweep, &tile, t);
    FOR_CELLS_AT_ONCE (2, 1)
        find_flux(sweep, &tile, t);
    FOR_CELLS_AT_ONCE (2, 2)
        update_gas(sweep, &tile, t);
    FOR_CELLS (2, 2)
        if (places[t].to)
            store_gas(sweep, &tile, t, places[t]);
    if (sweep->fastest) {
        FOR_CELLS_AT_ONCE (2, 2)
            find_speed(sweep, &tile, t);
        uint64_t fastest = *sweep->fastest;
        FOR_CELLS (2, 2)
            if (places[t].to)
                fastest = MAX(fastest, bits_of(tile.speed[t]));
        *sweep->fastest = fastest;
    }
    for (size_t field = FIRST_SCALAR; field < sweep->fields; field++) {
        FOR_CELLS (0, 0)
            load_scalar(&tile, t, places[t].from[field * places[t].pitch]);
        FOR_CELLS_AT_ONCE (2, 1)
            find_scalar_flux(sweep, &tile, t);
        FOR_CELLS (2, 2)
            if (places[t].to)
                store_scalar(sweep, &tile, t, places[t], field);
    }
}

/* The choice among clones is made before ThreadSanitizer is ready. */
#if defined HOST_X86_64 && !defined __SANITIZE_THREAD__
[[gnu::target_clones("default", "avx2", "avx512f")]]
#endif
static void sweep(WhimStream *, const Sweep *job)
{
    const Sweep copy = *job; /* no store can change it */
    for (size_t tile = 0; tile < copy.tiles; tile++)
        sweep_tile(&copy, corner_of(&copy, tile));
}

const Kernels cpu_kernels = {fill, cut, sweep, digest};
