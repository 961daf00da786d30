#include "base/buffer.h"
#include "net/packet.h"
#include "suites.h"

#include <stdlib.h>

enum { SENDER = 5 };
static const PacketHeader header = {.sender = SENDER};
static const char text[8192] = "the arguments and the data are both cut from this";

/* From one to the next, every choice of the envelope's words changes in turn. */
static Envelope numbered(int number)
{
    return (Envelope){.collection = number / 2,
                      .index = -(number / 3),
                      .data_size = number / 5 % 11,
                      .args_size = number / 7 % 9,
                      .number = number / 11};
}

static void expect_numbered(Message *message, int number)
{
    Envelope expected = numbered(number);
    ck_assert(message && message->creditor == SENDER);
    ck_assert_mem_eq(&message->envelope, &expected, sizeof expected);
    ck_assert_mem_eq(message_args(message), text, expected.args_size);
    ck_assert_mem_eq(message_data(message), text + 1, expected.data_size);
    message_free(NULL, message);
}

START_TEST(chained_batches_carry_many_small_messages)
{
    PacketPool pool = {};
    Envelope written = {}, read = {};
    for (int first = 0, end = 0; first < 2 * 3 * 5 * 7 * 11; first = end) {
        Packet *packet = packet_create(&pool, header, 0);
        uint64_t weight = 0;
        for (Envelope next = numbered(end); packet_has_room(packet, &next); next = numbered(++end)) {
            packet_append(packet, &written, &next, text, text + 1);
            weight += envelope_weight(&next);
        }
        ck_assert(end - first > 100 && weight == packet->weight && packet->size <= BATCH_CAPACITY);

        Fifo arrivals = {};
        packet_read_batch(packet->bytes, packet->size, &read, NULL, &arrivals);
        for (int number = first; number < end; number++)
            expect_numbered(fifo_pop(&arrivals), number);
        ck_assert(!arrivals.first);
        packet_free(&pool, packet);
    }
    packet_pool_clear(&pool);
}
END_TEST

START_TEST(a_repeated_envelope_takes_one_byte)
{
    PacketPool pool = {};
    Envelope envelope = {.collection = 7, .args_size = 8}, previous = envelope;
    Packet *packet = packet_create(&pool, header, 0);
    packet_append(packet, &previous, &envelope, text, NULL);
    ck_assert_uint_eq(packet->size, sizeof header + 1 + 8);
    packet_free(&pool, packet);
    packet_pool_clear(&pool);
}
END_TEST

START_TEST(large_data_travels_uncopied)
{
    PacketPool pool = {};
    void *buffer = buffer_copy_of(text + 1, 5000);
    Packet *packet =
        packet_create_large(&pool, header, &(Envelope){.args_size = 9, .data_size = 5000}, text, buffer);
    ck_assert(packet->buffer == buffer && packet->buffer_size == 5000);

    Message *received = packet_read_large(packet->bytes, NULL);
    ck_assert(received->creditor == SENDER && envelope_weight(&received->envelope) == packet->weight);
    ck_assert_uint_eq(buffer_capacity(received->buffer), 5000);
    ck_assert_mem_eq(message_args(received), text, 9);
    message_free(NULL, received);
    packet_free(&pool, packet);
    packet_pool_clear(&pool);
}
END_TEST

/* malloc would hand the first block to the allocation in between. */
START_TEST(a_freed_buffer_serves_the_next_of_about_its_size)
{
    size_t size = (size_t)1 << _i;
    buffers_open_thread();
    void *first = whim_buffer_alloc(size);
    whim_buffer_free(first);
    void *between = memory_alloc(size), *second = whim_buffer_alloc(size - 1),
         *third = whim_buffer_alloc(size);
    ck_assert(second == first && third != first && buffer_capacity(second) == size - 1);
    free(between);
    whim_buffer_free(second);
    whim_buffer_free(third);
    buffers_close_thread();
    buffers_close();
}
END_TEST

TCase *packet_tests(void)
{
    TCase *tests = tcase_create("packet");
    tcase_add_test(tests, chained_batches_carry_many_small_messages);
    tcase_add_test(tests, a_repeated_envelope_takes_one_byte);
    tcase_add_test(tests, large_data_travels_uncopied);
    tcase_add_loop_test(tests, a_freed_buffer_serves_the_next_of_about_its_size, 10, 23);
    return tests;
}
