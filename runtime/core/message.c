#include "core/message.h"

#include "core/buffer.h"

#include <stdlib.h>
#include <string.h>

/* Without recycling, ASan sees every use of a message after its method has returned. */
#ifdef __SANITIZE_ADDRESS__
enum { POOL_LIMIT = 1 };
#else
enum { POOL_LIMIT = 4096 };
#endif

static Message *begin(MessagePool *pool, const Envelope *envelope, const void *args, size_t body_size)
{
    bool small = body_size <= SMALL_BODY;
    Message *message = small && pool ? pool->blocks : NULL;
    if (message) {
        pool->blocks = message->next;
        pool->count--;
    } else {
        message = memory_alloc(sizeof *message + (small ? SMALL_BODY : body_size));
        if (pool)
            pool->allocations++;
    }
    message->buffer = NULL;
    message->creditor = NO_CREDITOR;
    message->small = small;
    message->shared = false;
    message->envelope = *envelope;
    if (args)
        memcpy(message->body, args, envelope->args_size);
    return message;
}

Message *message_adopt(MessagePool *pool, const Envelope *envelope, const void *args, void *buffer)
{
    Message *message = begin(pool, envelope, args, envelope_data_offset(envelope));
    message->buffer = buffer;
    return message;
}

Message *message_create(MessagePool *pool, const Envelope *envelope, const void *args, const void *data)
{
    size_t offset = envelope_data_offset(envelope), size = envelope->data_size;
    if (!data || size == 0)
        return begin(pool, envelope, args, offset);
    if (size > SMALL_BODY || offset + size > SMALL_BODY)
        return message_adopt(pool, envelope, args, buffer_copy_of(data, size));
    Message *message = begin(pool, envelope, args, offset + size);
    memcpy(message->body + offset, data, size);
    return message;
}

Message *message_clone(MessagePool *pool, Message *message)
{
    if (!message->buffer)
        return message_create(pool, &message->envelope, message->body, message_data(message));
    Message *copy = message_adopt(pool, &message->envelope, message->body, buffer_retain(message->buffer));
    copy->shared = message->shared = true;
    return copy;
}

void message_free(MessagePool *pool, Message *message)
{
    if (message->buffer)
        whim_buffer_free(message->buffer);
    if (!message->small || !pool || pool->count == POOL_LIMIT) {
        free(message);
        return;
    }
    message->next = pool->blocks;
    pool->blocks = message;
    pool->count++;
}

void message_pool_clear(MessagePool *pool)
{
    for (Message *block = pool->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *pool = (MessagePool){0};
}

void *message_take_data(Message *message)
{
    if (!message->buffer || message->shared)
        return buffer_copy_of(message_data(message), message->envelope.data_size);
    message->shared = true;
    return buffer_retain(message->buffer);
}
