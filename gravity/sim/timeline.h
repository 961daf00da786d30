/* When each big step ends, in the input's units. Steps are equal in time, never in a. */
#ifndef GRAVITY_SIM_TIMELINE_H
#define GRAVITY_SIM_TIMELINE_H

#include "math/cosmology.h"
#include "sim/params.h"

#include <stdint.h>

typedef struct {
    Cosmology cosmology;
    uint64_t input_step;
    /* This job goes from first_step to last_step. One that only computes forces has both at 0. */
    uint64_t first_step, last_step;
    Epoch first_epoch;
    /* Times count from the input, or from where a restart last changed the length of a step. */
    uint64_t origin_step;
    double origin_time, big_step;
    double final_expansion; /* that dRedTo stands for, if it set the steps; otherwise 0 */
} Timeline;

/* `header_time` is the input's: in a comoving run, its expansion factor. */
bool timeline_start(Timeline *timeline, const Params *params, double header_time, Failure *failure);

/* Goes on from a checkpoint's timeline, step and epoch. `before` is the parameters that it held. */
bool timeline_resume(Timeline *timeline, const Params *params, const Params *before, uint64_t step,
                     Epoch epoch, Failure *failure);

double timeline_time(const Timeline *timeline, uint64_t step);
/* The first step that ends at or past the time, rounding aside. It may be far outside the run. */
double timeline_step_reaching(const Timeline *timeline, double time);

#endif
