/* Stands in for the CUDA back end in a build without it. */
#include "kernel/backend.h"

Backend *cuda_backend_create(const char **why_not)
{
    *why_not = "this whimgrav was built without CUDA";
    return NULL;
}
