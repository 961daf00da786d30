#include "base/layout.h"

#include <whimbrel/job.h>

Layout layout = LAYOUT_OUTSIDE_JOB;

int whim_rank(void)
{
    return layout.rank;
}

int whim_rank_count(void)
{
    return layout.rank_count;
}

int whim_worker_count(void)
{
    return layout.worker_count;
}
