/* Inboxes give the same messages in the same order, whenever they come and wherever the chare is. */
#include "../runtime/scenario.h"

#include <string.h>

enum { SENDERS = 5, STEPS = 40, LARGE = 5000 };

typedef struct {
    int64_t joins, unpackings;
    bool expecting;
    WhimCallback done;
} Reader;

static void reader_pack(WhimPacker *packer, void *object)
{
    Reader *reader = object;
    whim_pack(packer, *reader);
    reader->unpackings += whim_unpacking(packer);
}

WHIM_CHARE(Reader, .pack = reader_pack);

/* Letters of every size, for steps that the readers take one by one */

typedef struct {
    int64_t step, sender;
} Letter;
WHIM_DECLARE_INBOX(Reader, letters, Letter);

static size_t size_of(Letter letter)
{
    return (size_t[]){0, 24, LARGE}[(letter.step + letter.sender + SENDERS) % 3];
}

static unsigned char ink_of(Letter letter)
{
    return (unsigned char)(letter.step * SENDERS + letter.sender);
}

static void post(WhimCollection readers, int64_t step, int64_t sender)
{
    Letter letter = {step, sender - 2};
    unsigned char data[LARGE];
    memset(data, ink_of(letter), sizeof data);
    if (sender % 2)
        whim_broadcast(sender == 1 ? readers : whim_section_range(readers, 0, readers.size, 1), letters,
                       &letter, .data = data, .size = size_of(letter));
    for (int64_t index = 0; sender % 2 == 0 && index < readers.size; index++)
        whim_send(whim_at(readers, index), letters, &letter, .data = data, .size = size_of(letter));
}

/* Spoils what it takes, which the other readers of a broadcast must not see. */
static void read_letter(const Letter *letter)
{
    size_t size = whim_data_size(letter);
    EXPECT(size == size_of(*letter));
    const unsigned char *data = whim_data(letter);
    unsigned char *taken = whim_take_data(letter);
    for (size_t i = 0; i < size; i++)
        EXPECT(data[i] == ink_of(*letter) && taken[i] == ink_of(*letter));
    memset(taken, ~ink_of(*letter), size);
    whim_buffer_free(taken);
}

WHIM_INBOX(Reader, letters, Letter, .tag = args->step, .key = args->sender)
{
    EXPECT(tag == self->joins++ && count == SENDERS && !self->expecting);
    for (int64_t i = 0; i < count; i++) {
        EXPECT(args[i]->step == tag && args[i]->sender == i - 2);
        read_letter(args[i]);
    }
    if (self->joins == STEPS) {
        whim_contribute(self, WHIM_MIN_INT64, &self->unpackings, 1, self->done);
        return;
    }
    self->expecting = true;
    whim_expect(self, letters, tag + 1, SENDERS);
    self->expecting = false;
}

WHIM_METHOD(Reader, begin_reading, Done)
{
    self->done = args->done;
    whim_expect(self, letters, 0, SENDERS);
}

static WhimFuture *let_read(WhimCollection readers)
{
    WhimFuture *unpackings = whim_future();
    whim_broadcast(readers, begin_reading, &(Done){whim_fulfil(unpackings)});
    return unpackings;
}

static void post_all_but_the_first(WhimCollection readers)
{
    for (int64_t number = STEPS * SENDERS - 1; number > 0; number--)
        post(readers, number / SENDERS, number % SENDERS);
}

static void messages_may_come_any_number_of_steps_early(void)
{
    WhimCollection readers = whim_array(Reader, 7);
    post_all_but_the_first(readers);
    post(readers, 0, 0);
    await_quiescence();
    await_int64(let_read(readers));
}

static void messages_may_come_late(void)
{
    WhimCollection readers = whim_array(Reader, 3);
    WhimFuture *read = let_read(readers);
    for (int64_t step = 0; step < STEPS; step++) {
        if (step % 10 == 0)
            await_quiescence();
        for (int64_t sender = 0; sender < SENDERS; sender++)
            post(readers, step, (sender + step) % SENDERS);
    }
    await_int64(read);
}

static void move_all(WhimCollection readers, int rank)
{
    for (int64_t index = 0; index < readers.size; index++) {
        WhimFuture *moved = whim_future();
        whim_migrate(whim_at(readers, index), rank, (int)index % whim_worker_count(), whim_fulfil(moved));
        await_nothing(moved);
    }
}

static void an_inbox_moves_with_its_chare(void)
{
    WhimCollection readers = whim_array(Reader, 4);
    WhimFuture *read = let_read(readers);
    post_all_but_the_first(readers);
    await_quiescence();
    move_all(readers, 0);
    move_all(readers, whim_rank_count() - 1);
    post(readers, 0, 0);
    EXPECT((await_int64(read) > 0) == (whim_rank_count() > 1));
}

/* What the chare has never asked for is freed with it, which the leak checker sees. */
static void leftovers_are_freed(void)
{
    post_all_but_the_first(whim_array(Reader, 2));
}

/* Chares that stay where they are */

typedef struct {
    int64_t joins;
    WhimCallback done;
} Clerk;
WHIM_CHARE(Clerk);

enum { EMPTY_JOINS = 20 };

WHIM_INBOX(Clerk, nothing, WhimNothing)
{
    EXPECT(tag == 0 && count == 0);
    int64_t joins = ++self->joins;
    if (joins == EMPTY_JOINS) {
        whim_reply(self->done, NULL, 0);
        return;
    }
    whim_expect(self, nothing, 0, 0);
    EXPECT(self->joins == joins);
}

WHIM_METHOD(Clerk, expect_nothing, Done)
{
    self->done = args->done;
    whim_expect(self, nothing, 0, 0);
    EXPECT(self->joins == 0);
}

static void an_empty_join_runs_later_and_frees_its_tag(void)
{
    WhimFuture *done = whim_future();
    whim_send(whim_chare(Clerk, whim_rank_count() - 1), expect_nothing, &(Done){whim_fulfil(done)});
    await_nothing(done);
}

typedef struct {
    const void *buffer;
    char padding[1000]; /* too much for a pool's block */
} Parcel;

WHIM_INBOX(Clerk, parcels, Parcel, .tag = INT64_MIN)
{
    void *taken = whim_take_data(args[0]);
    EXPECT(whim_data(args[0]) == args[0]->buffer && taken == args[0]->buffer);
    whim_buffer_free(taken);
    whim_reply(self->done, NULL, 0);
}

WHIM_METHOD(Clerk, expect_parcel, Done)
{
    self->done = args->done;
    whim_expect(self, parcels, INT64_MIN, 1);
}

static void a_buffer_is_not_copied(void)
{
    WhimChare clerk = whim_chare(Clerk, 0);
    void *buffer = whim_buffer_alloc(LARGE);
    whim_send(clerk, parcels, &(Parcel){.buffer = buffer}, .buffer = buffer, .size = LARGE);
    WhimFuture *done = whim_future();
    whim_send(clerk, expect_parcel, &(Done){whim_fulfil(done)});
    await_nothing(done);
}

enum { REPLIES = 1000 };

static void finish_one_of_two(Clerk *self)
{
    if (++self->joins == 2)
        whim_reply(self->done, NULL, 0);
}

WHIM_INBOX(Clerk, replies, WhimReply, .key = *(const int64_t *)whim_data(args))
{
    EXPECT(count == REPLIES);
    for (int64_t i = 0; i < count; i++)
        EXPECT(*(const int64_t *)whim_data(args[i]) == i);
    finish_one_of_two(self);
}

WHIM_INBOX(Clerk, other_replies, WhimReply, .tag = args->tag)
{
    EXPECT(count == 1 && whim_data_size(args[0]) == 0);
    finish_one_of_two(self);
}

WHIM_METHOD(Clerk, expect_replies, Done)
{
    self->done = args->done;
    whim_expect(self, replies, 0, REPLIES);
    whim_expect(self, other_replies, 0, 1);
}

static void callbacks_reach_two_inboxes_with_one_tag(void)
{
    WhimChare clerk = whim_chare(Clerk, whim_rank_count() - 1);
    WhimFuture *done = whim_future();
    whim_send(clerk, expect_replies, &(Done){whim_fulfil(done)});
    whim_reply(whim_callback(clerk, other_replies, 0), NULL, 0);
    for (int64_t i = 0; i < REPLIES; i++)
        whim_reply(whim_callback(clerk, replies, 0), &(int64_t){i * 377 % REPLIES}, sizeof(int64_t));
    await_nothing(done);
}

/* Spawned chares, each of which ends in the body that joins its children's words */

typedef struct {
    WhimCallback done;
} Branch;
WHIM_CHARE(Branch);

enum { LEAVES = 64 };

WHIM_INBOX(Branch, halves, WhimReply, .key = args->tag)
{
    char word[LEAVES];
    size_t half = whim_data_size(args[0]);
    memcpy(word, whim_data(args[0]), half);
    memcpy(word + half, whim_data(args[1]), half);
    whim_reply(self->done, word, 2 * half);
    whim_end(self);
}

typedef struct {
    char first, count;
    WhimCallback done;
} Span;

WHIM_METHOD(Branch, spell, Span)
{
    if (args->count == 1) {
        whim_reply(args->done, &args->first, 1);
        whim_end(self);
        return;
    }
    self->done = args->done;
    char half = (char)(args->count / 2);
    whim_spawn(spell, &(Span){args->first, half, whim_callback(whim_self(self), halves, 0)});
    whim_spawn(spell, &(Span){(char)(args->first + half), half, whim_callback(whim_self(self), halves, 1)});
    whim_expect(self, halves, 0, 2);
}

static void spawned_chares_join_in_order(void)
{
    WhimFuture *spelt = whim_future();
    whim_spawn(spell, &(Span){0, LEAVES, whim_fulfil(spelt)});
    const char *word = whim_wait(spelt);
    EXPECT(whim_future_size(spelt) == LEAVES);
    for (int i = 0; i < LEAVES; i++)
        EXPECT(word[i] == i);
    whim_future_free(spelt);
}

const Scenario scenarios[] = {SCENARIO(spawned_chares_join_in_order),
                              SCENARIO(messages_may_come_any_number_of_steps_early),
                              SCENARIO(messages_may_come_late),
                              SCENARIO(an_inbox_moves_with_its_chare),
                              SCENARIO(leftovers_are_freed),
                              SCENARIO(an_empty_join_runs_later_and_frees_its_tag),
                              SCENARIO(a_buffer_is_not_copied),
                              SCENARIO(callbacks_reach_two_inboxes_with_one_tag),
                              {}};
