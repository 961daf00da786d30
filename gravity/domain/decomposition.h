/* Where the curve lies, and which part of it each piece and each process owns. */
#ifndef GRAVITY_DOMAIN_DECOMPOSITION_H
#define GRAVITY_DOMAIN_DECOMPOSITION_H

#include "engine/engine.h"

/* The longest side of the bounds; 0 without particles. */
double bounds_extent(const Tally *bounds);

/* Leaves room for the particles to move before the next decomposition. Similar bounds mostly give the very
 * same cube, so that keys stay nearly in order and few particles change process. */
Cube cube_around(const Tally *bounds);
bool cubes_equal(const Cube *first, const Cube *second);
bool cube_holds(const Cube *cube, const Tally *bounds);

/* Cuts the curve into ranges of about equal work; some may be empty. The samples may be in any order. */
void split_curve(const WorkSample *samples, size_t sample_count, KeyRange *ranges, size_t range_count);

/* Joins the ranges of each process's pieces. `piece_ranks` ascends; a process without pieces gets no keys. */
void join_by_rank(const KeyRange *piece_ranges, const int *piece_ranks, size_t piece_count,
                  KeyRange *rank_ranges, int rank_count);

#endif
