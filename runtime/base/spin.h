/* Busy waiting. The thread that is waited for may need this very core, so a wait soon starts to yield it,
 * and does so from the start on a crowded host. */
#ifndef WHIM_BASE_SPIN_H
#define WHIM_BASE_SPIN_H

#include "base/layout.h"

#include <sched.h>
#include <stddef.h>

enum { SPINS_PER_YIELD = 128 };

static inline void spin_hint(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* `turn` counts the turns of this wait, from 1. */
static inline void spin_once(size_t turn)
{
    if (layout.crowded || turn % SPINS_PER_YIELD == 0)
        sched_yield();
    else
        spin_hint();
}

#endif
