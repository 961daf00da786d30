/* A particle as files hold it, in tipsy's conventions whatever the format: G = 1, a box is centred on the
 * origin, and a comoving velocity is dx/dt. A particle's id is its place in the snapshot. */
#ifndef GRAVITY_IO_RECORD_H
#define GRAVITY_IO_RECORD_H

#include "io/failure.h"

#include <stddef.h>
#include <stdint.h>

typedef enum { FAMILY_GAS, FAMILY_DARK, FAMILY_STAR, FAMILY_COUNT } Family;
extern const char *const family_names[FAMILY_COUNT];

/* The fields that gravity leaves as they are. Checkpoints hold this struct as it is. */
typedef struct {
    float mass, softening;
    float others[3]; /* gas: density, temperature, metals; stars: metals, formation time */
} Traits;

enum { GAS_DENSITY, GAS_TEMPERATURE }; /* among the others */

typedef struct {
    double position[3], velocity[3];
    float potential;
    float smoothing_length; /* of gas that a run has evolved; otherwise 0 */
    Traits traits;
    uint64_t label; /* the number that the input gave the particle, or else its id */
} Record;

typedef enum {
    FIELD_MASS,
    FIELD_POSITION,
    FIELD_VELOCITY,
    FIELD_SOFTENING,
    FIELD_GAS_DENSITY,
    FIELD_TEMPERATURE,
    FIELD_GAS_METALS,
    FIELD_STAR_METALS,
    FIELD_FORMATION_TIME,
    FIELD_POTENTIAL,
    FIELD_LABEL,
    /* Results that a run may write beside the records. */
    FIELD_ACCELERATION,
    FIELD_DENSITY,
    FIELD_SMOOTHING,
    /* And those for gas. */
    FIELD_SOUND_SPEED,
    FIELD_PRESSURE,
    FIELD_HEATING,
    FIELD_DIVERGENCE,
    FIELD_LIMITER,
    FIELD_COUNT
} Field;

constexpr Field RECORD_FIELD_COUNT = FIELD_ACCELERATION;

typedef uint32_t FieldSet;
#define FIELD_BIT(field) ((FieldSet)1 << (field))

/* One number of a field. Only labels are whole. */
typedef union {
    double real;
    uint64_t whole;
} Value;

const char *field_noun(Field field);
size_t field_components(Field field);
bool family_has(Family family, Field field);

/* Copy one of the records' own fields. The values go by particle, then by component. */
void field_get(Field field, const Record *records, size_t count, Value *values);
void field_set(Field field, const Value *values, size_t count, Record *records);

/* Refuses values that are not finite, and negative mass or softening. */
bool record_check(const Record *record, Family family, uint64_t id, const char *path, Failure *failure);
/* Refuses a negative temperature, and gas with no mass. */
bool gas_check(const Record *record, uint64_t id, const char *path, Failure *failure);

#endif
