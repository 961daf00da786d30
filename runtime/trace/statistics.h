/* The tables that WHIM_STATS prints. */
#ifndef WHIM_TRACE_STATISTICS_H
#define WHIM_TRACE_STATISTICS_H

#include "base/layout.h"
#include "trace/profile.h"

typedef struct Statistics Statistics;

/* The job's time runs from this call to the first statistics_add. */
Statistics *statistics_open(void);
void statistics_add(Statistics *statistics, Place from, const Measurements *measurements);
void statistics_print_and_close(Statistics *statistics);

#endif
