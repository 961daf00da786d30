#include "io/record.h"

#include <inttypes.h>
#include <math.h>

const char *const family_names[FAMILY_COUNT] = {"gas", "dark", "star"};

enum { EVERY_FAMILY = FAMILY_COUNT };

/* A record's vectors are doubles, and its scalars are floats, but for the label. */
static const struct {
    const char *noun;
    size_t components;
    int family;
    size_t offset;
} fields[FIELD_COUNT] = {
    [FIELD_MASS] = {"mass", 1, EVERY_FAMILY, offsetof(Record, traits.mass)},
    [FIELD_POSITION] = {"position", 3, EVERY_FAMILY, offsetof(Record, position)},
    [FIELD_VELOCITY] = {"velocity", 3, EVERY_FAMILY, offsetof(Record, velocity)},
    [FIELD_SOFTENING] = {"softening", 1, EVERY_FAMILY, offsetof(Record, traits.softening)},
    [FIELD_GAS_DENSITY] = {"density", 1, FAMILY_GAS, offsetof(Record, traits.others[0])},
    [FIELD_TEMPERATURE] = {"temperature", 1, FAMILY_GAS, offsetof(Record, traits.others[1])},
    [FIELD_GAS_METALS] = {"metallicity", 1, FAMILY_GAS, offsetof(Record, traits.others[2])},
    [FIELD_STAR_METALS] = {"metallicity", 1, FAMILY_STAR, offsetof(Record, traits.others[0])},
    [FIELD_FORMATION_TIME] = {"formation time", 1, FAMILY_STAR, offsetof(Record, traits.others[1])},
    [FIELD_POTENTIAL] = {"potential", 1, EVERY_FAMILY, offsetof(Record, potential)},
    [FIELD_LABEL] = {"number", 1, EVERY_FAMILY, offsetof(Record, label)},
    [FIELD_ACCELERATION] = {"acceleration", 3, EVERY_FAMILY, 0},
    [FIELD_DENSITY] = {"density", 1, EVERY_FAMILY, 0},
    [FIELD_SMOOTHING] = {"smoothing length", 1, EVERY_FAMILY, 0},
    [FIELD_SOUND_SPEED] = {"sound speed", 1, FAMILY_GAS, 0},
    [FIELD_PRESSURE] = {"pressure", 1, FAMILY_GAS, 0},
    [FIELD_HEATING] = {"heating", 1, FAMILY_GAS, 0},
    [FIELD_DIVERGENCE] = {"velocity divergence", 1, FAMILY_GAS, 0},
    [FIELD_LIMITER] = {"viscosity limiter", 1, FAMILY_GAS, 0},
};

const char *field_noun(Field field)
{
    return fields[field].noun;
}

size_t field_components(Field field)
{
    return fields[field].components;
}

bool family_has(Family family, Field field)
{
    return fields[field].family == EVERY_FAMILY || fields[field].family == (int)family;
}

void field_get(Field field, const Record *records, size_t count, Value *values)
{
    for (size_t i = 0; i < count; i++) {
        const void *place = (const char *)&records[i] + fields[field].offset;
        if (field == FIELD_LABEL)
            values[i].whole = records[i].label;
        else if (fields[field].components == 1)
            values[i].real = *(const float *)place;
        else
            for (size_t axis = 0; axis < 3; axis++)
                values[3 * i + axis].real = ((const double *)place)[axis];
    }
}

void field_set(Field field, const Value *values, size_t count, Record *records)
{
    for (size_t i = 0; i < count; i++) {
        void *place = (char *)&records[i] + fields[field].offset;
        if (field == FIELD_LABEL)
            records[i].label = values[i].whole;
        else if (fields[field].components == 1)
            *(float *)place = (float)values[i].real;
        else
            for (size_t axis = 0; axis < 3; axis++)
                ((double *)place)[axis] = values[3 * i + axis].real;
    }
}

/* Nearly every record passes, so this spares it the search for what is wrong. */
static bool is_plainly_sound(const Record *record)
{
    const Traits *traits = &record->traits;
    double sum = (double)traits->mass + traits->softening;
    for (int i = 0; i < 3; i++)
        sum += record->position[i] + record->velocity[i] + traits->others[i];
    return isfinite(sum) && traits->mass >= 0 && traits->softening >= 0;
}

static const char *fault_of(Field field, double value)
{
    if (!isfinite(value))
        return isnan(value) ? "NaN" : "infinite";
    return value < 0 && (field == FIELD_MASS || field == FIELD_SOFTENING) ? "negative" : NULL;
}

bool record_check(const Record *record, Family family, uint64_t id, const char *path, Failure *failure)
{
    if (is_plainly_sound(record))
        return true;
    for (Field field = 0; field < FIELD_POTENTIAL; field++) {
        Value values[3] = {{0}};
        if (family_has(family, field))
            field_get(field, record, 1, values);
        for (size_t i = 0; i < 3; i++)
            if (fault_of(field, values[i].real))
                return FAIL(failure, "%s: the %s of particle %" PRIu64 " (%s, counting from 0) is %s", path,
                            field_noun(field), id, family_names[family], fault_of(field, values[i].real));
    }
    return true;
}

bool gas_check(const Record *record, uint64_t id, const char *path, Failure *failure)
{
    bool has_mass = record->traits.mass > 0;
    return (has_mass && record->traits.others[GAS_TEMPERATURE] >= 0) ||
           FAIL(failure, "%s: the %s of particle %" PRIu64 " (gas, counting from 0) is %s", path,
                field_noun(has_mass ? FIELD_TEMPERATURE : FIELD_MASS), id, has_mass ? "negative" : "0");
}
