/* The state of evolved gas, as files hold it. */
#ifndef GRAVITY_DOMAIN_GAS_OUTPUT_H
#define GRAVITY_DOMAIN_GAS_OUTPUT_H

#include "domain/slice.h"

/* A run of ids, and their Gas; that is nullptr for those that are none. */
typedef struct {
    Span ids;
    const Gas *const *gas;
} GasRun;

/* Sets the densities, temperatures and smoothing lengths. */
bool gas_fill_records(GasRun run, const SnapshotTarget *target, Record *records, Failure *failure);
/* Those of the gas's arrays that the draft has. */
bool gas_put_arrays(GasRun run, const SnapshotTarget *target, Writer *writer, Failure *failure);
/* In the units of the file. */
double gas_value(const Gas *gas, Field field, const SnapshotTarget *target);

#endif
