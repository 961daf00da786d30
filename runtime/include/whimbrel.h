/* Whimbrel: a message-driven task runtime. */
#ifndef WHIMBREL_H
#define WHIMBREL_H

#include <whimbrel/balance.h>
#include <whimbrel/batch.h>
#include <whimbrel/callback.h>
#include <whimbrel/chare.h>
#include <whimbrel/checkpoint.h>
#include <whimbrel/event.h>
#include <whimbrel/gpu.h>
#include <whimbrel/grid.h>
#include <whimbrel/inbox.h>
#include <whimbrel/job.h>
#include <whimbrel/kernel.h>
#include <whimbrel/message.h>
#include <whimbrel/migration.h>
#include <whimbrel/pack.h>
#include <whimbrel/payload.h>
#include <whimbrel/reduction.h>
#include <whimbrel/section.h>
#include <whimbrel/spawn.h>

#endif
