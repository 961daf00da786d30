#include "net/packet.h"
#include "suites.h"

enum { SENDER = 5 };
static const char text[8192] = "the arguments and the data are both cut from this";

static Message *sized(int64_t index, uint32_t args_size, size_t data_size)
{
    return message_create(NULL, &(Envelope){.index = index, .args_size = args_size, .data_size = data_size},
                          text, text + 1);
}

START_TEST(a_batch_carries_many_small_messages)
{
    PacketPool pool = {0};
    Packet *packet = packet_create(&pool, (PacketHeader){.sender = SENDER}, NULL);
    int count = 0;
    for (bool room = true; room; count += room) {
        Message *message = sized(count, count % 7, count % 11);
        room = packet_has_room(packet, message);
        if (room)
            packet_append(packet, message);
        message_free(NULL, message);
    }
    ck_assert_int_gt(count, 100);

    Fifo arrivals = {0};
    packet_read_batch(packet->bytes, packet->size, NULL, &arrivals);
    uint64_t weight = 0;
    for (int index = 0; index < count; index++) {
        Message *message = fifo_pop(&arrivals);
        ck_assert(message && message->envelope.index == index && message->creditor == SENDER);
        ck_assert_mem_eq(message_args(message), text, index % 7);
        ck_assert_mem_eq(message_data(message), text + 1, index % 11);
        weight += message_weight(message);
        message_free(NULL, message);
    }
    ck_assert(!arrivals.first && weight == packet->weight);
    packet_free(&pool, packet);
    packet_pool_clear(&pool);
}
END_TEST

START_TEST(large_data_travels_uncopied)
{
    PacketPool pool = {0};
    Message *sent = sized(1, 9, 5000);
    ck_assert(packet_needs_own(sent));
    Packet *packet = packet_create(&pool, (PacketHeader){.sender = SENDER}, sent);
    packet_append(packet, sent);
    ck_assert(packet->buffer == sent->buffer && packet->buffer_size == 5000);
    message_free(NULL, sent);
    ck_assert_mem_eq(packet->buffer, text + 1, 5000);

    Message *received = packet_read_large(packet->bytes, NULL);
    ck_assert(received->buffer && received->creditor == SENDER && message_weight(received) == packet->weight);
    ck_assert_mem_eq(message_args(received), text, 9);
    message_free(NULL, received);
    packet_free(&pool, packet);
    packet_pool_clear(&pool);
}
END_TEST

TCase *packet_tests(void)
{
    TCase *tests = tcase_create("packet");
    tcase_add_test(tests, a_batch_carries_many_small_messages);
    tcase_add_test(tests, large_data_travels_uncopied);
    return tests;
}
