/* Evaluating the lists that the walk makes. */
#ifndef GRAVITY_CPU_INTERACT_H
#define GRAVITY_CPU_INTERACT_H

#include "cpu/cpu.h"

/* Cells of the scene's sources. */
typedef struct {
    uint32_t *items;
    size_t count, capacity;
} List;

typedef struct {
    float terms[TERMS];
} Local;

/* The particles of a leaf that want forces, and their sums so far. */
typedef struct {
    const Cell *leaf;
    uint32_t count, index[LEAF_CAPACITY];
    float offset[3][LEAF_CAPACITY]; /* from the leaf's centre */
    float sum[LEAF_CAPACITY][4];    /* acceleration, then depth */
} Targets;

/* The parent's local expansion, if there is a parent, plus the sources'. */
void FOR_WIDTH(cpu_expand)(const Scene *scene, uint32_t cell, const Local *parent, const List *sources,
                           Local *local);
/* Sets the sums from the leaf's local expansion and the sources' multipoles. */
void FOR_WIDTH(cpu_pull_far)(const Scene *scene, Targets *targets, const Local *local, const List *sources);
/* Adds the particles of the source leaves, and returns their number. */
uint64_t FOR_WIDTH(cpu_pull_near)(const Scene *scene, Targets *targets, const List *sources);

#endif
