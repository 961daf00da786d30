/* Fitting outlines (kernel/outline.h) to their receivers. Both functions return a new parcel of Regions. */
#ifndef GRAVITY_ENGINE_OUTLINES_H
#define GRAVITY_ENGINE_OUTLINES_H

#include "engine/state.h"

/* Keeps the detail only near the peer's keys. A peer that is far from all of the outline needs few cells. */
Parcel outline_for_peer(const Scene *scene, Parcel whole, KeyRange peer, bool *is_far);
/* An outline that needs whatever any of the chosen ones needs. */
Parcel join_outlines(const Parcels *outlines, const bool *is_chosen);

#endif
