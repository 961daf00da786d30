#include "base/hash.h"
#include "core/chaos.h"
#include "suites.h"

enum { MESSAGES = 500 };

static Message *numbered(int64_t index, int priority)
{
    return message_create(NULL, &(Envelope){.index = index, .priority = priority}, NULL, NULL);
}

static Envelope pop(RunQueue *queue)
{
    Message *message = run_queue_pop(queue);
    Envelope envelope = message->envelope;
    message_free(NULL, message);
    return envelope;
}

START_TEST(messages_leave_by_priority_then_by_arrival)
{
    RunQueue queue = {};
    for (int index = 0; index < MESSAGES; index++)
        run_queue_push(&queue, numbered(index, (int)(hash_mix(index) % 9) - 4));
    Envelope last = pop(&queue);
    for (int count = 1; count < MESSAGES; count++) {
        Envelope next = pop(&queue);
        ck_assert(last.priority < next.priority ||
                  (last.priority == next.priority && last.index < next.index));
        last = next;
    }
    ck_assert_uint_eq(queue.count, 0);
    heap_close(&queue.prioritised);
}
END_TEST

/* A hash of the order in which chaos releases messages that all came at time 0. */
static uint64_t chaotic_order(uint64_t seed, int worker)
{
    Chaos chaos = {};
    RunQueue ready = {};
    chaos_enable(&chaos, seed, worker);
    for (int index = 0; index < MESSAGES; index++)
        chaos_delay(&chaos, numbered(index, 0), 0);
    chaos_release(&chaos, &ready, 100 * MICROSECOND);
    ck_assert(ready.count > 0 && ready.count < MESSAGES && chaos_patience(&chaos, 100 * MICROSECOND) > 0);
    chaos_release(&chaos, &ready, SECOND);
    ck_assert(ready.count == MESSAGES && chaos_patience(&chaos, SECOND) == FOREVER);
    uint64_t order = 0;
    while (ready.count)
        order = hash_mix(order + pop(&ready).index);
    heap_close(&chaos.delayed);
    return order;
}

START_TEST(chaos_follows_its_seed_and_worker)
{
    ck_assert_uint_eq(chaotic_order(1, 0), chaotic_order(1, 0));
    ck_assert_uint_ne(chaotic_order(1, 0), chaotic_order(2, 0));
    ck_assert_uint_ne(chaotic_order(1, 0), chaotic_order(1, 1));
}
END_TEST

TCase *queue_tests(void)
{
    TCase *tests = tcase_create("queue");
    tcase_add_test(tests, messages_leave_by_priority_then_by_arrival);
    tcase_add_test(tests, chaos_follows_its_seed_and_worker);
    return tests;
}
