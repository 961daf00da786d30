/* whimrun cannot go on without memory or an event, so it ends on the spot. */
#ifndef WHIM_LAUNCHER_REQUIRE_H
#define WHIM_LAUNCHER_REQUIRE_H

#include <err.h>
#include <stdlib.h>

static inline void *require(void *allocated)
{
    if (!allocated)
        errx(EXIT_FAILURE, "out of memory or file descriptors");
    return allocated;
}

/* For libevent's calls that return 0 on success. */
static inline void require_success(int result)
{
    if (result != 0)
        require(NULL);
}

#endif
