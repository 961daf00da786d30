/* The .red file: redshifts, expansion factors, times or steps at which to write snapshots. */
#ifndef GRAVITY_SIM_OUTPUT_TIMES_H
#define GRAVITY_SIM_OUTPUT_TIMES_H

#include "sim/timeline.h"

/* Ascending. */
typedef struct {
    uint64_t *steps;
    size_t count;
} ListedSteps;

/* A missing file lists nothing. The caller frees the steps, also after a failure. */
bool output_times_read(ListedSteps *listed, const char *path, const Timeline *timeline, Failure *failure);
/* Like text_file_parse. */
bool output_times_parse(ListedSteps *listed, const char *path, char *text, size_t size,
                        const Timeline *timeline, Failure *failure);

bool is_listed(const ListedSteps *listed, uint64_t step);

#endif
