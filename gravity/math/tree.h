/* A tree as a source of gravity: what a walk reads, and what travels to other processes. */
#ifndef GRAVITY_MATH_TREE_H
#define GRAVITY_MATH_TREE_H

#include "math/particle.h"

enum {
    ORDER = 6,
    TERMS = (ORDER + 1) * (ORDER + 1),
    DIPOLE_TERMS = 3,
    MOMENT_FLOATS = (TERMS - DIPOLE_TERMS + 15) / 16 * 16, /* whole cache lines, and whole vectors */
    LEAF_CAPACITY = 32,
};

#define NOWHERE UINT32_MAX

typedef struct __attribute__((aligned(16))) {
    double centre[3]; /* of mass */
    float radius;     /* holds every particle */
    float softening;  /* the largest */
    /* The mass, then the weighted multipole powers P_k / radius^k for k = 2 ... ORDER (math/power.h). */
    float power[ORDER];
    uint32_t link; /* a leaf's first body, or the first of two children; NOWHERE if pruned */
    uint32_t count;
} Cell;

/* Multipole terms over radius^order. The dipole vanishes about the centre of mass and is left out. */
typedef struct __attribute__((aligned(16))) {
    float value[MOMENT_FLOATS];
} Moments;

/* One or more trees; the roots are the first cells. */
typedef struct {
    Cell *cells;
    Moments *moments;
    Body *bodies;
    uint32_t root_count;
} Forest;

SHARED bool is_leaf(const Cell *cell)
{
    return cell->count <= LEAF_CAPACITY;
}

/* Where Moments keeps a term other than the dipole's. */
SHARED int moment_slot(int term_index)
{
    return term_index == 0 ? 0 : term_index - DIPOLE_TERMS;
}

#endif
