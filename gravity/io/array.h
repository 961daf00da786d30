/* Tipsy array files: a count, then a value or a vector for each particle of a snapshot. */
#ifndef GRAVITY_IO_ARRAY_H
#define GRAVITY_IO_ARRAY_H

#include "io/file.h"

typedef struct {
    uint64_t particles;
    size_t components;
    bool binary; /* big-endian floats by particle; otherwise text by component: all x, all y, all z */
} ArrayLayout;

bool array_begin(Draft *draft, const char *path, const ArrayLayout *layout, Failure *failure);
/* `values` holds the components of particles `first` onwards, by particle. Refuses infinite ones. */
bool array_write(const File *file, const ArrayLayout *layout, uint64_t first, size_t count,
                 const float *values, Failure *failure);

#endif
