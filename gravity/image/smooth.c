/* Smooths with a pyramid of ever coarser planes. Each keeps the mass of the places where a small blur finds
 * enough particles, and hands down the rest. The cost is that of a few passes over the pixels. */
#include "image/plane.h"

#include "io/memory.h"
#include "math/portable.h"

typedef struct {
    Plane from, to;
} Pass;

static void run_pass(Plane from, Plane to, void (*do_row)(void *pass, size_t row))
{
    whim_parallel_for(to.side, do_row, &(Pass){from, to});
}

/* At an edge the plane is mirrored, so that no mass is lost. */
static size_t before(size_t i)
{
    return i ? i - 1 : 0;
}

static size_t after(size_t i, size_t side)
{
    return i + 1 < side ? i + 1 : i;
}

/* With weights 1, 2, 1 along each axis, which spread a pixel over about seven. */
constexpr double BLURRED_AREA = 64.0 / 9;

static void blur_row(void *context, size_t row)
{
    const Pass *pass = context;
    size_t side = pass->to.side;
    const float *above = &pass->from.values[before(row) * side];
    const float *level = &pass->from.values[row * side];
    const float *below = &pass->from.values[after(row, side) * side];
    float here = above[0] + 2 * level[0] + below[0];
    float left = here;
    for (size_t i = 0; i < side; i++) {
        size_t next = after(i, side);
        float right = above[next] + 2 * level[next] + below[next];
        pass->to.values[row * side + i] = (left + 2 * here + right) / 16;
        left = here;
        here = right;
    }
}

static void shrink_row(void *context, size_t row)
{
    const Pass *pass = context;
    size_t side = pass->from.side;
    /* An odd side is made even by repeating the last pixels. */
    const size_t fine_rows[] = {2 * row, after(2 * row, side)};
    for (int half = 0; half < 2; half++) {
        const float *fine = &pass->from.values[fine_rows[half] * side];
        for (size_t i = 0; i < pass->to.side; i++)
            pass->to.values[row * pass->to.side + i] += fine[2 * i] + fine[after(2 * i, side)];
    }
}

static Plane shrunk(Plane plane)
{
    Plane coarse = plane_create((plane.side + 1) / 2);
    run_pass(plane, coarse, shrink_row);
    return coarse;
}

/* Adds the coarse plane to the fine one, interpolating linearly. */
static void spread_row(void *context, size_t row)
{
    const Pass *pass = context;
    size_t side = pass->from.side;
    const float *near = &pass->from.values[row / 2 * side];
    const float *far = &pass->from.values[(row % 2 ? after(row / 2, side) : before(row / 2)) * side];
    for (size_t i = 0; i < pass->to.side; i++) {
        size_t other = i % 2 ? after(i / 2, side) : before(i / 2);
        pass->to.values[row * pass->to.side + i] +=
            (9 * near[i / 2] + 3 * (near[other] + far[i / 2]) + far[other]) / 64;
    }
}

typedef struct {
    Plane masses, kept, densities;
    float per_enough;
} Parting;

/* Moves from `masses` to `kept`. The share is 0 up to half of enough particles, and 1 from twice. */
static void part_row(void *context, size_t row)
{
    const Parting *parting = context;
    size_t side = parting->masses.side;
    for (size_t i = row * side; i < (row + 1) * side; i++) {
        float share = (parting->densities.values[i] * parting->per_enough - 0.5F) / 1.5F;
        parting->kept.values[i] = parting->masses.values[i] * LESSER(GREATER(share, 0), 1);
        parting->masses.values[i] -= parting->kept.values[i];
    }
}

/* Each level is half as wide, so the depth is at most the logarithm of the side. */
void plane_smooth(Plane masses, Plane counts, double neighbours)
{
    Plane scratch = plane_create(masses.side);
    if (masses.side > 2) {
        Plane coarse_counts = shrunk(counts);
        run_pass(counts, scratch, blur_row);
        whim_parallel_for(masses.side, part_row,
                          &(Parting){masses, counts, scratch, (float)(BLURRED_AREA / neighbours)});
        Plane coarse = shrunk(masses);
        plane_smooth(coarse, coarse_counts, neighbours);
        run_pass(coarse, counts, spread_row);
        run_pass(counts, masses, blur_row);
        free(coarse.values);
        free(coarse_counts.values);
    } else {
        run_pass(masses, scratch, blur_row);
        run_pass(scratch, masses, blur_row);
    }
    free(scratch.values);
}
