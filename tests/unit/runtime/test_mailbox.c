#include "core/mailbox.h"
#include "suites.h"

#include <pthread.h>
#include <sched.h>

enum { SENDERS = 3, MESSAGES = 20000 };

typedef struct {
    Mailbox *mailbox;
    int64_t first;
} Sender;

static void *send_all(void *argument)
{
    const Sender *sender = argument;
    Ring *ring = mailbox_add_ring(sender->mailbox, NO_CREDITOR);
    for (int64_t index = sender->first; index < sender->first + MESSAGES; index++) {
        int64_t negated = -index;
        Message *message =
            message_create(NULL, &(Envelope){.index = index, .data_size = sizeof negated}, NULL, &negated);
        if (ring_put(ring, message)) {
            message_free(NULL, message);
        } else {
            mailbox_push(sender->mailbox, message);
            sched_yield();
        }
    }
    return NULL;
}

START_TEST(concurrent_senders_lose_and_repeat_nothing)
{
    Mailbox mailbox = {};
    MessagePool pool = {};
    Sender senders[SENDERS];
    pthread_t threads[SENDERS];
    for (int i = 0; i < SENDERS; i++) {
        senders[i] = (Sender){&mailbox, i * MESSAGES};
        ck_assert_int_eq(pthread_create(&threads[i], NULL, send_all, &senders[i]), 0);
    }
    static bool seen[SENDERS * MESSAGES];
    int wrong = 0;
    for (int count = 0; count < SENDERS * MESSAGES; sched_yield()) {
        Fifo arrivals = {};
        mailbox_collect(&mailbox, &pool, &arrivals);
        for (Message *message; (message = fifo_pop(&arrivals)); count++) {
            int64_t index = message->envelope.index;
            wrong += seen[index] || *(const int64_t *)message_data(message) != -index;
            seen[index] = true;
            message_free(&pool, message);
        }
    }
    ck_assert_int_eq(wrong, 0);
    for (int i = 0; i < SENDERS; i++)
        pthread_join(threads[i], NULL);
    mailbox_close(&mailbox);
    message_pool_clear(&pool);
}
END_TEST

START_TEST(a_ring_takes_only_small_messages)
{
    static const char bytes[SMALL_BODY + 1];
    const Envelope envelopes[] = {
        {.data_size = SMALL_BODY}, {.data_size = SMALL_BODY + 1}, {.args_size = SMALL_BODY + 1}};
    Mailbox mailbox = {};
    Message *message = message_create(NULL, &envelopes[_i], bytes, bytes);
    ck_assert_int_eq(ring_put(mailbox_add_ring(&mailbox, NO_CREDITOR), message), _i == 0);
    message_free(NULL, message);
    mailbox_close(&mailbox);
}
END_TEST

TCase *mailbox_tests(void)
{
    TCase *tests = tcase_create("mailbox");
    tcase_add_test(tests, concurrent_senders_lose_and_repeat_nothing);
    tcase_add_loop_test(tests, a_ring_takes_only_small_messages, 0, 3);
    return tests;
}
