/* What the readers and writers of Gadget's and SWIFT's HDF5 snapshots share. The two have one layout, a group
 * of datasets for each type of particle, but differ in names and conventions. */
#ifndef GRAVITY_IO_GADGET_H
#define GRAVITY_IO_GADGET_H

#include "io/ages.h"
#include "io/format.h"
#include "io/hdf5_module.h"

/* NULL if the module cannot be loaded. */
const Hdf5 *hdf5_load(Failure *failure);

/* Gas has two datasets that are no Field. */
enum { SLOT_ENERGY = FIELD_COUNT, SLOT_KERNEL };
static_assert(SLOT_KERNEL + 1 == SLOT_COUNT);

/* The powers of the units that a quantity has, and of a in its physical value. */
typedef struct {
    double mass, length, speed, expansion;
} Dimensions;

constexpr int MOST_ALIASES = 4;

typedef struct {
    const char *names[MOST_ALIASES]; /* Gadget's, SWIFT's, then other codes' */
    Field like;                      /* for its components, family and noun */
    Dimensions dimensions;
} Slot;

/* The table, as it applies to one snapshot. */
Slot slot_of(int slot, const SnapshotHeader *header);

typedef struct {
    char text[64];
} ObjectName;

/* The dataset may be NULL, for the group. */
ObjectName name_in_type(int type, const char *dataset);

/* Types in the order of their ids. */
extern const int types_in_order[TYPE_COUNT];
Family family_of_type(int type);
/* Also for a header that has only families. */
Span type_span(const SnapshotHeader *header, int type);

/* Tipsy's softening is this many of the Plummer-equivalent lengths that these files have. */
constexpr double SOFTENINGS_PER_PLUMMER_LENGTH = 1.4;

/* A number in the file over that in a record. For the energy, over the temperature. */
double slot_scale(int slot, const SnapshotHeader *header, const FileUnits *units);
/* Sets `*ages` to NULL if the births need no converting. */
bool ages_for(const SnapshotHeader *header, const char *path, Ages **ages, Failure *failure);

/* One file of a snapshot, open for reading. */
typedef struct {
    const Hdf5 *hdf5;
    Hdf5Handle handle;
    char path[PATH_MAX + 16];
    uint64_t counts[TYPE_COUNT];
    double masses[TYPE_COUNT]; /* 0 where each particle has its own */
} Part;

/* Of the header, after the counts and the precision: the time and the frame, and the source's units. */
bool gadget_read_frame(SnapshotSource *source, const Part *part, double total_mass, Failure *failure);
/* Writes all but the numbers of the particles, and notes where those go. */
bool gadget_lay_out(const Hdf5 *hdf5, Hdf5Handle file, SnapshotDraft *draft);

bool gadget_open(SnapshotSource *source, Failure *failure);
bool gadget_read(const Reading *reading, Span ids, Failure *failure);

#endif
