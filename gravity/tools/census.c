#include "tools/census.h"

#include "io/memory.h"
#include "math/portable.h"

#include <pthread.h>

typedef struct Part {
    struct Part *next;
    uint64_t first;
    Census census;
} Part;

typedef struct {
    pthread_mutex_t lock;
    Part *parts; /* by descending id, which is nearly the order in which they come */
} Counting;

static Census census_empty(void)
{
    Interval none = {INFINITY, -INFINITY};
    return (Census){.masses = none,
                    .softenings = none,
                    .positions = {none, none, none},
                    .densities = none,
                    .temperatures = none};
}

static void widen(Interval *interval, double low, double high)
{
    interval->low = LESSER(interval->low, low);
    interval->high = GREATER(interval->high, high);
}

static void census_merge(Census *into, const Census *from)
{
    into->mass += from->mass;
    into->kinetic_energy += from->kinetic_energy;
    widen(&into->masses, from->masses.low, from->masses.high);
    widen(&into->softenings, from->softenings.low, from->softenings.high);
    widen(&into->densities, from->densities.low, from->densities.high);
    widen(&into->temperatures, from->temperatures.low, from->temperatures.high);
    for (int axis = 0; axis < 3; axis++) {
        into->moment[axis] += from->moment[axis];
        into->momentum[axis] += from->momentum[axis];
        widen(&into->positions[axis], from->positions[axis].low, from->positions[axis].high);
    }
}

static bool count_records(void *context, uint64_t first, size_t count, Record *records, Failure *failure)
{
    (void)failure;
    Census census = census_empty();
    for (const Record *record = records; record < records + count; record++) {
        double mass = record->traits.mass;
        census.mass += mass;
        widen(&census.masses, mass, mass);
        widen(&census.softenings, record->traits.softening, record->traits.softening);
        const float *others = record->traits.others;
        widen(&census.densities, others[GAS_DENSITY], others[GAS_DENSITY]);
        widen(&census.temperatures, others[GAS_TEMPERATURE], others[GAS_TEMPERATURE]);
        for (int axis = 0; axis < 3; axis++) {
            census.moment[axis] += mass * record->position[axis];
            census.momentum[axis] += mass * record->velocity[axis];
            census.kinetic_energy += mass * record->velocity[axis] * record->velocity[axis] / 2;
            widen(&census.positions[axis], record->position[axis], record->position[axis]);
        }
    }
    Counting *counting = context;
    pthread_mutex_lock(&counting->lock);
    Part **place = &counting->parts;
    while (*place && (*place)->first > first)
        place = &(*place)->next;
    *place = duplicate(&(Part){*place, first, census}, 1, sizeof(Part));
    pthread_mutex_unlock(&counting->lock);
    return true;
}

bool census_take(const SnapshotSource *source, Census censuses[FAMILY_COUNT + 1], Failure *failure)
{
    Counting counting = {PTHREAD_MUTEX_INITIALIZER, NULL};
    bool ok = snapshot_read(source, 0, snapshot_count(&source->header), count_records, &counting, failure);
    for (int family = 0; family <= FAMILY_COUNT; family++)
        censuses[family] = census_empty();
    while (counting.parts) {
        Part *part = counting.parts;
        census_merge(&censuses[family_of(&source->header, part->first)], &part->census);
        census_merge(&censuses[FAMILY_COUNT], &part->census);
        counting.parts = part->next;
        free(part);
    }
    pthread_mutex_destroy(&counting.lock);
    return ok;
}
