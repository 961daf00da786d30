#include "spawn/lifeline.h"

/* A gift must feed a whole process, and be worth the round trip. */
enum { GIFT_DIVISOR = 4 };

static Place place_at(const Worker *worker, int distance)
{
    return (Place){(layout.rank + layout.rank_count + distance) % layout.rank_count, worker->index};
}

/* A line's bit is also its length in ranks. The last seed of a gift carries it, as its index. */
static void give(Worker *worker, uint32_t line, SeedQueue *source)
{
    Message *gift[MOST_SEEDS_TAKEN];
    size_t count = seed_queue_take_oldest(source, GIFT_DIVISOR, gift);
    if (count == 0)
        return;
    worker->lifelines.fed |= line;
    gift[count - 1]->envelope.index = line;
    for (size_t at = 0; at < count; at++) {
        worker_send(worker, place_at(worker, (int)line), gift[at]);
        count_one(&worker->finished); /* it goes on as a message */
    }
    worker_flush(worker);
}

static void ask(void *context)
{
    Worker *worker = context;
    for (uint32_t line = 1; worker->lifelines.spent; line *= 2) {
        if (!(worker->lifelines.spent & line))
            continue;
        worker->lifelines.spent ^= line;
        Envelope envelope = {.kind = MESSAGE_SEED_REQUEST, .index = line, .priority = INT32_MIN};
        worker_send(worker, place_at(worker, -(int)line),
                    message_create(&worker->pool, &envelope, NULL, NULL));
    }
    worker_flush(worker);
}

void lifelines_tend(Worker *worker, SeedQueue *source)
{
    Lifelines *lines = &worker->lifelines;
    for (uint32_t line = 1; line < (uint32_t)layout.rank_count; line *= 2)
        if (!(lines->fed & line) && seed_queue_count(source))
            give(worker, line, source);
    /* The giver answers only between its methods, so waiting until this one is over would waste as long. */
    if (lines->spent && !seed_queue_count(source) && !seed_queue_count(&worker->seeds)) {
        whim_idle_hook_cancel(&lines->ask_when_idle);
        ask(worker);
    }
}

/* Other workers may steal the whole gift, and then only idleness shows that it is gone. */
void lifelines_receive(Worker *worker, Message *seed)
{
    if (!seed->envelope.index)
        return;
    worker->lifelines.spent |= (uint32_t)seed->envelope.index;
    seed->envelope.index = 0;
    whim_idle_hook_arm(&worker->lifelines.ask_when_idle, NULL, ask, worker);
}

void lifelines_handle_request(Worker *worker, Message *message)
{
    worker->lifelines.fed &= ~(uint32_t)message->envelope.index;
    message_free(&worker->pool, message);
}
