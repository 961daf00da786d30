/* Tipsy snapshots: a header, then all gas records, all dark ones and all stars. A particle's id is its place
 * in the file. */
#ifndef GRAVITY_IO_TIPSY_H
#define GRAVITY_IO_TIPSY_H

#include "io/file.h"

typedef enum { FAMILY_GAS, FAMILY_DARK, FAMILY_STAR, FAMILY_COUNT } Family;

/* Double velocities without double positions would give a file the size of TIPSY_DOUBLE_POSITIONS. */
typedef enum { TIPSY_SINGLE, TIPSY_DOUBLE_POSITIONS, TIPSY_DOUBLE } TipsyPrecision;

typedef struct {
    double time;
    uint64_t counts[FAMILY_COUNT];
    TipsyPrecision precision;
    bool big_endian; /* of an input; outputs always are */
} TipsyHeader;

/* The fields that gravity leaves as they are. */
typedef struct {
    float mass, softening;
    float others[3]; /* gas: density, temperature, metals; stars: metals, formation time */
} TipsyTraits;

typedef struct {
    double position[3], velocity[3];
    float potential;
    TipsyTraits traits;
} TipsyRecord;

uint64_t tipsy_count(const TipsyHeader *header);
const char *tipsy_precision_name(TipsyPrecision precision);

/* Infers byte order and precision, and checks the counts against the size of the file. */
bool tipsy_read_header(const char *path, TipsyHeader *header, Failure *failure);
/* Refuses values that are not finite, apart from the unused potential, and negative mass or softening. */
bool tipsy_read(const File *file, const TipsyHeader *header, uint64_t first, size_t count,
                TipsyRecord *records, Failure *failure);

bool tipsy_begin(Draft *draft, const char *path, const TipsyHeader *header, Failure *failure);
/* Refuses values that overflow the file's precision. */
bool tipsy_write(const File *file, const TipsyHeader *header, uint64_t first, size_t count,
                 const TipsyRecord *records, Failure *failure);

#endif
