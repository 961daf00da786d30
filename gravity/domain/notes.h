/* What the engines found out about a slice's particles, kept until it is written. */
#ifndef GRAVITY_DOMAIN_NOTES_H
#define GRAVITY_DOMAIN_NOTES_H

#include "domain/slice.h"
#include "io/array.h"

void slice_take_notes(Slice *slice, const Note *notes, size_t count);
void slice_drop_notes(Slice *slice);

/* Those of the two arrays that the draft has, for a run of the slice's particles. */
bool slice_put_densities(const Slice *slice, const SnapshotDraft *draft, Writer *writer, size_t first,
                         size_t count, Failure *failure);
bool slice_write_halos(const Slice *slice, const Draft *draft, const ArrayLayout *layout, Failure *failure);

#endif
