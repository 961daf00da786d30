/* How cells lie in memory, and the work on them besides sweeps, for one cell or value at a time. */
#ifndef CLOUDWIND_FIELDS_H
#define CLOUDWIND_FIELDS_H

#include "euler.h"

#include <stdint.h>
#include <string.h>

/* A buffer holds one field after another, each with x varying fastest. Scalars follow the gas's fields. */
enum { MASS, MOMENTUM, MOMENTUM_Y, MOMENTUM_Z, ENERGY, FIRST_SCALAR };
enum { HALO = 2 }; /* the layers of cells that a sweep needs beyond each face */

typedef struct {
    int64_t first[3], extent[3];
} Region;

/* Initial conditions. */

/* Dense gas within `radius` of a point or, in the shock tube, of a plane. Lengths are in cells. */
typedef struct {
    Rules rules;
    Gas inside, outside;
    double centre[3], weight[3], radius;
    size_t fields;
} Problem;

typedef struct {
    Problem problem;
    Region region;
    double *to;
    size_t cells;
} Fill;

/* Scalar k starts as (distance / radius)^k in the dense gas, and as 0 elsewhere. */
PORTABLE void fill_cell(const Fill *fill, size_t cell)
{
    const Problem *problem = &fill->problem;
    double squared = 0;
    size_t rest = cell;
    for (int axis = 0; axis < 3; rest /= fill->region.extent[axis++]) {
        int64_t index = fill->region.first[axis] + (int64_t)(rest % fill->region.extent[axis]);
        double offset = (double)index + 0.5 - problem->centre[axis];
        squared += problem->weight[axis] * offset * offset;
    }
    double depth = sqrt(squared) / problem->radius;
    Amounts held = amounts_of(either(depth < 1, problem->inside, problem->outside), problem->rules);
    const double values[FIRST_SCALAR] = {held.mass, held.p, held.q, held.r, held.energy};
    for (size_t field = 0; field < FIRST_SCALAR; field++)
        fill->to[field * fill->cells + cell] = values[field];
    double scalar = depth < 1 ? held.mass : 0;
    for (size_t field = FIRST_SCALAR; field < problem->fields; field++, scalar *= depth)
        fill->to[field * fill->cells + cell] = scalar;
}

/* Faces. */

/* Seen along an axis, a field is an array [lines][length][width], and a face is [lines][HALO][width]. */
typedef struct {
    size_t lines, length, width;
} View;

/* Copies layers `first` and `first + stride` of all fields. */
typedef struct {
    View view;
    size_t first, stride, values;
    const double *from;
    double *to;
} Cut;

PORTABLE void cut_value(const Cut *cut, size_t value)
{
    size_t width = cut->view.width, row = value / width;
    size_t layer = cut->first + row % HALO * cut->stride;
    cut->to[value] = cut->from[(row / HALO * cut->view.length + layer) * width + value % width];
}

/* The digest: a sum that changes with any bit of the state, but not with how it is cut into blocks. */

typedef struct {
    Region region;
    size_t rows; /* along x, of all fields */
    const double *from;
    uint64_t *sum;
} Digest;

PORTABLE uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

PORTABLE uint64_t mixed(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

PORTABLE uint64_t digest_row(const Digest *digest, size_t row, size_t first, size_t stride)
{
    const Region *region = &digest->region;
    size_t plane = row / region->extent[1];
    uint64_t place = mixed(1, plane / region->extent[2]), sum = 0;
    place = mixed(place, region->first[2] + plane % region->extent[2]);
    place = mixed(place, region->first[1] + row % region->extent[1]);
    for (size_t x = first; x < (size_t)region->extent[0]; x += stride)
        sum += mixed(mixed(place, region->first[0] + x), bits_of(digest->from[row * region->extent[0] + x]));
    return sum;
}

#endif
