#include "image/view.h"

#include "io/memory.h"
#include "math/portable.h"
#include "math/random.h"

#include <gsl/gsl_statistics.h>
#include <pthread.h>

enum { MOST_SAMPLES = 16384 };

typedef struct {
    double low[3], high[3], largest_mass;
} Bounds;

/* One particle is drawn from each run of `stride` ids, since the first of each could line up in a lattice. */
typedef struct {
    Span ids;
    uint64_t stride;
    size_t count;
    double samples[3][MOST_SAMPLES];
    pthread_mutex_t lock; /* guards the bounds */
    Bounds bounds;
} Sampling;

static const Bounds no_bounds = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, 0};

static void widen(Bounds *bounds, const double low[3], const double high[3], double mass)
{
    for (int axis = 0; axis < 3; axis++) {
        bounds->low[axis] = LESSER(bounds->low[axis], low[axis]);
        bounds->high[axis] = GREATER(bounds->high[axis], high[axis]);
    }
    bounds->largest_mass = GREATER(bounds->largest_mass, mass);
}

static bool sample_records(void *context, uint64_t first, size_t count, Record *records, Failure *)
{
    Sampling *sampling = context;
    uint64_t offset = first - sampling->ids.first;
    for (uint64_t run = offset / sampling->stride;
         run < sampling->count && run * sampling->stride < offset + count; run++) {
        uint64_t drawn = run * sampling->stride + random_for(0, run).state % sampling->stride;
        for (int axis = 0; axis < 3 && drawn >= offset && drawn < offset + count; axis++)
            sampling->samples[axis][run] = records[drawn - offset].position[axis];
    }
    Bounds bounds = no_bounds;
    for (size_t i = 0; i < count; i++)
        widen(&bounds, records[i].position, records[i].position, records[i].traits.mass);
    pthread_mutex_lock(&sampling->lock);
    widen(&sampling->bounds, bounds.low, bounds.high, bounds.largest_mass);
    pthread_mutex_unlock(&sampling->lock);
    return true;
}

/* Shows the bulk of the particles with a margin, or all of them if that takes less room. */
static void frame_bulk(View *view, Sampling *sampling)
{
    const Bounds *bounds = &sampling->bounds;
    bool is_centred = !isnan(view->centre[0]);
    double bulk_centre[3];
    double whole_centre[3];
    double bulk_width = 0;
    double whole_width = 0;
    for (int axis = 0; axis < 3; axis++) {
        double low = gsl_stats_select(sampling->samples[axis], 1, sampling->count, sampling->count / 40);
        double high = gsl_stats_select(sampling->samples[axis], 1, sampling->count,
                                       sampling->count - 1 - sampling->count / 40);
        bulk_centre[axis] = is_centred ? view->centre[axis] : low / 2 + high / 2;
        whole_centre[axis] = is_centred ? view->centre[axis] : bounds->low[axis] / 2 + bounds->high[axis] / 2;
        if (axis == view->axes[2])
            continue;
        bulk_width = fmax(bulk_width, 3 * fmax(high - bulk_centre[axis], bulk_centre[axis] - low));
        whole_width = fmax(whole_width, 2 * fmax(bounds->high[axis] - whole_centre[axis],
                                                 whole_centre[axis] - bounds->low[axis]));
    }
    bool shows_all = whole_width <= bulk_width || bulk_width == 0;
    memcpy(view->centre, shows_all ? whole_centre : bulk_centre, sizeof view->centre);
    if (view->width == 0)
        view->width = whole_width == 0 ? 1 : shows_all ? whole_width : bulk_width;
}

bool view_complete(View *view, Failure *failure)
{
    const Frame *frame = &view->source->header.frame;
    if (frame->periodic && isnan(view->centre[0]))
        memset(view->centre, 0, sizeof view->centre);
    if (frame->periodic && view->width == 0)
        view->width = fmax(frame->box[view->axes[0]], frame->box[view->axes[1]]);
    Sampling *sampling = allocate(1, sizeof *sampling);
    sampling->ids = view->ids;
    sampling->stride = view->ids.count / MOST_SAMPLES + 1;
    sampling->count = view->ids.count / sampling->stride;
    sampling->bounds = no_bounds;
    pthread_mutex_init(&sampling->lock, nullptr);
    bool ok =
        snapshot_read(view->source, view->ids.first, view->ids.count, sample_records, sampling, failure);
    view->largest_mass = sampling->bounds.largest_mass;
    if (ok)
        frame_bulk(view, sampling);
    pthread_mutex_destroy(&sampling->lock);
    free(sampling);
    return ok;
}
