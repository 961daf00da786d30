/* Pruned copies of trees, in back-end memory and in parcels. */
#ifndef GRAVITY_ENGINE_FOREST_H
#define GRAVITY_ENGINE_FOREST_H

#include "engine/state.h"

/* How many outlines there is memory to prune for at once. */
size_t engine_most_prunings(const Engine *self);
/* Finds what each of the scene's outlines needs of this process's tree. The rest must wait for the status. */
void engine_prune(Engine *self, size_t outlines, bool is_own);
/* Queues the copy for one of them into a new parcel. This process's own rank stands for several others. */
Parcel engine_export_copy(Engine *self, size_t pruning, int rank);
/* Makes the copies in the mail the scene's sources, after this process's own in a periodic box. */
void engine_plant_sources(Engine *self);

#endif
