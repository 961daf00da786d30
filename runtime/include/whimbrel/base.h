/* What every public header needs.
 *
 * Errors: misuse of the API and exhausted memory end the job with a message that names the rank and the
 * cause. Only calls whose failure a program can act on return one. */
#ifndef WHIMBREL_BASE_H
#define WHIMBREL_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define WHIM_API extern "C" __attribute__((visibility("default")))
#else
#define WHIM_API extern __attribute__((visibility("default")))
#endif

#endif
