#include "object/steward.h"

#include "collective/reduction.h"

WHIM_CHARE(WhimSteward);

enum { TICKET_SERIAL_BITS = 63 - JOB_WORKER_BITS };

/* No round of the program's has the top bit set. */
Inquiry inquiry_open(WhimCallback done)
{
    static thread_local uint64_t opened;
    uint64_t asker = (uint64_t)place_number(worker_place(this_worker));
    return (Inquiry){UINT64_C(1) << 63 | asker << TICKET_SERIAL_BITS | opened++, done};
}

void inquiry_answer(const void *self, const Inquiry *inquiry, const void *bytes, size_t size)
{
    reduction_join(this_worker, self, &(RoundName){inquiry->ticket, inquiry->done}, WHIM_GATHER, bytes, size);
}
