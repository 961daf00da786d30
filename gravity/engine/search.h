/* What the engine's searches share. A particle whose neighbours may be in another process visits it as a
 * Probe, and takes home an answer. So the same kernels serve both, and no tree is built over strangers. */
#ifndef GRAVITY_ENGINE_SEARCH_H
#define GRAVITY_ENGINE_SEARCH_H

#include "engine/state.h"

/* One pass over all particles, or the listed ones, in batches. The scene's search says which particles are in
 * the batch. */
typedef struct Errand {
    bool is_mutual;       /* a particle also visits those whose reach it is in */
    bool is_one_way;      /* only higher ranks are visited */
    bool carries_fluid;   /* in a parcel, each probe's Fluid follows all the probes */
    bool finds_distances; /* to every neighbour, which takes much memory */
    /* Queues the targets' own work, if any, after which their reaches must be set. If it finds distances, it
     * is for one batch and may be repeated; otherwise it is for all. */
    Step work_at_home;
    /* These take the parcels, none of which is empty. The first returns the answers, which queued copies may
     * yet have to fill. The second is called in the order of the ranks. */
    Parcel (*answer)(Engine *self, int rank, Parcel probes);
    void (*take_answers)(Engine *self, Parcel probes, Parcel answers);
    Step finish;
} Errand;

/* search.c */
/* Gets a tree if there is none, and the scene's boxes and reaches. The room is then free to borrow from. */
void engine_start_search(Engine *self, const double period[3], Step next);
/* Sends every other process the top of the boxes. Theirs are then in the mailbox. */
void engine_swap_outlines(Engine *self, Mail kind, Step next);
/* Queues the copy of one as the search's outline, unless it is empty. The parcel must outlast the copy. */
bool engine_upload_outline(Engine *self, Parcel outline);

/* visit.c */
void engine_run_errand(Engine *self, const Errand *errand);
/* Takes the probes, and makes them the search's targets. Returns a parcel for their findings. */
Parcel engine_admit_visitors(Engine *self, int rank, Parcel probes, size_t answer_size);
/* Takes both parcels, and runs the kernel for each probe. */
void engine_merge_answers(Engine *self, Kernel kernel, Parcel probes, Parcel answers);

/* density.c */
/* The errand that narrows the targets' reaches to their nearest neighbours. */
void engine_find_reaches(Engine *self, Step next);

#endif
