/* Keeps worker threads to the CPUs that WHIM_PIN asks for. */
#ifndef WHIM_NET_PINNING_H
#define WHIM_NET_PINNING_H

#include "base/options.h"

#include <hwloc.h>

struct Machine;

/* Both run on the thread of whim_run while no other worker does. Closing gives it its mask back. */
void pinning_open(const Options *options, const struct Machine *machine);
void pinning_close(void);

/* A new bitmap of the CPUs where the workers of the machine's rank at that position run. One thread at a
 * time. */
hwloc_bitmap_t pinning_cpus_of(const Options *options, const struct Machine *machine, int position);

/* The calling thread becomes that worker. */
void pinning_enter(int worker);
/* In between, the calling thread has the whole process's mask, and passes that to threads that it starts. */
void pinning_suspend(void);
void pinning_resume(void);

#endif
