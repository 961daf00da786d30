#ifndef WHIM_BASE_DESCRIPTORS_H
#define WHIM_BASE_DESCRIPTORS_H

#include <sys/resource.h>

/* whimrun needs three for each rank, a worker several, and TCP one for each pair of workers. If this fails, a
 * later error names the limit. */
static inline void descriptors_raise_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

#endif
