/* Properties of the keys, and of the ways in which the curve and the files are shared out. */
#include "property.h"
#include "sim_suites.h"

#include "domain/decomposition.h"
#include "domain/slice.h"

constexpr size_t MOST_SAMPLES = 600;
constexpr size_t MOST_PIECES = 80;
constexpr size_t MOST_RANKS = 12;

/* One level at a time, with x as the highest bit of each. */
static uint64_t interleave(const uint64_t cell[3], int lowest_bit)
{
    uint64_t key = 0;
    for (int bit = lowest_bit + KEY_AXIS_BITS - 1; bit >= lowest_bit; bit--)
        for (int axis = 0; axis < 3; axis++)
            key = 2 * key + (cell[axis] >> bit & 1);
    return key;
}

/* The positions are exact: on a cell's lowest corner, or in its middle. */
PROPERTY(keys_interleave_the_bits_of_the_cell)
{
    constexpr uint64_t cells = UINT64_C(1) << 2 * KEY_AXIS_BITS;
    double side = ldexp(1, (int)below(200) - 100);
    Cube cube = {{-side / 2, side * (double)below(64), -side * (double)below(64)}, 1 / side};
    for (int trial = 0; trial < 2000; trial++) {
        uint64_t cell[3];
        double position[3];
        for (int axis = 0; axis < 3; axis++) {
            const uint64_t choices[] = {below(cells), some(cells - 1), cells - 1 - some(cells - 1)};
            cell[axis] = PICK(choices);
            position[axis] = cube.corner[axis] + side * ((double)cell[axis] + (double)below(2) / 2) / cells;
        }
        REQUIRE(morton_key(&cube, position, false) == interleave(cell, KEY_AXIS_BITS));
        REQUIRE(morton_key(&cube, position, true) == interleave(cell, 0));
    }
}

/* The order is that of the key and then the fine key, and holds outside the cube too. */
PROPERTY(the_cube_holds_any_bounds_and_keys_rise_along_each_axis)
{
    for (int trial = 0; trial < 2000; trial++) {
        double size = pow(10, between(-30, 30)), distance = below(2) ? 0 : size * pow(10, between(-2, 18));
        Tally bounds = {};
        for (int axis = 0; axis < 3; axis++) {
            bounds.low[axis] = between(-distance - size, distance + size);
            bounds.high[axis] = bounds.low[axis] + (below(4) ? between(0, size) : 0);
        }
        Cube cube = cube_around(&bounds);
        REQUIRE(cube_holds(&cube, &bounds));
        double point[3];
        for (int axis = 0; axis < 3; axis++)
            point[axis] = cube.corner[axis] + between(-0.1, 1.1) / cube.per_side;
        uint64_t key = morton_key(&cube, point, false), fine = morton_key(&cube, point, true);
        point[below(3)] += pow(2, between(-45, 3)) / cube.per_side;
        uint64_t later = morton_key(&cube, point, false);
        REQUIRE(later < KEY_END && (later > key || (later == key && morton_key(&cube, point, true) >= fine)));
    }
}

/* With shared keys, the ends of the curve, idle stretches and unknown costs. Returns how many. */
static size_t draw_samples(WorkSample *samples)
{
    size_t count = some(MOST_SAMPLES);
    uint64_t spread = below(2) ? KEY_END : 1 + some(1000);
    for (size_t i = 0; i < count; i++)
        samples[i] = (WorkSample){below(4) ? below(spread) : KEY_END - 1 - below(spread), (double)some(1000),
                                  below(5) ? exp(between(0, 8)) : 0};
    return count;
}

static double measure_range(const WorkSample *samples, size_t count, KeyRange range, Measure measure)
{
    double sum = 0;
    for (const WorkSample *sample = samples; sample < samples + count; sample++)
        if (sample->key >= range.begin && sample->key < range.end)
            sum += sample->evaluations * (measure == BY_WORK ? sample->cost : 1);
    return sum;
}

/* A key cannot be divided, so each of a range's two ends may be off by what the heaviest holds. */
static double allowance(const WorkSample *samples, size_t count, Measure measure)
{
    double heaviest = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || samples[i].key != samples[i - 1].key)
            heaviest = fmax(heaviest, measure_range(samples, count,
                                                    (KeyRange){samples[i].key, samples[i].key + 1}, measure));
    return 1.5 * heaviest;
}

static void require_tiling(const KeyRange *ranges, size_t count)
{
    for (size_t i = 0; i < count; i++)
        REQUIRE(ranges[i].begin == (i ? ranges[i - 1].end : 0) && ranges[i].begin <= ranges[i].end);
    REQUIRE(ranges[count - 1].end == KEY_END);
}

PROPERTY(pieces_tile_the_curve_evenly_for_any_order_of_samples)
{
    for (int trial = 0; trial < 30; trial++) {
        WorkSample samples[MOST_SAMPLES], shuffled[MOST_SAMPLES] = {};
        size_t count = draw_samples(samples), pieces = 1 + some(MOST_PIECES - 1);
        for (size_t i = 0; i < count; i++) {
            size_t place = below(i + 1);
            shuffled[i] = shuffled[place];
            shuffled[place] = samples[i];
        }
        prepare_samples(samples, count);
        prepare_samples(shuffled, count);
        Measure measure = below(2) ? BY_WORK : BY_EVALUATIONS;
        KeyRange ranges[MOST_PIECES], again[MOST_PIECES];
        split_curve(samples, count, measure, ranges, pieces);
        split_curve(shuffled, count, measure, again, pieces);
        require_tiling(ranges, pieces);
        REQUIRE(memcmp(ranges, again, pieces * sizeof *ranges) == 0);
        double loads[MOST_PIECES];
        weigh_ranges(samples, count, ranges, pieces, loads);
        double mean = measure_range(samples, count, (KeyRange){0, KEY_END}, measure) / (double)pieces;
        double slack = allowance(samples, count, measure);
        for (size_t i = 0; i < pieces; i++) {
            REQUIRE(fabs(measure_range(samples, count, ranges[i], measure) - mean) <= slack);
            REQUIRE(fabs(measure_range(samples, count, ranges[i], BY_WORK) - loads[i]) <= 1e-12 * loads[i]);
        }
    }
}

/* Then a particle has one process, and one piece there even if it drifts out of that process's share. */
PROPERTY(shares_tile_the_curve_and_so_do_the_pieces_of_each)
{
    for (int trial = 0; trial < 30; trial++) {
        WorkSample samples[MOST_SAMPLES];
        size_t count = draw_samples(samples), pieces = 1 + some(MOST_PIECES - 1),
               ranks = 1 + below(MOST_RANKS);
        prepare_samples(samples, count);
        Share shares[MOST_RANKS] = {};
        size_t owners = 0;
        for (size_t i = 0; i < pieces; i++)
            owners += shares[some(ranks - 1)].piece_count++ == 0;
        KeyRange ranges[MOST_PIECES], owned[MOST_RANKS];
        split_curve(samples, count, BY_EVALUATIONS, ranges, pieces);
        share_curve(samples, count, shares, ranks);
        fit_to_shares(ranges, shares, ranks);
        double mean = measure_range(samples, count, (KeyRange){0, KEY_END}, BY_WORK) / (double)owners;
        double slack = allowance(samples, count, BY_WORK);
        for (size_t rank = 0, first = 0; rank < ranks; first += shares[rank++].piece_count) {
            owned[rank] = shares[rank].range;
            if (shares[rank].piece_count == 0) {
                REQUIRE(owned[rank].begin == owned[rank].end);
                continue;
            }
            require_tiling(ranges + first, shares[rank].piece_count);
            REQUIRE(fabs(measure_range(samples, count, owned[rank], BY_WORK) - mean) <= slack);
        }
        require_tiling(owned, ranks);
    }
}

PROPERTY(any_plan_becomes_one_with_a_run_of_pieces_for_each_rank)
{
    for (int trial = 0; trial < 500; trial++) {
        size_t ranks = 1 + below(MOST_RANKS), pieces = ranks + some(MOST_PIECES - ranks);
        int plan[MOST_PIECES] = {}, mended[MOST_PIECES];
        for (size_t i = 0, rank = 0; i < pieces; i++) {
            rank += below(4) ? 0 : some(ranks - 1 - rank);
            plan[i] = (int)rank;
        }
        leave_no_rank_empty(plan, pieces, (int)ranks);
        REQUIRE(plan[0] == 0 && plan[pieces - 1] == (int)ranks - 1);
        for (size_t i = 1; i < pieces; i++)
            REQUIRE(plan[i] == plan[i - 1] || plan[i] == plan[i - 1] + 1);
        memcpy(mended, plan, sizeof plan);
        leave_no_rank_empty(mended, pieces, (int)ranks);
        REQUIRE(memcmp(mended, plan, sizeof plan) == 0);
    }
}

PROPERTY(each_id_is_in_the_slice_that_its_stride_names)
{
    for (int trial = 0; trial < 2000; trial++) {
        uint64_t total = 1 + some(MOST_IN_A_SNAPSHOT - 1), id = below(2) ? below(total) : total - 1;
        int64_t slices = 1 + (int64_t)some(16383);
        int64_t index = (int64_t)(id / slice_of(total, 0, slices).stride);
        Slice slice = slice_of(total, index, slices);
        REQUIRE(index < slices && slice.first <= id && id < slice.first + slice.count);
        REQUIRE(slice.first + slice.count ==
                (index + 1 < slices ? slice_of(total, index + 1, slices).first : total));
    }
}

TCase *curve_tests(void)
{
    TCase *tests = tcase_create("curve");
    add_property(tests, keys_interleave_the_bits_of_the_cell, 10);
    add_property(tests, the_cube_holds_any_bounds_and_keys_rise_along_each_axis, 10);
    add_property(tests, pieces_tile_the_curve_evenly_for_any_order_of_samples, 10);
    add_property(tests, shares_tile_the_curve_and_so_do_the_pieces_of_each, 10);
    add_property(tests, any_plan_becomes_one_with_a_run_of_pieces_for_each_rank, 5);
    add_property(tests, each_id_is_in_the_slice_that_its_stride_names, 5);
    return tests;
}
