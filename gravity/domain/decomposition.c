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
    double centre[3] = {};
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

Cube cube_of_box(double period)
{
    return (Cube){{-period / 2, -period / 2, -period / 2}, 1 / period};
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
    if (a->evaluations != b->evaluations)
        return a->evaluations < b->evaluations ? -1 : 1;
    return (a->cost > b->cost) - (a->cost < b->cost);
}

static bool is_sorted(const WorkSample *samples, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (compare_samples(&samples[i - 1], &samples[i]) > 0)
            return false;
    return true;
}

void prepare_samples(WorkSample *samples, size_t count)
{
    if (!is_sorted(samples, count))
        qsort(samples, count, sizeof *samples, compare_samples);
    double work = 0;
    double evaluations = 0;
    for (size_t i = 0; i < count; i++) {
        work += samples[i].evaluations * samples[i].cost;
        evaluations += samples[i].cost > 0 ? samples[i].evaluations : 0;
    }
    for (size_t i = 0; i < count; i++)
        if (samples[i].cost == 0)
            samples[i].cost = work > 0 ? work / evaluations : 1;
}

static double weight(const WorkSample *sample, Measure measure)
{
    return sample->evaluations * (measure == BY_WORK ? sample->cost : 1);
}

/* A sample's key, lowered a little to clear its low bits. Sorts can then pass over those bits and still tell
 * which side a particle is on. */
static uint64_t boundary_at(const WorkSample *samples, size_t index)
{
    uint64_t key = samples[index].key, play = index > 0 ? (key - samples[index - 1].key) / 16 : 0;
    int bits = play > 0 ? 63 - leading_zeros(play) : 0;
    return key >> bits << bits;
}

void split_curve(const WorkSample *samples, size_t sample_count, Measure measure, KeyRange *ranges,
                 size_t range_count)
{
    double total = 0;
    for (size_t i = 0; i < sample_count; i++)
        total += weight(&samples[i], measure);

    size_t next = 0;
    double before_next = 0;
    for (size_t range = 0; range < range_count; range++) {
        double target = total * (double)(range + 1) / (double)range_count;
        while (next < sample_count && before_next + weight(&samples[next], measure) / 2 <= target)
            before_next += weight(&samples[next++], measure);
        ranges[range].begin = range ? ranges[range - 1].end : 0;
        ranges[range].end =
            next < sample_count && range + 1 < range_count ? boundary_at(samples, next) : KEY_END;
    }
}

void weigh_ranges(const WorkSample *samples, size_t sample_count, const KeyRange *ranges, size_t range_count,
                  double *loads)
{
    for (size_t range = 0, next = 0; range < range_count; range++)
        for (loads[range] = 0; next < sample_count && samples[next].key < ranges[range].end; next++)
            loads[range] += weight(&samples[next], BY_WORK);
}

void leave_no_rank_empty(int *piece_ranks, size_t piece_count, int rank_count)
{
    for (size_t piece = 0; piece < piece_count; piece++) {
        int highest = piece ? piece_ranks[piece - 1] + 1 : 0;
        int lowest = rank_count - (int)(piece_count - piece);
        piece_ranks[piece] = GREATER(lowest, LESSER(piece_ranks[piece], highest));
    }
}

void share_curve(const WorkSample *samples, size_t sample_count, Share *shares, size_t rank_count)
{
    size_t owners = 0;
    for (size_t rank = 0; rank < rank_count; rank++)
        owners += shares[rank].piece_count > 0;
    KeyRange *ranges = allocate(owners, sizeof *ranges);
    split_curve(samples, sample_count, BY_WORK, ranges, owners);
    for (size_t rank = 0, owner = 0; rank < rank_count; rank++) {
        uint64_t begin = rank ? shares[rank - 1].range.end : 0;
        shares[rank].range = shares[rank].piece_count ? ranges[owner++] : (KeyRange){begin, begin};
    }
    free(ranges);
}

void fit_to_shares(KeyRange *piece_ranges, const Share *shares, size_t rank_count)
{
    KeyRange *range = piece_ranges;
    for (const Share *share = shares; share < shares + rank_count; share++)
        for (size_t piece = 0; piece < share->piece_count; piece++, range++) {
            uint64_t end = GREATER(share->range.begin, LESSER(range->end, share->range.end));
            range->begin = piece ? range[-1].end : 0;
            range->end = piece + 1 < share->piece_count ? end : KEY_END;
        }
}
