/* The source of every kernel in the table. */
#ifndef GRAVITY_KERNEL_ALL_H
#define GRAVITY_KERNEL_ALL_H

#include "kernel/build.h"
#include "kernel/encounter.h"
#include "kernel/integrate.h"
#include "kernel/order.h"
#include "kernel/prune.h"
#include "kernel/table.h"
#include "kernel/transit.h"

#endif
