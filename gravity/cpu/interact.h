/* The parts of a Physics. */
#ifndef GRAVITY_CPU_INTERACT_H
#define GRAVITY_CPU_INTERACT_H

#include "cpu/cpu.h"

enum { TARGET_ROOM = (LEAF_CAPACITY + 15) / 16 * 16 }; /* whole vectors */
enum { PULL_PARTS = 4 };                               /* acceleration, then depth */

/* The particles of a leaf that want forces, and their sums so far. */
typedef struct {
    const Cell *leaf;
    uint32_t count, index[LEAF_CAPACITY];
    Scalar offset[3][TARGET_ROOM]; /* from the leaf's centre */
    Scalar sum[PULL_PARTS][TARGET_ROOM];
} Targets;

void FOR_VARIANT(cpu_summarise)(Backend *backend, const Scene *scene);
void FOR_VARIANT(cpu_expand)(const Scene *scene, const Cell *cell, const List *sources, void *local);
void FOR_VARIANT(cpu_pass_down)(const Scene *scene, const Cell *cell, const void *local, void *first,
                                void *second);
/* Works in units of the leaf's radius so far. Returns the greatest squared distance from its centre, or 1. */
Scalar FOR_VARIANT(cpu_add_particles)(Scalar multipole[TERMS], const Body *bodies, const Cell *leaf);
/* Sets the sums from the leaf's local expansion and the sources' multipoles. */
void FOR_VARIANT(cpu_pull_far)(const Scene *scene, Targets *targets, const Local *local, const List *sources);
/* Adds the particles of the source leaves, and returns their number. */
uint64_t FOR_VECTORS(cpu_pull_near)(const Scene *scene, Targets *targets, const List *sources);
void FOR_VECTORS(cpu_sum_lattice)(const Scene *scene);
void FOR_VECTORS(cpu_pull_lattice)(const Scene *scene);

#endif
