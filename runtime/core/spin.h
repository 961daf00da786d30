#ifndef WHIM_CORE_SPIN_H
#define WHIM_CORE_SPIN_H

#include "core/layout.h"

#include <sched.h>

static inline void spin_hint(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* One turn of a busy wait. On a crowded host the thread that is waited for may need this core. */
static inline void spin_once(void)
{
    if (layout.crowded)
        sched_yield();
    else
        spin_hint();
}

#endif
