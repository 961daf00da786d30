/* Every step has a broadcast, an exchange with neighbours and two reductions, while half the elements move.
 * Several steps are in flight at once. A ledger in each element shows that every call ran exactly once. */
#include <stdlib.h>
#include <string.h>
#include <whimbrel.h>
#include <whimbrel/test.h>

enum { STEPS = 12, STEPS_IN_FLIGHT = 4, LARGEST_RING = 23, LARGEST_NOTE = 6000 };
typedef enum { FROM_LEFT, FROM_RIGHT, FROM_SELF, FROM_DRIVER, BROADCAST, SOURCES } Source;

typedef struct {
    WhimCallback sum, rounded_sum;
} Results;

typedef struct {
    bool ran[SOURCES];
    int64_t total;
    Results results;
} Entry;

typedef struct {
    Entry *ledger; /* one for each step, from the first call on */
    size_t entries;
    int steps_done;
} Cell;

static void cell_pack(WhimPacker *packer, void *object)
{
    Cell *cell = object;
    whim_pack(packer, cell->steps_done);
    whim_pack(packer, cell->entries);
    whim_pack_array(packer, cell->ledger, cell->entries);
}

static void cell_destroy(void *object)
{
    free(((Cell *)object)->ledger);
}

WHIM_CHARE(Cell, .pack = cell_pack, .destroy = cell_destroy);

/* The same in every process, and different for each chaos seed. */
static int pick(int64_t index, int step, int choices)
{
    const char *seed = getenv("WHIM_CHAOS");
    uint64_t bits = (seed ? strtoull(seed, NULL, 10) : 0) * 1000003 + (uint64_t)(index * STEPS + step);
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 29) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    return (int)((bits >> 32) % (uint64_t)choices);
}

/* Sums of these round differently under another bracketing. */
static double awkward_value(int64_t index, int step)
{
    return (index % 3 ? 1e9 : -1.0) / (double)(3 + index + step);
}

static bool is_complete(const Entry *entry)
{
    return !memchr(entry->ran, false, sizeof entry->ran);
}

static Entry *record(Cell *self, int step, Source source)
{
    if (!self->ledger) {
        self->entries = STEPS;
        self->ledger = calloc(STEPS, sizeof *self->ledger);
        WHIM_ASSERT(self->ledger);
    }
    Entry *entry = &self->ledger[step];
    WHIM_ASSERTF(!entry->ran[source], "step %d, source %d", step, (int)source);
    entry->ran[source] = true;
    return entry;
}

static void finish_steps(Cell *self)
{
    for (; self->steps_done < STEPS && is_complete(&self->ledger[self->steps_done]); self->steps_done++) {
        const Entry *entry = &self->ledger[self->steps_done];
        double value = awkward_value(whim_index(self), self->steps_done);
        whim_contribute(self, WHIM_SUM_INT64, &entry->total, 1, entry->results.sum);
        whim_contribute(self, WHIM_SUM_DOUBLE, &value, 1, entry->results.rounded_sum);
    }
}

typedef struct {
    int step;
    Source source;
    int64_t value;
} Note;

WHIM_METHOD(Cell, cell_note, Note)
{
    const unsigned char *bytes = whim_data(args);
    for (size_t i = 0; i < whim_data_size(args); i++)
        WHIM_ASSERT(bytes[i] == (unsigned char)args->value);
    record(self, args->step, args->source)->total += args->value;
    finish_steps(self);
}

/* The sizes cover the ring's slots, the network's batches and messages that travel alone. */
static void send_note(WhimChare to, Note note)
{
    static const size_t sizes[] = {0, 100, 1000, LARGEST_NOTE};
    unsigned char bytes[LARGEST_NOTE];
    memset(bytes, (unsigned char)note.value, sizeof bytes);
    whim_send(to, cell_note, &note, .data = bytes, .size = sizes[(note.step + note.source) % 4],
              .priority = pick(to.index, note.step, 3) - 1);
}

static void move_somewhere(WhimChare chare, int step)
{
    int place = pick(chare.index + LARGEST_RING, step, whim_rank_count() * whim_worker_count());
    whim_migrate(chare, place / whim_worker_count(), place % whim_worker_count(), (WhimCallback){});
}

typedef struct {
    int step;
    Results results;
} Step;

WHIM_METHOD(Cell, cell_step, Step)
{
    WhimCollection ring = whim_self(self).collection;
    int64_t index = whim_index(self), value = (index + 1) * (args->step + 1);
    record(self, args->step, BROADCAST)->results = args->results;
    send_note(whim_at(ring, (index + 1) % ring.size), (Note){args->step, FROM_LEFT, value});
    send_note(whim_at(ring, (index + ring.size - 1) % ring.size), (Note){args->step, FROM_RIGHT, value});
    send_note(whim_self(self), (Note){args->step, FROM_SELF, value});
    if (pick(index, args->step, 2))
        move_somewhere(whim_self(self), args->step);
}

typedef struct {
    WhimFuture *sum, *rounded_sum;
} Pending;

static Pending start_step(WhimCollection ring, int step)
{
    Pending pending = {whim_future(), whim_future()};
    whim_broadcast(ring, cell_step,
                   &(Step){step, {whim_fulfil(pending.sum), whim_fulfil(pending.rounded_sum)}});
    move_somewhere(whim_at(ring, step % ring.size), step + 1);
    for (int64_t index = 0; index < ring.size; index++)
        send_note(whim_at(ring, index), (Note){step, FROM_DRIVER, 1});
    return pending;
}

static double pairwise_sum(int64_t size, int step)
{
    double values[LARGEST_RING] = {};
    for (int64_t index = 0; index < size; index++)
        values[index] = awkward_value(index, step);
    for (int64_t span = 1; span < size; span *= 2)
        for (int64_t index = 0; index + span < size; index += 2 * span)
            values[index] += values[index + span];
    return values[0];
}

static void check_step(int64_t size, int step, Pending pending)
{
    WHIM_ASSERT(*(const int64_t *)whim_wait(pending.sum) == 3 * (step + 1) * size * (size + 1) / 2 + size);
    WHIM_ASSERT(*(const double *)whim_wait(pending.rounded_sum) == pairwise_sum(size, step));
}

static void run_ring(int64_t size)
{
    WhimCollection ring = whim_array(Cell, size);
    Pending pending[STEPS];
    for (int step = 0; step < STEPS + STEPS_IN_FLIGHT; step++) {
        if (step >= STEPS_IN_FLIGHT)
            check_step(size, step - STEPS_IN_FLIGHT, pending[step - STEPS_IN_FLIGHT]);
        if (step < STEPS)
            pending[step] = start_step(ring, step);
    }
    /* The job must also end cleanly with moves under way. */
    for (int64_t index = 0; index < size; index++)
        move_somewhere(whim_at(ring, index), STEPS);
}

static int drive(int, char **)
{
    /* The small ones leave workers and processes that are nobody's home. */
    run_ring(1);
    run_ring(2);
    run_ring(LARGEST_RING);
    return 0;
}

int main(int argc, char **argv)
{
    return whim_run(argc, argv, drive);
}
