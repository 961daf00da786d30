/* What the engine's searches share. A particle whose neighbours may be in another process visits it as a
 * Probe, and takes home an answer. So the same kernels serve both, and no tree is built over strangers. */
#ifndef GRAVITY_ENGINE_SEARCH_H
#define GRAVITY_ENGINE_SEARCH_H

#include "engine/state.h"

/* One pass over all particles, in batches. The scene's search says which particles are in the batch. */
typedef struct Errand {
    bool is_mutual;    /* a particle also visits those whose reach it is in */
    bool is_one_way;   /* only higher ranks are visited */
    Step work_at_home; /* queues the batch's work, if any, after which its reaches must be set */
    /* These take the parcels, none of which is empty. The first returns the answers, which queued copies may
     * yet have to fill. The second is called in the order of the ranks. */
    Parcel (*answer)(Engine *self, int rank, Parcel probes);
    void (*take_answers)(Engine *self, Parcel probes, Parcel answers);
    Step finish;
} Errand;

/* search.c */
/* Gets a tree if there is none, and the scene's boxes and reaches. The room is then free to borrow from. */
void engine_start_search(Engine *self, const double period[3], Step next);

/* visit.c */
void engine_run_errand(Engine *self, const Errand *errand);

#endif
