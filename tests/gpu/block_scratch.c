/* Every worker launches one kernel at once, with scratch of sizes that fit in shared memory and that do not.
 */
#include "kernels.h"
#include "scenario.h"

#include <stdlib.h>

enum { BLOCKS = 3, LAUNCHES = 5 };
/* Of 8 bytes each. The second and third need more than CUDA allows unasked; the last two fit no card. */
static const size_t lengths[LAUNCHES] = {100, 7000, 6500, 33001, 40000};

typedef struct {
    WhimStream *stream;
    int64_t *rows[LAUNCHES];
    WhimCallback done;
} Reverser;
WHIM_CHARE(Reverser);

static int64_t value_at(const Reverser *reverser, size_t place)
{
    return whim_index(reverser) << 32 | (int64_t)place;
}

WHIM_METHOD(Reverser, reverser_check, WhimReply)
{
    for (int launch = 0; launch < LAUNCHES; launch++) {
        size_t length = lengths[launch];
        for (size_t place = 0; place < BLOCKS * length; place++)
            EXPECT(self->rows[launch][place] == value_at(self, place + length - 1 - 2 * (place % length)));
        whim_pinned_free(self->stream, self->rows[launch]);
    }
    whim_stream_destroy(self->stream);
    whim_contribute(self, WHIM_BARRIER, nullptr, 0, self->done);
}

static void check_attributes(WhimStream *stream, size_t length)
{
    WhimKernelAttributes attributes = attributes_of_reverse(stream, length);
    EXPECT(attributes.scratch_is_shared == (length < 10000 && !getenv("WHIM_GPU_SHARED_MEMORY")));
    EXPECT(attributes.resident_blocks > 0 && attributes.registers > 0);
}

/* The rows lie in the stream's own scratch, which that of the blocks must leave alone. */
WHIM_METHOD(Reverser, reverser_start, WhimCallback)
{
    *self = (Reverser){.stream = new_stream(), .done = *args};
    for (int turn = 0; turn < LAUNCHES; turn++) {
        int launch = (int)((whim_index(self) + turn) % LAUNCHES);
        size_t length = lengths[launch], size = BLOCKS * length * sizeof(int64_t);
        int64_t *rows = self->rows[launch] = whim_pinned_alloc(self->stream, size);
        int64_t *on_device = whim_stream_scratch(self->stream, size);
        for (size_t place = 0; place < BLOCKS * length; place++)
            rows[place] = value_at(self, place);
        whim_stream_copy(self->stream, on_device, rows, size);
        launch_reverse(self->stream, on_device, BLOCKS, length);
        whim_stream_copy(self->stream, rows, on_device, size);
        check_attributes(self->stream, length);
    }
    whim_stream_notify(self->stream, whim_callback(whim_self(self), reverser_check, 0));
}

SCENARIO(block_scratch_gives_the_same_wherever_it_is)
{
    WhimFuture *checked = whim_future();
    WhimCallback done = whim_fulfil(checked);
    whim_broadcast(whim_group(Reverser), reverser_start, &done);
    whim_wait(checked);
}
