/* The far lattice of a periodic box (math/lattice.h), between the back ends' two passes over the particles.
 */
#ifndef GRAVITY_KERNEL_LATTICE_H
#define GRAVITY_KERNEL_LATTICE_H

#include "kernel/request.h"
#include "math/ewald.h"

/* The series reaches this far from the centre, in periods. */
#define LATTICE_HALF_WIDTH (0.5 + PERIODIC_SLACK)

enum { ROWS_PER_FOLD = 40 };

SHARED double lattice_scale(const Scene *scene)
{
    return 1 / (LATTICE_HALF_WIDTH * scene->period);
}

/* Adds a group of rows into its first. */
SHARED void fold_rows(const Scene *scene, uint32_t index)
{
    const Lattice *lattice = &scene->lattice;
    uint32_t first = index / lattice->terms * ROWS_PER_FOLD * lattice->stride;
    uint32_t end = LESSER(first + ROWS_PER_FOLD * lattice->stride, lattice->row_count);
    double *column = lattice->rows + index % lattice->terms, sum = 0;
    for (size_t row = first; row < end; row += lattice->stride)
        sum += column[row * lattice->terms];
    column[(size_t)first * lattice->terms] = sum;
}

/* The first row holds the moments of the whole box. */
SHARED void couple_term(const Scene *scene, uint32_t term)
{
    const Lattice *lattice = &scene->lattice;
    double sum = 0;
    for (int slot = 0; slot < COUPLINGS_PER_TERM(lattice->degree); slot++) {
        Coupling coupling = lattice->couplings[slot * lattice->terms + term];
        sum += coupling.weight * lattice->rows[coupling.moment];
    }
    if (scene->grade == GRADE_PRECISE)
        ((double *)lattice->series)[term] = sum / scene->period;
    else
        ((float *)lattice->series)[term] = (float)(sum / scene->period);
}

SHARED bool wants_lattice(const Scene *scene, uint32_t index)
{
    return is_active_now(scene, index) && is_requested(scene, index, index);
}

#endif
