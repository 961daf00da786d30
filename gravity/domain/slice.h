/* A piece's share of the files: a run of ids, wherever those particles have gone since. */
#ifndef GRAVITY_DOMAIN_SLICE_H
#define GRAVITY_DOMAIN_SLICE_H

#include "io/snapshot.h"
#include "io/units.h"
#include "kernel/search.h"
#include "math/gas.h"

#include <whimbrel.h>

typedef struct {
    uint64_t first;
    size_t count;
    uint64_t stride;  /* particle `id` is in slice id / stride */
    Traits *traits;   /* [count], as in the input */
    uint64_t *labels; /* [count], or nullptr if they are the ids */
    Note *notes;      /* [count] until the next write, or nullptr (domain/notes.h) */
    size_t note_count;
} Slice;

typedef struct {
    SnapshotDraft draft;
    Units units;
    GasRule gas;
    double energy_scale, energy_per_degree; /* of that rule, and in the file's units */
} SnapshotTarget;

Slice slice_of(uint64_t particle_count, int64_t index, int64_t slice_count);
void slice_free(Slice *slice);
void slice_pack(WhimPacker *packer, void *object);
/* Borrows the slice's memory for the ids from `first` up to `end`. */
Slice slice_part(const Slice *slice, uint64_t first, uint64_t end);
void slice_fill(Slice *slice, const Slice *part);

/* Fills `particles` in the file's units, and keeps their traits. `gas` is for a source that evolves gas, and
 * gets temperatures in place of energies. */
bool slice_read(Slice *slice, const SnapshotSource *source, Particle *particles, Gas *gas, Failure *failure);
/* `particles` points at the slice's particles by id, in solver units. So does `gas`, unless it is nullptr. */
bool slice_write(const Slice *slice, const SnapshotTarget *target, const Particle *const *particles,
                 const Gas *const *gas, Failure *failure);

#endif
