/* Where the curve lies, and which part of it each piece and each process owns. */
#ifndef GRAVITY_DOMAIN_DECOMPOSITION_H
#define GRAVITY_DOMAIN_DECOMPOSITION_H

#include "engine/engine.h"

/* The longest side of the bounds; 0 without particles. */
double bounds_extent(const Tally *bounds);

/* Leaves room for the particles to move before the next decomposition. Similar bounds mostly give the very
 * same cube, so that keys stay nearly in order and few particles change process. */
Cube cube_around(const Tally *bounds);
Cube cube_of_box(double period);
bool cube_holds(const Cube *cube, const Tally *bounds);

/* Puts the samples in key order. Those without a cost get the mean of the others. */
void prepare_samples(WorkSample *samples, size_t count);

/* The rest takes prepared samples. */
typedef enum { BY_EVALUATIONS, BY_WORK } Measure;
/* Cuts the curve into ranges that measure about the same; some may be empty. */
void split_curve(const WorkSample *samples, size_t sample_count, Measure measure, KeyRange *ranges,
                 size_t range_count);
/* The work of a big step in each of the ranges, which cover the curve. */
void weigh_ranges(const WorkSample *samples, size_t sample_count, const KeyRange *ranges, size_t range_count,
                  double *loads);

/* Changes ascending `piece_ranks` as little as it can so that no rank lacks a piece. There must be enough. */
void leave_no_rank_empty(int *piece_ranks, size_t piece_count, int rank_count);
/* Gives equal work to the ranks whose shares have pieces, and no keys to the others. */
void share_curve(const WorkSample *samples, size_t sample_count, Share *shares, size_t rank_count);
/* Whole pieces even out the work only roughly, so those at the borders give or take the difference. Then each
 * process's first and last piece reach to the ends of the curve, for particles that drift out of its share.
 */
void fit_to_shares(KeyRange *piece_ranges, const Share *shares, size_t rank_count);

#endif
