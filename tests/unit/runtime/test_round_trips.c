/* Whatever is packed must come back the same: from a buffer, a packet or a checkpoint's files. */
#include "../property.h"
#include "base/registry.h"
#include "checkpoint/manifest.h"
#include "net/packet.h"
#include "object/pack.h"
#include "suites.h"

#include <fcntl.h>

/* A random object. Its bytes are packed in runs of a random length, or as one array. */
typedef struct Node {
    uint16_t run;
    size_t size, child_count;
    unsigned char *bytes;
    struct Node *children;
} Node;

/* Returns the size that it must pack to. */
static size_t grow(Node *node, size_t depth, size_t largest)
{
    node->run = (uint16_t)(below(2) ? 0 : 1 + some(9000));
    node->size = some(largest);
    node->bytes = some_bytes(node->size);
    node->child_count = depth ? below(4) : 0;
    node->children = calloc(node->child_count + 1, sizeof *node);
    size_t size = sizeof(uint16_t) + 2 * sizeof(size_t) + node->size;
    for (size_t i = 0; i < node->child_count; i++)
        size += grow(&node->children[i], depth - 1, largest);
    return size;
}

static void node_pack(WhimPacker *packer, void *object)
{
    Node *node = object;
    whim_pack(packer, node->run);
    whim_pack(packer, node->size);
    if (!node->run)
        whim_pack_array(packer, node->bytes, node->size);
    else if (whim_unpacking(packer))
        node->bytes = malloc(node->size + 1);
    for (size_t at = 0; node->run && at < node->size; at += node->run)
        whim_pack_bytes(packer, node->bytes + at, node->size - at < node->run ? node->size - at : node->run);
    whim_pack(packer, node->child_count);
    if (whim_unpacking(packer))
        node->children = calloc(node->child_count + 1, sizeof *node);
    for (size_t i = 0; i < node->child_count; i++)
        node_pack(packer, &node->children[i]);
}

static void compare_and_free(Node *node, Node *copy)
{
    REQUIRE(node->run == copy->run && node->size == copy->size && node->child_count == copy->child_count);
    REQUIRE(node->size == 0 || memcmp(node->bytes, copy->bytes, node->size) == 0);
    for (size_t i = 0; i < node->child_count; i++)
        compare_and_free(&node->children[i], &copy->children[i]);
    free(node->bytes);
    free(copy->bytes);
    free(node->children);
    free(copy->children);
}

PROPERTY(objects_survive_a_buffer)
{
    Node node, copy = {};
    size_t expected = grow(&node, 4, 20'000), size;
    void *buffer = whim_pack_to_buffer(node_pack, &node, &size);
    REQUIRE(size == expected && whim_packed_size(node_pack, &node) == expected);
    whim_unpack(node_pack, &copy, buffer, size);
    whim_buffer_free(buffer);
    compare_and_free(&node, &copy);
}

static void get_bytes(void *reader, void *bytes, size_t size)
{
    REQUIRE(reader_get(reader, bytes, size, &(Status){}));
}

static void flip_a_bit(const char *path)
{
    int file = open(path, O_RDWR);
    REQUIRE(file >= 0);
    off_t place = (off_t)below((uint64_t)lseek(file, 0, SEEK_END));
    unsigned char byte;
    REQUIRE(pread(file, &byte, 1, place) == 1);
    byte ^= 1U << below(8);
    REQUIRE(pwrite(file, &byte, 1, place) == 1 && close(file) == 0);
}

/* A restart reads the objects in any order. The largest outgrow the files' buffers. */
PROPERTY(objects_survive_a_part_and_damage_shows)
{
    enum { COUNT = 7 };
    Node nodes[COUNT];
    size_t starts[COUNT + 1] = {};
    Writer writer;
    writer_open(&writer, "part");
    for (int i = 0; i < COUNT; i++) {
        starts[i + 1] = starts[i] + grow(&nodes[i], 1, 700'000);
        pack_through(&(PackStream){writer_put, &writer, .subject = "a node"}, node_pack, &nodes[i],
                     pack_size_in_stream(node_pack, &nodes[i]));
    }
    Seal seal;
    REQUIRE(writer_close(&writer, &seal) == 0 && seal.size == starts[COUNT]);

    Reader reader;
    REQUIRE(reader_open(&reader, "part", &(Status){}) && reader_verify(&reader, seal, &(Status){}));
    for (size_t turn = 1, stride = 1 + below(COUNT - 1); turn <= COUNT; turn++) {
        size_t i = turn * stride % COUNT;
        Node copy = {};
        reader.position = starts[i];
        pack_through(&(PackStream){get_bytes, &reader, true, "a node", 0}, node_pack, &copy,
                     starts[i + 1] - starts[i]);
        compare_and_free(&nodes[i], &copy);
    }
    reader_close(&reader);
    flip_a_bit("part");
    REQUIRE(reader_open(&reader, "part", &(Status){}) && !reader_verify(&reader, seal, &(Status){}));
    reader_close(&reader);
}

PROPERTY(a_manifest_survives_and_damage_shows)
{
    registry_open();
    bool *is_holding = calloc(registry_count(WHIM_TABLE_METHODS) + 1, sizeof *is_holding);
    Manifest written = {.names = catalogue_write(is_holding), .part_count = 1 + some(3000)}, read;
    written.serials = (Serials){next_bits(&draws), next_bits(&draws), next_bits(&draws), (int64_t)some(99)};
    written.parts = some_bytes(written.part_count * sizeof(Seal));
    REQUIRE(manifest_write(&written, "manifest", &(Status){}));
    REQUIRE(manifest_read(&read, "manifest", &(Status){}) == MANIFEST_SOUND);
    REQUIRE(strcmp(read.names, written.names) == 0);
    REQUIRE(read.part_count == written.part_count && read.collection_count == 0);
    REQUIRE(memcmp(read.parts, written.parts, read.part_count * sizeof(Seal)) == 0);
    REQUIRE(memcmp(&read.serials, &written.serials, sizeof(Serials)) == 0);
    manifest_close(&read);
    manifest_close(&written);
    free(is_holding);
    flip_a_bit("manifest");
    REQUIRE(manifest_read(&read, "manifest", &(Status){}) != MANIFEST_SOUND);
    registry_close();
}

/* Only the words that change travel, so each field may stay or not. */
static Envelope next_envelope(Envelope envelope)
{
    envelope.collection = below(2) ? envelope.collection : next_bits(&draws);
    envelope.index = below(2) ? envelope.index : (int64_t)next_bits(&draws);
    envelope.data_size = below(2) ? envelope.data_size : some(4096);
    envelope.args_size = below(2) ? envelope.args_size : (uint32_t)some(LARGEST_HEADER_ARGS);
    envelope.priority = below(2) ? envelope.priority : (int32_t)next_bits(&draws);
    envelope.number = below(2) ? envelope.number : (uint32_t)next_bits(&draws);
    envelope.kind = below(2) ? envelope.kind : (uint16_t)below(MESSAGE_KIND_COUNT);
    envelope.spread_from = below(2) ? envelope.spread_from : (uint16_t)next_bits(&draws);
    return envelope;
}

PROPERTY(messages_survive_a_chain_of_batches)
{
    static Envelope sent[BATCH_CAPACITY];
    unsigned char *bytes = some_bytes((size_t)2 * BATCH_CAPACITY);
    PacketPool pool = {};
    Envelope written = {}, read = {}, next = next_envelope(written);
    for (int batch = 0; batch < 50; batch++) {
        PacketHeader header = {.sender = (uint32_t)below(1 << 24)};
        Packet *packet = packet_create(&pool, header, packet_room_needed(&next));
        size_t count = 0;
        for (; packet_has_room(packet, &next); next = next_envelope(next), count++) {
            sent[count] = next;
            packet_append(packet, &written, &next, bytes + count, bytes + count + 1);
        }
        REQUIRE(count > 0 && packet->size <= packet->capacity);
        Fifo arrivals = {};
        packet_read_batch(packet->bytes, packet->size, &read, nullptr, &arrivals);
        packet_free(&pool, packet);
        for (size_t i = 0; i < count; i++) {
            Message *message = fifo_pop(&arrivals);
            REQUIRE(message && message->creditor == header.sender);
            REQUIRE(memcmp(&message->envelope, &sent[i], sizeof(Envelope)) == 0);
            REQUIRE(memcmp(message_args(message), bytes + i, sent[i].args_size) == 0);
            REQUIRE(memcmp(message_data(message), bytes + i + 1, sent[i].data_size) == 0);
            message_free(nullptr, message);
        }
        REQUIRE(!arrivals.first);
    }
    packet_pool_clear(&pool);
    free(bytes);
}

TCase *round_trip_tests(void)
{
    TCase *tests = tcase_create("round_trips");
    tcase_add_checked_fixture(tests, enter_scratch_folder, remove_scratch_folder);
    add_property(tests, objects_survive_a_buffer, 20);
    add_property(tests, objects_survive_a_part_and_damage_shows, 10);
    add_property(tests, a_manifest_survives_and_damage_shows, 10);
    add_property(tests, messages_survive_a_chain_of_batches, 10);
    return tests;
}
