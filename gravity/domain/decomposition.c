#include "domain/decomposition.h"

#include "io/memory.h"

static bool is_empty(const Tally *bounds)
{
    return bounds->low[0] > bounds->high[0];
}

double bounds_extent(const Tally *bounds)
{
    double extent = 0;
    for (int axis = 0; axis < 3 && !is_empty(bounds); axis++)
        extent = fmax(extent, bounds->high[axis] - bounds->low[axis]);
    return extent;
}

Cube cube_around(const Tally *bounds)
{
    double extent = bounds_extent(bounds);
    double side = extent > FLT_MIN ? 1.2 * extent : 1;
    double centre[3] = {0};
    for (int axis = 0; axis < 3 && !is_empty(bounds); axis++) {
        centre[axis] = bounds->low[axis] / 2 + bounds->high[axis] / 2;
        /* Far from the origin, the margin must outweigh the rounding of the corner. */
        side = fmax(side, 64 * DBL_EPSILON * fabs(centre[axis]));
    }
    double grain = ldexp(1, ilogb(side) - 2);
    side = ceil(side / grain) * grain;
    Cube cube = {.per_side = 1 / side};
    for (int axis = 0; axis < 3; axis++)
        cube.corner[axis] = round(centre[axis] / (side / 16)) * (side / 16) - side / 2;
    return cube;
}

bool cubes_equal(const Cube *first, const Cube *second)
{
    return first->per_side == second->per_side && first->corner[0] == second->corner[0] &&
           first->corner[1] == second->corner[1] && first->corner[2] == second->corner[2];
}

bool cube_holds(const Cube *cube, const Tally *bounds)
{
    for (int axis = 0; axis < 3 && !is_empty(bounds); axis++)
        if (bounds->low[axis] < cube->corner[axis] ||
            (bounds->high[axis] - cube->corner[axis]) * cube->per_side >= 1)
            return false;
    return true;
}

/* A total order, so that the sums below do not depend on how the sort treats ties. */
static int compare_samples(const void *left, const void *right)
{
    const WorkSample *a = left;
    const WorkSample *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->work > b->work) - (a->work < b->work);
}

static bool is_sorted(const WorkSample *samples, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (compare_samples(&samples[i - 1], &samples[i]) > 0)
            return false;
    return true;
}

void split_curve(const WorkSample *samples, size_t sample_count, KeyRange *ranges, size_t range_count)
{
    WorkSample *sorted = duplicate(samples, sample_count, sizeof *samples);
    if (!is_sorted(sorted, sample_count))
        qsort(sorted, sample_count, sizeof *sorted, compare_samples);
    double total = 0;
    for (size_t i = 0; i < sample_count; i++)
        total += sorted[i].work;

    size_t next = 0;
    double before_next = 0;
    for (size_t range = 0; range < range_count; range++) {
        double target = total * (double)(range + 1) / (double)range_count;
        while (next < sample_count && before_next + sorted[next].work / 2 <= target)
            before_next += sorted[next++].work;
        ranges[range].begin = range ? ranges[range - 1].end : 0;
        ranges[range].end = next < sample_count && range + 1 < range_count ? sorted[next].key : KEY_END;
    }
    free(sorted);
}

void join_by_rank(const KeyRange *piece_ranges, const int *piece_ranks, size_t piece_count,
                  KeyRange *rank_ranges, int rank_count)
{
    size_t piece = 0;
    uint64_t end = 0;
    for (int rank = 0; rank < rank_count; rank++) {
        rank_ranges[rank].begin = end;
        while (piece < piece_count && piece_ranks[piece] == rank)
            end = piece_ranges[piece++].end;
        rank_ranges[rank].end = end;
    }
}
