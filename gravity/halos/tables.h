/* The text files of a catalogue (doc/tools.md). */
#ifndef GRAVITY_HALOS_TABLES_H
#define GRAVITY_HALOS_TABLES_H

#include "halos/catalogue.h"
#include "io/failure.h"
#include "io/units.h"

/* What the files say of their origin, in the snapshot's units. */
typedef struct {
    double time, box, linking_length, volume;
    uint64_t particles, least_members;
    Units units;
} Provenance;

bool write_halo_table(const char *path, const Catalogue *catalogue, const Provenance *provenance,
                      Failure *failure);
bool write_mass_function(const char *path, const Catalogue *catalogue, const Provenance *provenance,
                         Failure *failure);

#endif
