#include "base/message.h"

#include "base/buffer.h"

#include <stdlib.h>

/* Blocks wander between threads, so one must not begin in the cache line where its neighbour ends: two
 * workers would write to that line for the rest of the job. aligned_alloc is several times slower. */
Message *message_allocate(MessagePool *pool, size_t body_size)
{
    bool small = body_size <= SMALL_BODY;
    char *allocation =
        memory_alloc(CACHE_LINE - alignof(max_align_t) + sizeof(Message) + (small ? SMALL_BODY : body_size));
    uint8_t lead = (uint8_t)(-(uintptr_t)allocation % CACHE_LINE);
    Message *message = (Message *)(allocation + lead);
    *message = (Message){.creditor = NO_CREDITOR, .small = small, .lead = lead};
    if (pool)
        pool->allocations++;
    return message;
}

static void deallocate(Message *message)
{
    free((char *)message - message->lead);
}

Message *message_adopt(MessagePool *pool, const Envelope *envelope, const void *args, void *buffer)
{
    Message *message = message_begin(pool, envelope, args, envelope_data_offset(envelope));
    message->buffer = buffer;
    return message;
}

Message *message_create_with_data(MessagePool *pool, const Envelope *envelope, const void *args,
                                  const void *data)
{
    size_t offset = envelope_data_offset(envelope), size = envelope->data_size;
    if (size > SMALL_BODY || offset + size > SMALL_BODY)
        return message_adopt(pool, envelope, args, buffer_copy_of(data, size));
    Message *message = message_begin(pool, envelope, args, offset + size);
    memory_copy_small(message->body + offset, data, size);
    return message;
}

Message *message_with_data_of(MessagePool *pool, Message *original, const Envelope *envelope,
                              const void *args)
{
    if (!original->buffer)
        return message_create(pool, envelope, args, message_data(original));
    Message *copy = message_adopt(pool, envelope, args, buffer_retain(original->buffer));
    copy->shared = original->shared = true;
    return copy;
}

void message_release(MessagePool *pool, Message *message)
{
    whim_buffer_free(message->buffer);
    message->buffer = NULL;
    if (!message_recycle(pool, message))
        deallocate(message);
}

void message_pool_clear(MessagePool *pool)
{
    for (Message *block = pool->blocks, *next; block; block = next) {
        next = block->next;
        deallocate(block);
    }
    *pool = (MessagePool){};
}

void *message_take_data(Message *message)
{
    if (!message->buffer || message->shared)
        return buffer_copy_of(message_data(message), message->envelope.data_size);
    message->shared = true;
    return buffer_retain(message->buffer);
}
