/* With TEST_DIRECT set, UCX seems to reach device memory. It does reach the test device's. */
#include <stdlib.h>
#include <ucp/api/ucp.h>

ucs_status_t ucp_context_query(ucp_context_h, ucp_context_attr_t *attributes)
{
    attributes->memory_types = UCS_BIT(getenv("TEST_DIRECT") ? UCS_MEMORY_TYPE_CUDA : UCS_MEMORY_TYPE_HOST);
    return UCS_OK;
}
