/* The Gas records, which follow their particles through sorts and between processes. */
#include "engine/gas.h"

void engine_adopt_gas_rule(Engine *self, const EngineDrift *drift)
{
    GasScene *gas = &self->scene.gas;
    const GasRule *rule = &drift->conditions.gas;
    gas->rule = *rule;
    self->gas_work.is_done = false;
    if (!has_gas(self))
        return;
    gas->kick_duration = drift->kick_duration;
    gas->energy_scale = (float)energy_scale(rule);
    gas->sound_per_energy = (float)sound_per_energy(rule);
    gas->has_images = rule->period[0] > 0 || rule->period[1] > 0 || rule->period[2] > 0;
    gas->wrap_share = 0.5 + (drift->ends_big_step ? 0 : PERIODIC_SLACK);
}

static void adopt_spare(Engine *self)
{
    engine_swap_stores(self, STORE_GAS, STORE_SPARE_GAS);
    self->scene.gas.now = self->scene.gas.spare;
}

void engine_keep_gas(Engine *self, IndexRange kept, size_t moved, size_t count)
{
    GasScene *gas = &self->scene.gas;
    if (!has_gas(self))
        return;
    if (moved <= kept.begin && count * sizeof(Gas) < self->stores[STORE_GAS].size) {
        engine_copy(self, gas->now, gas->now + kept.end - moved, moved * sizeof(Gas));
        return;
    }
    gas->spare = engine_store(self, STORE_SPARE_GAS, GREATER(count, 1) * sizeof(Gas));
    if (kept.end > kept.begin) {
        engine_copy(self, gas->spare, gas->now + kept.end - moved, moved * sizeof(Gas));
        engine_copy(self, gas->spare + moved, gas->now + moved,
                    (kept.end - kept.begin - moved) * sizeof(Gas));
    }
    adopt_spare(self);
}

static Gas *gas_in(Parcel parcel, size_t count)
{
    return (Gas *)((Particle *)parcel.data + count);
}

void engine_upload_gas(Engine *self, size_t first, Parcel parcel)
{
    size_t count = parcel.size / record_size(self);
    if (has_gas(self) && count > 0)
        engine_copy(self, self->scene.gas.now + first, gas_in(parcel, count), count * sizeof(Gas));
}

void engine_download_gas(Engine *self, Parcel parcel)
{
    GasScene *gas = &self->scene.gas;
    size_t count = parcel.size / record_size(self);
    if (!has_gas(self) || count == 0)
        return;
    gas->spare = engine_store(self, STORE_SPARE_GAS, count * sizeof(Gas));
    engine_run(self, KERNEL_pack_gas, (uint32_t)count);
    engine_copy(self, gas_in(parcel, count), gas->spare, count * sizeof(Gas));
}

void engine_gather_gas(Engine *self)
{
    if (!has_gas(self))
        return;
    self->scene.gas.spare = engine_store(self, STORE_SPARE_GAS, self->scene.count * sizeof(Gas));
    engine_run(self, KERNEL_gather_gas, self->scene.count);
    adopt_spare(self);
}
