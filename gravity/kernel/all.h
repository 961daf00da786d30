/* The source of every kernel in the table, but for those in sph/. */
#ifndef GRAVITY_KERNEL_ALL_H
#define GRAVITY_KERNEL_ALL_H

#include "kernel/boxes.h"
#include "kernel/build.h"
#include "kernel/density.h"
#include "kernel/encounter.h"
#include "kernel/integrate.h"
#include "kernel/lattice.h"
#include "kernel/nearest.h"
#include "kernel/order.h"
#include "kernel/prune.h"
#include "kernel/stretch.h"
#include "kernel/table.h"
#include "kernel/transit.h"

/* Brings a shared GPU to this process (engine/turns.c). */
SHARED void do_nothing([[maybe_unused]] const Scene *scene, [[maybe_unused]] uint32_t index)
{
}

#endif
