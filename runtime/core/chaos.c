#include "core/chaos.h"

#include "base/hash.h"

void chaos_enable(Chaos *chaos, uint64_t seed, int worker_number)
{
    chaos->enabled = true;
    chaos->stream = hash_mix(hash_mix(seed) + (uint64_t)worker_number);
}

static uint64_t draw(Chaos *chaos, uint64_t limit)
{
    return hash_mix(chaos->stream++) % limit;
}

/* Most delays only shuffle neighbours. The rare long ones let whole exchanges overtake a message. */
void chaos_delay(Chaos *chaos, Message *message, Nanoseconds now)
{
    uint64_t luck = draw(chaos, 64);
    Nanoseconds longest = luck == 0 ? 3 * MILLISECOND : luck < 12 ? 300 * MICROSECOND : 30 * MICROSECOND;
    heap_push(&chaos->delayed, now + (Nanoseconds)draw(chaos, (uint64_t)longest), message);
}

Nanoseconds chaos_patience(const Chaos *chaos, Nanoseconds now)
{
    return chaos->delayed.count ? chaos->delayed.items[0].key - now : FOREVER;
}

void chaos_release(Chaos *chaos, RunQueue *ready, Nanoseconds now)
{
    while (chaos_patience(chaos, now) <= 0)
        run_queue_push(ready, heap_pop(&chaos->delayed));
}

bool chaos_wants_move(Chaos *chaos, Place *to)
{
    enum { METHODS_PER_MOVE = 4 };
    if (!chaos->enabled || draw(chaos, METHODS_PER_MOVE) != 0)
        return false;
    *to = place_numbered((int)draw(chaos, (uint64_t)job_worker_count()));
    return true;
}
