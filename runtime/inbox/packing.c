/* Inboxes go by name, because a checkpoint may be read by a program that numbers its methods differently. */
#include "base/registry.h"
#include "inbox/inbox.h"
#include "inbox/join.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int64_t tag, expected;
    uint64_t count, args_size, name_size;
} JoinHeader;

typedef struct {
    int64_t key;
    uint64_t data_size;
} MessageHeader;

static void write_join(WhimPacker *packer, const Join *join)
{
    const WhimEntry *inbox = &join->inbox->entry;
    JoinHeader header = {join->tag, join->expected, join->messages.count, inbox->size,
                         strlen(inbox->name) + 1};
    whim_pack(packer, header);
    whim_pack_bytes(packer, (void *)inbox->name, header.name_size);
    for (size_t i = 0; i < join->messages.count; i++) {
        const Message *message = join->messages.items[i].value;
        MessageHeader label = {join->messages.items[i].key, message_full_size(message)};
        whim_pack(packer, label);
        whim_pack_bytes(packer, (void *)message_args(message), inbox->size);
        const Proxy *proxy = message_proxy(message);
        if (proxy) /* it is read back as ordinary data */
            proxy->pack(packer, proxy);
        else
            whim_pack_bytes(packer, (void *)message_data(message), label.data_size);
    }
}

static const WhimMethod *read_inbox(WhimPacker *packer, const JoinHeader *header)
{
    char *name = whim_pack_items(packer, NULL, header->name_size, 1);
    if (!name || name[header->name_size - 1])
        whim_abort("a chare's pack function did not read what it wrote");
    const WhimEntry *found = registry_named(WHIM_TABLE_METHODS, name);
    if (!found || found->size != header->args_size)
        whim_abort("a packed chare needs an inbox %s with arguments of %" PRIu64 " bytes", name,
                   header->args_size);
    free(name);
    return (const WhimMethod *)found;
}

static void read_message(WhimPacker *packer, Join *join, void *args)
{
    MessageHeader label;
    whim_pack(packer, label);
    const WhimEntry *inbox = &join->inbox->entry;
    whim_pack_bytes(packer, args, inbox->size);
    void *data = label.data_size ? whim_buffer_alloc(label.data_size) : NULL;
    whim_pack_bytes(packer, data, label.data_size);
    Envelope envelope = {
        .number = inbox->number, .args_size = (uint32_t)inbox->size, .data_size = label.data_size};
    heap_push(&join->messages, label.key, message_adopt(&this_worker->pool, &envelope, args, data));
}

static void read_join(WhimPacker *packer, Member *owner)
{
    JoinHeader header;
    whim_pack(packer, header);
    Join *join = join_for(owner, read_inbox(packer, &header), header.tag);
    join->expected = header.expected;
    void *args = memory_alloc(header.args_size);
    for (uint64_t i = 0; i < header.count; i++)
        read_message(packer, join, args);
    free(args);
}

void inboxes_mark_in_use(const void *self, bool *is_in_use)
{
    const Inboxes *inboxes = member_of(self)->inboxes;
    for (size_t slot = 0; inboxes && slot < inboxes->joins.capacity; slot++) {
        const Join *join = inboxes->joins.slots[slot].value;
        if (join)
            is_in_use[join->inbox->entry.number] = true;
    }
}

void inboxes_pack(WhimPacker *packer, void *object)
{
    Member *owner = member_of(object);
    uint64_t count = owner->inboxes ? owner->inboxes->joins.count : 0;
    whim_pack(packer, count);
    if (whim_unpacking(packer)) {
        for (uint64_t i = 0; i < count; i++)
            read_join(packer, owner);
    } else if (owner->inboxes) {
        const Table *joins = &owner->inboxes->joins;
        for (size_t i = 0; i < joins->capacity; i++)
            if (table_value_shuffled(joins, i))
                write_join(packer, table_value_shuffled(joins, i));
    }
}
