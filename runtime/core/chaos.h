/* Chaos mode: every message waits a random time at its worker before it may run, and elements that can
 * move are sent to random workers. */
#ifndef WHIM_CORE_CHAOS_H
#define WHIM_CORE_CHAOS_H

#include "base/clock.h"
#include "base/layout.h"
#include "base/queue.h"

typedef struct {
    bool enabled;
    uint64_t stream; /* the state of the random numbers */
    Heap delayed;    /* by the time that each is due */
} Chaos;

void chaos_enable(Chaos *chaos, uint64_t seed, int worker_number);
void chaos_delay(Chaos *chaos, Message *message, Nanoseconds now);
void chaos_release(Chaos *chaos, RunQueue *ready, Nanoseconds now);
/* How long until the next message is due; FOREVER if there is none. */
Nanoseconds chaos_patience(const Chaos *chaos, Nanoseconds now);
/* Asked after each method of a movable element. Sets *to if the element should move. */
bool chaos_wants_move(Chaos *chaos, Place *to);

#endif
