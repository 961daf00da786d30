#ifndef TESTS_DIST_MIGRATION_IN_CHAOS_H
#define TESTS_DIST_MIGRATION_IN_CHAOS_H

#include <stdlib.h>

/* Then an element need not be on the worker where it was put. */
static inline bool in_chaos(void)
{
    const char *seed = getenv("WHIM_CHAOS");
    return seed && *seed;
}

#endif
