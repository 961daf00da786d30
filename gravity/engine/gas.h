/* What the rest of the engine calls for gas. Each does nothing in a run without. */
#ifndef GRAVITY_ENGINE_GAS_H
#define GRAVITY_ENGINE_GAS_H

#include "engine/state.h"

static inline bool has_gas(const Engine *self)
{
    return self->scene.gas.rule.count > 0;
}

static inline bool lacks_gravity(const Engine *self)
{
    return has_gas(self) && self->scene.gas.rule.lacks_gravity;
}

#define STEP_KERNEL(self, name) (has_gas(self) ? KERNEL_##name##_with_gas : KERNEL_##name)

/* Of a particle in a parcel. */
static inline size_t record_size(const Engine *self)
{
    return sizeof(Particle) + (has_gas(self) ? sizeof(Gas) : 0);
}

/* gas_records.c */
/* At the start of a drift. */
void engine_adopt_gas_rule(Engine *self, const EngineDrift *drift);
/* Makes room for `count`. The range's last `moved` come first, and its others keep their places. */
void engine_keep_gas(Engine *self, IndexRange kept, size_t moved, size_t count);
/* Queues the copy of a parcel's Gas to the given particle and those after it. */
void engine_upload_gas(Engine *self, size_t first, Parcel parcel);
/* Queues the copy of the Gas of the particles that were just packed. */
void engine_download_gas(Engine *self, Parcel parcel);
/* After a sort, before the particles are gathered. */
void engine_gather_gas(Engine *self);

/* gas.c */
/* Once the tree is prepared and the ranges are set. Leaves the room as it was. */
void engine_find_gas_rates(Engine *self, Step next);

#endif
