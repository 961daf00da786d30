#include "image/plane.h"

#include "io/memory.h"

#include <math.h>
#include <stdatomic.h>

Plane plane_create(size_t side)
{
    return (Plane){side, allocate(side * side, sizeof(float))};
}

/* Whole numbers add up to the same in any order. */
typedef struct {
    _Atomic uint64_t mass, count;
} Pixel;

typedef struct {
    const View *view;
    Plane masses, counts;
    Pixel *pixels;
    double quanta; /* in the largest mass */
} Projection;

static void add(_Atomic uint64_t *sum, double amount)
{
    atomic_fetch_add_explicit(sum, (uint64_t)(int64_t)amount, memory_order_relaxed);
}

/* Shares the mass among the four nearest pixels. What would fall off the edge stays on it. */
static void deposit(const Projection *projection, double x, double y, double mass)
{
    size_t side = projection->masses.side;
    double last = (double)side - 1;
    size_t nearest = (size_t)(y < last ? y : last) * side + (size_t)(x < last ? x : last);
    add(&projection->pixels[nearest].count, 1);
    x = x < 0.5 ? 0 : x - 0.5 < last ? x - 0.5 : last;
    y = y < 0.5 ? 0 : y - 0.5 < last ? y - 0.5 : last;
    size_t column = x < last ? (size_t)x : side - 2;
    size_t row = y < last ? (size_t)y : side - 2;
    double right = x - (double)column;
    double below = mass * (y - (double)row);
    Pixel *pixel = &projection->pixels[row * side + column];
    add(&pixel[0].mass, (mass - below) * (1 - right));
    add(&pixel[1].mass, (mass - below) * right);
    add(&pixel[side].mass, below * (1 - right));
    add(&pixel[side + 1].mass, below * right);
}

static bool project_records(void *context, uint64_t, size_t count, Record *records, Failure *)
{
    const Projection *projection = context;
    const View *view = projection->view;
    const Frame *frame = &view->source->header.frame;
    double side = (double)projection->masses.side;
    double per_length = side / view->width;
    double per_mass = projection->quanta / view->largest_mass;
    for (const Record *record = records; record < records + count; record++) {
        double offset[3];
        for (int i = 0; i < 3; i++) {
            offset[i] = record->position[view->axes[i]] - view->centre[view->axes[i]];
            double period = frame->box[view->axes[i]];
            if (frame->periodic)
                offset[i] -= period * floor(offset[i] / period + 0.5);
        }
        /* The outermost particles may have set the width, and must not be lost to rounding. */
        double limit = view->width * (0.5 + 1e-12);
        if (fabs(offset[0]) <= limit && fabs(offset[1]) <= limit && fabs(offset[2]) <= view->depth / 2)
            deposit(projection, fabs(side / 2 + offset[0] * per_length),
                    fabs(side / 2 - offset[1] * per_length), record->traits.mass * per_mass);
    }
    return true;
}

static void settle_row(void *context, size_t row)
{
    const Projection *projection = context;
    size_t side = projection->masses.side;
    for (size_t i = row * side; i < (row + 1) * side; i++) {
        const Pixel *pixel = &projection->pixels[i];
        uint64_t mass = atomic_load_explicit(&pixel->mass, memory_order_relaxed);
        projection->masses.values[i] = (float)((double)mass / projection->quanta);
        projection->counts.values[i] = (float)atomic_load_explicit(&pixel->count, memory_order_relaxed);
    }
}

bool plane_project(const View *view, Plane masses, Plane counts, Failure *failure)
{
    Projection projection = {view, masses, counts, allocate(masses.side * masses.side, sizeof(Pixel)),
                             0x1p62 / (double)view->ids.count};
    bool ok =
        snapshot_read(view->source, view->ids.first, view->ids.count, project_records, &projection, failure);
    whim_parallel_for(masses.side, settle_row, &projection);
    free(projection.pixels);
    return ok;
}
