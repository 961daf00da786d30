/* Each scenario makes one mistake, which must end the job with a message. */
#include "scenario.h"

typedef struct {
    int unused;
} Cat;
WHIM_CHARE(Cat);

typedef struct {
    int unused;
} Dog;

static void dog_destroy(void *)
{
    whim_reply((WhimCallback){}, NULL, 0);
}
WHIM_CHARE(Dog, .destroy = dog_destroy);

static WhimChare far_cat(void)
{
    return whim_chare(Cat, whim_rank_count() - 1);
}

static void stall(void)
{
    whim_wait(whim_future());
}

WHIM_METHOD(Cat, line_up, Done)
{
    whim_contribute(self, WHIM_BARRIER, NULL, 0, args->done);
}

static void reduction_over_nobody(void)
{
    WhimFuture *done = whim_future();
    whim_broadcast(whim_array(Cat, 0), line_up, &(Done){whim_fulfil(done)});
    whim_wait(done);
}

WHIM_METHOD(Cat, give_up, WhimNothing)
{
    whim_abort("gave up after %d lives", 9);
}

WHIM_METHOD(Cat, answer, Done)
{
    whim_reply(args->done, NULL, 0);
}

static void sleep_for_ever(void *, size_t)
{
    for (;;)
        nap_milliseconds(1000);
}

/* The driver never returns to the scheduler, so only the launcher can end its process. The round trip makes
 * the connection, after which sending needs no more from the driver than the flush that begins a loop. */
static void abort_beside_a_busy_rank(void)
{
    WhimChare cat = far_cat();
    WhimFuture *connected = whim_future();
    whim_send(cat, answer, &(Done){whim_fulfil(connected)});
    await_nothing(connected);
    whim_send(cat, give_up, WHIM_NOTHING);
    whim_parallel_for(1, sleep_for_ever, NULL);
}

static void wrong_chare_type(void)
{
    whim_send(whim_chare(Dog, whim_rank_count() - 1), give_up, WHIM_NOTHING);
}

static void index_out_of_range(void)
{
    whim_send(whim_at(whim_array(Cat, 3), 3), give_up, WHIM_NOTHING);
}

static void unset_handle(void)
{
    whim_broadcast((WhimCollection){}, give_up, WHIM_NOTHING);
}

static void negative_size(void)
{
    whim_array(Cat, -1);
}

static void no_such_rank(void)
{
    whim_chare(Cat, whim_rank_count());
}

static void here_in_an_array(void)
{
    whim_here(whim_array(Cat, 3));
}

static void size_without_data(void)
{
    whim_send(far_cat(), give_up, WHIM_NOTHING, .size = 5);
}

static void size_beyond_the_buffer(void)
{
    whim_send(far_cat(), give_up, WHIM_NOTHING, .buffer = whim_buffer_alloc(4), .size = 5);
}

static void data_and_buffer(void)
{
    whim_send(far_cat(), give_up, WHIM_NOTHING, .data = "", .buffer = whim_buffer_alloc(1), .size = 1);
}

WHIM_METHOD(Cat, read_from_copy, WhimNothing)
{
    WhimNothing copy = *args;
    whim_data(&copy);
}

static void data_of_copied_arguments(void)
{
    whim_send(far_cat(), read_from_copy, WHIM_NOTHING);
}

WHIM_METHOD(Cat, block, WhimNothing)
{
    stall();
}

static void wait_in_a_method(void)
{
    whim_send(far_cat(), block, WHIM_NOTHING);
}

static void reply_from_task(void *, size_t)
{
    whim_reply((WhimCallback){}, NULL, 0);
}

static void send_in_a_loop(void)
{
    whim_parallel_for(4, reply_from_task, NULL);
}

static void send_in_destroy(void)
{
    whim_chare(Dog, whim_rank_count() - 1);
}

static void second_result(void)
{
    WhimCallback twice = whim_fulfil(whim_future());
    whim_reply(twice, NULL, 0);
    whim_reply(twice, NULL, 0);
}

typedef enum { IN_REDUCER, IN_COUNT, IN_CALLBACK } Disagreement;

WHIM_METHOD(Cat, never_called, WhimReply)
{
}

WHIM_METHOD(Cat, disagree, Disagreement)
{
    bool odd = whim_index(self) % 2;
    int64_t values[2] = {};
    WhimCallback done =
        whim_callback_all(whim_self(self).collection, never_called, odd && *args == IN_CALLBACK);
    whim_contribute(self, odd && *args == IN_REDUCER ? WHIM_MAX_INT64 : WHIM_SUM_INT64, values,
                    1 + (odd && *args == IN_COUNT), done);
}

static void different_reducers(void)
{
    whim_broadcast(whim_array(Cat, 2), disagree, &(Disagreement){IN_REDUCER});
}

static void different_counts(void)
{
    whim_broadcast(whim_array(Cat, 2), disagree, &(Disagreement){IN_COUNT});
}

static void different_callbacks(void)
{
    whim_broadcast(whim_array(Cat, 2), disagree, &(Disagreement){IN_CALLBACK});
}

static void stall_after_quiescence(void)
{
    whim_on_quiescence((WhimCallback){});
    stall();
}

static void delay_is_no_number(void)
{
    whim_after(__builtin_nan(""), (WhimCallback){});
}

static void no_such_timer(void)
{
    whim_cancel_timer((WhimTimerId){1, -1});
}

const Scenario scenarios[] = {
    SCENARIO(stall),
    SCENARIO(stall_after_quiescence),
    SCENARIO(delay_is_no_number),
    SCENARIO(no_such_timer),
    SCENARIO(reduction_over_nobody),
    SCENARIO(abort_beside_a_busy_rank),
    SCENARIO(wrong_chare_type),
    SCENARIO(index_out_of_range),
    SCENARIO(unset_handle),
    SCENARIO(negative_size),
    SCENARIO(no_such_rank),
    SCENARIO(here_in_an_array),
    SCENARIO(size_without_data),
    SCENARIO(size_beyond_the_buffer),
    SCENARIO(data_and_buffer),
    SCENARIO(data_of_copied_arguments),
    SCENARIO(wait_in_a_method),
    SCENARIO(send_in_a_loop),
    SCENARIO(send_in_destroy),
    SCENARIO(second_result),
    SCENARIO(different_reducers),
    SCENARIO(different_counts),
    SCENARIO(different_callbacks),
    {},
};
