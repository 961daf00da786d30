/* A tree as a source of gravity: what a walk reads, and what travels to other processes. */
#ifndef GRAVITY_MATH_TREE_H
#define GRAVITY_MATH_TREE_H

#include "math/particle.h"

enum { LEAF_CAPACITY = 32, POWERS = 6 };

#define NOWHERE UINT32_MAX

typedef struct __attribute__((aligned(16))) {
    double centre[3]; /* of mass */
    float radius;     /* holds every particle */
    float softening;  /* the largest */
    /* The mass, then weighted multipole powers P_k / radius^k: k = 2, 4 ... ORDER (math/power.h). */
    float power[POWERS];
    uint32_t link; /* a leaf's first body, or the first of two children; NOWHERE if pruned */
    uint32_t count;
} Cell;

/* One or more trees; the roots are the first cells. */
typedef struct {
    Cell *cells;
    void *moments; /* of the grade in use */
    Body *bodies;
    uint32_t root_count;
} Forest;

/* The weight of a power. The error bound takes every target at the edge of its cell, which flatters the
 * orders that depend least on that: their error reaches all targets in full. */
SHARED float emphasis(int order)
{
    return (float)(order * order) / 4;
}

SHARED bool is_leaf(const Cell *cell)
{
    return cell->count <= LEAF_CAPACITY;
}

SHARED Moments *moments_in(const Forest *forest, uint32_t cell)
{
    return (Moments *)forest->moments + cell;
}

#endif
