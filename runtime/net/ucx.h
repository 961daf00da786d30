#ifndef WHIM_NET_UCX_H
#define WHIM_NET_UCX_H

#include <ucp/api/ucp.h>
#include <unistd.h>
#include <whimbrel/job.h>

static inline void ucx_require(ucs_status_t status, const char *action)
{
    if (status != UCS_OK)
        whim_abort("UCX cannot %s: %s", action, ucs_status_string(status));
}

/* A transfer usually fails because the other rank has died. The launcher blames the first rank that it sees
 * fail, so this gives it time to see that one and to end this one. */
static inline void ucx_yield_blame(ucs_status_t status)
{
    enum { SECONDS = 2 };
    if (status != UCS_OK)
        sleep(SECONDS);
}

static inline void ucx_require_transfer(ucs_status_t status, const char *action)
{
    ucx_yield_blame(status);
    ucx_require(status, action);
}

/* Whether the request that an operation returned is still under way, so that its callback will come. */
static inline bool ucx_under_way(ucs_status_ptr_t request, const char *action)
{
    if (UCS_PTR_IS_ERR(request))
        ucx_require_transfer(UCS_PTR_STATUS(request), action);
    return request != NULL;
}

#endif
