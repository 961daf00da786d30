/* The little that whimgrav asks of the HDF5 library. It is a module that is loaded on first use, because
 * the library and those it needs take 25 ms to load, which would be felt in every run and every process.
 * Any thread may make these calls. Objects are named by their paths in the file. */
#ifndef GRAVITY_IO_HDF5_MODULE_H
#define GRAVITY_IO_HDF5_MODULE_H

#include "io/column.h"

/* Negative after a failure. */
typedef int64_t Hdf5Handle;

typedef struct {
    Hdf5Handle handle;
    uint64_t rows, columns;
    bool is_double;
    bool is_plain; /* it can be read without the library, as `column` */
    Column column;
} Hdf5Dataset;

typedef struct {
    Hdf5Handle (*open)(const char *path);
    Hdf5Handle (*create)(const char *path);
    /* For a file or a dataset. */
    bool (*close)(Hdf5Handle handle);

    /* `attribute` may be NULL. */
    bool (*has)(Hdf5Handle file, const char *object, const char *attribute);
    /* Returns how many there are: 0 without the attribute, and -1 if they are too many or no numbers. Text
     * that spells a number counts as one. */
    int (*get_numbers)(Hdf5Handle file, const char *object, const char *attribute, double *values, int most);
    /* Returns NULL, or what is wrong with it. */
    const char *(*open_dataset)(Hdf5Handle file, const char *name, Hdf5Dataset *dataset);
    /* Takes the first `components` of each row. */
    bool (*get_rows)(const Hdf5Dataset *dataset, uint64_t first, size_t count, size_t components, bool whole,
                     Value *values);

    bool (*add_group)(Hdf5Handle file, const char *name);
    /* Sets aside room for it, and says where in `column->offset`. */
    bool (*add_dataset)(Hdf5Handle file, const char *name, uint64_t rows, size_t columns, Column *column);
    /* A count of 0 makes one number that is no array. */
    bool (*put_numbers)(Hdf5Handle file, const char *object, const char *attribute, NumberType type,
                        const double *values, size_t count);
    bool (*put_text)(Hdf5Handle file, const char *object, const char *attribute, const char *text);
} Hdf5;

#endif
