#include "domain/gas_output.h"

#include "io/memory.h"

#include <inttypes.h>

double gas_value(const Gas *gas, Field field, const SnapshotTarget *target)
{
    const Units *units = &target->units;
    double energy_unit = target->energy_scale * units->potential;
    double energy = gas->energy * energy_unit;
    double density = gas->density * (units->mass / (units->length * units->length * units->length));
    switch (field) {
    case FIELD_GAS_DENSITY:
        return density;
    case FIELD_TEMPERATURE:
        return energy / target->energy_per_degree;
    case FIELD_SMOOTHING:
        return gas->reach * units->length / 2;
    case FIELD_SOUND_SPEED:
        return sqrt(sound_per_energy(&target->gas) * energy);
    case FIELD_PRESSURE:
        return (target->gas.gamma - 1.0) * density * energy;
    case FIELD_HEATING:
        return gas->heating * energy_unit / (target->gas.expansion * units->time);
    case FIELD_DIVERGENCE:
        return physical_divergence(&target->gas, gas) / units->time;
    default:
        return gas->limiter;
    }
}

static bool narrow(GasRun run, size_t index, Field field, const SnapshotTarget *target, float *narrowed,
                   Failure *failure)
{
    double value = gas_value(run.gas[index], field, target);
    if (fabs(value) > FLT_MAX || (field == FIELD_GAS_DENSITY && value > 0 && value < FLT_MIN))
        return FAIL(failure,
                    "%s: the %s of particle %" PRIu64 " is %g, beyond single precision; use other units",
                    target->draft.draft.path, field_noun(field), run.ids.first + index, value);
    *narrowed = (float)value;
    return true;
}

bool gas_fill_records(GasRun run, const SnapshotTarget *target, Record *records, Failure *failure)
{
    bool ok = true;
    for (size_t i = 0; ok && i < run.ids.count && run.gas[i]; i++)
        ok = narrow(run, i, FIELD_GAS_DENSITY, target, &records[i].traits.others[GAS_DENSITY], failure) &&
             narrow(run, i, FIELD_TEMPERATURE, target, &records[i].traits.others[GAS_TEMPERATURE], failure) &&
             narrow(run, i, FIELD_SMOOTHING, target, &records[i].smoothing_length, failure);
    return ok;
}

bool gas_put_arrays(GasRun run, const SnapshotTarget *target, Writer *writer, Failure *failure)
{
    bool ok = true;
    for (Field field = FIELD_SOUND_SPEED; ok && field <= FIELD_LIMITER; field++) {
        if (!(target->draft.style.arrays & FIELD_BIT(field)))
            continue;
        float *values = allocate(run.ids.count, sizeof *values);
        for (size_t i = 0; ok && i < run.ids.count && run.gas[i]; i++)
            ok = narrow(run, i, field, target, &values[i], failure);
        ok = ok && writer_put_array(writer, field, run.ids.first, run.ids.count, values, failure);
        free(values);
    }
    return ok;
}
