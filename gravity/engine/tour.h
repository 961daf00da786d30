/* For a run that spills (placement.c). A tour takes the particles through two windows on the device, a
 * stretch of the curve at a time: while kernels work in one, the other is emptied and filled. */
#ifndef GRAVITY_ENGINE_TOUR_H
#define GRAVITY_ENGINE_TOUR_H

#include "engine/state.h"

enum { BODIES = 1, MOTIONS = 2, FORCES = 4, ALL_PARTS = 7 };

typedef struct Tour Tour;
struct Tour {
    unsigned reads, writes; /* what is written but not read must be overwritten in full */
    bool fills_spare;       /* it writes there, and not in place */
    bool goes_by_leaves;
    bool skips_idle; /* if it does: stretches with no active particle, other than the first */
    Phase phase;     /* likewise */
    Kernel kernel;
    /* The scene's particles are those of the window, and the room is what remains of the workspace. */
    void (*visit)(Engine *self, const Tour *tour, Scene *scene);
};

/* Returns false if it needs a tree, and that is not fit. */
bool engine_make_tour(Engine *self, const Tour *tour);

/* These are for a visit. */
void engine_run_on_stretch(Engine *self, Kernel kernel, Scene *scene);
/* Copies out of the window, once the kernels that are queued have run. */
void engine_copy_out(Engine *self, void *to, const void *from, size_t size);

#endif
