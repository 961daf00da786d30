/* Ending the job when the device fails. A fault poisons the whole context and surfaces in whichever call
 * comes next, so the message names the unfinished operations of every stream. */
#ifndef WHIMBREL_GPU_FAULT_H
#define WHIMBREL_GPU_FAULT_H

#include <whimbrel/gpu.h>

/* The format says what we were doing: "creating a stream". */
[[noreturn, gnu::format(printf, 3, 4)]] void device_fail(WhimDevice *device, int status, const char *format,
                                                         ...);

static inline void device_check(WhimDevice *device, int status, const char *activity)
{
    if (status != 0)
        device_fail(device, status, "%s", activity);
}

#endif
