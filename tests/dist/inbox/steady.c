/* Once warm, a ring of chares that join their neighbours' messages takes nothing from malloc. One worker. */
#include <stdatomic.h>
#include <whimbrel.h>
#include <whimbrel/test.h>

enum { LINKS = 64, WARM_UP = 100, STEPS = 2000 };

static atomic_long allocations;

/* Sanitizers have their own allocator. */
#if !defined __SANITIZE_ADDRESS__ && !defined __SANITIZE_THREAD__
void *__libc_malloc(size_t size), *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);

static void *counted(void *block)
{
    atomic_fetch_add_explicit(&allocations, 1, memory_order_relaxed);
    return block;
}

void *malloc(size_t size)
{
    return counted(__libc_malloc(size));
}

void *calloc(size_t count, size_t size)
{
    return counted(__libc_calloc(count, size));
}

void *realloc(void *block, size_t size)
{
    return counted(__libc_realloc(block, size));
}
#endif

typedef struct {
    int64_t first, end;
    WhimCallback done;
} Link;
WHIM_CHARE(Link);

typedef struct {
    int64_t step, side;
} Tug;
WHIM_DECLARE_INBOX(Link, tugs, Tug);

static void tug(Link *self, int64_t step)
{
    for (int side = -1; side <= 1; side += 2)
        whim_send(whim_neighbour(self, side, 0, 0), tugs, &(Tug){step, side}, .data = &step,
                  .size = sizeof step);
    whim_expect(self, tugs, step, 2);
}

WHIM_INBOX(Link, tugs, Tug, .tag = args->step, .key = args->side)
{
    if (tag + 1 < self->end)
        tug(self, tag + 1);
    else
        whim_contribute(self, WHIM_BARRIER, NULL, 0, self->done);
}

WHIM_METHOD(Link, pull, Link)
{
    *self = *args;
    tug(self, self->first);
}

static long allocations_for(WhimCollection chain, int64_t first, int64_t end)
{
    long before = atomic_load_explicit(&allocations, memory_order_relaxed);
    WhimFuture *done = whim_future();
    whim_broadcast(chain, pull, &(Link){first, end, whim_fulfil(done)});
    whim_wait(done);
    return atomic_load_explicit(&allocations, memory_order_relaxed) - before;
}

static int drive(int, char **)
{
    WhimCollection chain = whim_array(Link, LINKS);
    if (allocations_for(chain, 0, WARM_UP) == 0)
        return WHIM_TEST_SKIPPED;
    /* The future and the barrier need a few. */
    long steady = allocations_for(chain, WARM_UP, STEPS);
    WHIM_ASSERTF(steady < LINKS, "%ld allocations", steady);
    return 0;
}

int main(int argc, char **argv)
{
    return whim_run(argc, argv, drive);
}
