/* Sends and broadcasts: each arrives once and whole. */
#include "mirror.h"
#include "pattern.h"
#include "scenario.h"

#include <string.h>

enum { NODES = 7, LETTERS_PER_PAIR = 300 };

typedef struct {
    bool seen[NODES][LETTERS_PER_PAIR];
    int letters;
} Node;
WHIM_CHARE(Node);

typedef struct {
    int sender, serial;
    WhimCallback done;
} Letter;

WHIM_METHOD(Node, receive_letter, Letter)
{
    EXPECT(!self->seen[args->sender][args->serial]);
    self->seen[args->sender][args->serial] = true;
    EXPECT(whim_data_size(args) == (size_t)args->serial);
    EXPECT(is_pattern(whim_data(args), whim_data_size(args), args->sender));
    if (++self->letters == NODES * LETTERS_PER_PAIR)
        whim_contribute(self, WHIM_BARRIER, NULL, 0, args->done);
}

/* More letters than a ring holds, on both sides of the size that fits a slot. */
WHIM_METHOD(Node, write_letters, Done)
{
    WhimCollection nodes = whim_self(self).collection;
    void *data = pattern_buffer(LETTERS_PER_PAIR, whim_index(self));
    for (int serial = 0; serial < LETTERS_PER_PAIR; serial++) {
        Letter letter = {(int)whim_index(self), serial, args->done};
        if (serial % 5 == 0)
            whim_broadcast(nodes, receive_letter, &letter, .data = data, .size = serial);
        else
            for (int to = 0; to < NODES; to++)
                whim_send(whim_at(nodes, to), receive_letter, &letter, .data = data, .size = serial,
                          .priority = serial % 3 - 1);
    }
    whim_buffer_free(data);
}

static void each_message_arrives_once(void)
{
    WhimFuture *done = whim_future();
    whim_broadcast(whim_array(Node, NODES), write_letters, &(Done){whim_fulfil(done)});
    await_nothing(done);
}

/* Around the limits of a slot, of batched data, of a UCX segment and of the send window. */
static const size_t sizes[] = {0, 1, 15, 224, 225, 272, 273, 4096, 4097, 8000, 8300, 70000, (1 << 20) + 1};
enum { SIZE_COUNT = sizeof sizes / sizeof *sizes };

static void expect_pattern(WhimFuture *future, size_t size)
{
    EXPECT(is_pattern(whim_wait(future), size, size));
    EXPECT(whim_future_size(future) == size);
    whim_future_free(future);
}

static void data_of_any_size_returns_whole(void)
{
    WhimChare far = whim_at(whim_array(Mirror, NODES), NODES - 1);
    WhimFuture *copied[SIZE_COUNT], *handed[SIZE_COUNT];
    for (int i = 0; i < SIZE_COUNT; i++) {
        void *data = pattern_buffer(sizes[i], sizes[i]);
        copied[i] = whim_future();
        handed[i] = whim_future();
        whim_send(far, echo, &(Done){whim_fulfil(copied[i])}, .data = data, .size = sizes[i]);
        whim_send(far, echo, &(Done){whim_fulfil(handed[i])}, .buffer = data, .size = sizes[i]);
    }
    for (int i = 0; i < SIZE_COUNT; i++) {
        expect_pattern(copied[i], sizes[i]);
        expect_pattern(handed[i], sizes[i]);
    }
}

static void buffers_are_not_copied_within_a_process(void)
{
    WhimCollection group = whim_group(Mirror);
    void *buffer = whim_buffer_alloc(8);
    WhimFuture *echoed = whim_future();
    whim_send(whim_at(group, whim_worker_count() - 1), echo, &(Done){whim_fulfil(echoed)}, .buffer = buffer,
              .size = 8);
    EXPECT(whim_wait(echoed) == buffer);
    whim_future_free(echoed);
}

WHIM_METHOD(Node, take_and_spoil, Done)
{
    size_t size = whim_data_size(args);
    void *first = whim_take_data(args), *second = whim_take_data(args);
    EXPECT(is_pattern(first, size, size));
    memset(first, 0, size);
    EXPECT(is_pattern(second, size, size));
    whim_buffer_free(first);
    whim_buffer_free(second);
    whim_contribute(self, WHIM_BARRIER, NULL, 0, args->done);
}

static void each_member_takes_its_own_copy_of_a_broadcast(void)
{
    WhimCollection collections[] = {whim_array(Node, NODES), whim_node_group(Node), whim_array(Node, 1)};
    for (int i = 0; i < SIZE_COUNT; i++) {
        WhimFuture *done = whim_future();
        whim_broadcast(collections[i % 3], take_and_spoil, &(Done){whim_fulfil(done)},
                       .buffer = pattern_buffer(sizes[i], sizes[i]), .size = sizes[i]);
        await_nothing(done);
    }
}

typedef struct {
    alignas(16) unsigned char text[20000];
    WhimCallback done;
} Tome;

WHIM_METHOD(Node, read_tome, Tome)
{
    EXPECT(is_pattern(args->text, sizeof args->text, 0));
    whim_reply(args->done, whim_data(args), whim_data_size(args));
}

static void arguments_may_be_large(void)
{
    WhimChare far = whim_chare(Node, whim_rank_count() - 1);
    Tome tome;
    for (size_t at = 0; at < sizeof tome.text; at++)
        tome.text[at] = pattern_byte(at, 0);
    for (int i = 0; i < SIZE_COUNT; i++) {
        WhimFuture *echoed = whim_future();
        tome.done = whim_fulfil(echoed);
        whim_send(far, read_tome, &tome, .buffer = pattern_buffer(sizes[i], sizes[i]), .size = sizes[i]);
        expect_pattern(echoed, sizes[i]);
    }
}

static void a_late_result_is_discarded(void)
{
    WhimChare far = whim_chare(Mirror, whim_rank_count() - 1);
    WhimFuture *dropped = whim_future();
    whim_send(far, echo, &(Done){whim_fulfil(dropped)}, .buffer = pattern_buffer(1, 1), .size = 1);
    whim_future_free(dropped);
    whim_send(far, echo, &(Done){}, .buffer = pattern_buffer(2, 2), .size = 2);
    WhimFuture *kept = whim_future();
    whim_send(far, echo, &(Done){whim_fulfil(kept)}, .buffer = pattern_buffer(3, 3), .size = 3);
    expect_pattern(kept, 3);
}

const Scenario scenarios[] = {
    SCENARIO(each_message_arrives_once),
    SCENARIO(data_of_any_size_returns_whole),
    SCENARIO(buffers_are_not_copied_within_a_process),
    SCENARIO(each_member_takes_its_own_copy_of_a_broadcast),
    SCENARIO(arguments_may_be_large),
    SCENARIO(a_late_result_is_discarded),
    {},
};
