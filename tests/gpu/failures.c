/* Each of these must end the job. The scripts check the messages. */
#include "kernels.h"
#include "scenario.h"

#include <unistd.h>

typedef struct {
    WhimStream *stream;
} Culprit;
WHIM_CHARE(Culprit);

WHIM_METHOD(Culprit, culprit_fault, WhimReply)
{
    launch_wild_write(self->stream);
    whim_stream_notify(self->stream, (WhimCallback){});
}

/* The first kernel has completed by the time of the fault, so the message must not name it. */
WHIM_METHOD(Culprit, culprit_start, WhimNothing)
{
    self->stream = new_stream();
    launch_dawdle(self->stream);
    whim_stream_notify(self->stream, whim_callback(whim_self(self), culprit_fault, 0));
}

SCENARIO(fault_in_the_last_rank)
{
    whim_send(whim_chare(Culprit, whim_rank_count() - 1), culprit_start, WHIM_NOTHING);
    whim_wait(whim_future());
}

SCENARIO(fault_that_nobody_waits_for)
{
    launch_wild_write(new_stream());
}

/* The only worker never returns to its scheduler, and has asked for no notification. */
SCENARIO(fault_during_a_long_method)
{
    launch_wild_write(new_stream());
    sleep(60);
    whim_abort("the fault went unnoticed");
}

SCENARIO(refused_launch)
{
    launch_oversized(new_stream());
}

SCENARIO(exhausted_memory)
{
    WhimStream *stream = new_stream();
    whim_device_alloc(stream, 4096);
    whim_device_alloc(stream, (size_t)1 << 44);
}

SCENARIO(overflowed_size)
{
    whim_pinned_alloc(new_stream(), SIZE_MAX);
}

SCENARIO(double_free)
{
    WhimStream *stream = new_stream();
    void *block = whim_device_alloc(stream, 1);
    whim_device_free(stream, block);
    whim_device_free(stream, block);
}

SCENARIO(free_to_the_wrong_pool)
{
    WhimStream *stream = new_stream();
    whim_pinned_free(stream, whim_device_alloc(stream, 1));
}
