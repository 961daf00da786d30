/* A message is an envelope, fixed-size arguments and variable-length data. Small data follows the arguments
 * in the message's body; other data is in a buffer. */
#ifndef WHIM_CORE_MESSAGE_H
#define WHIM_CORE_MESSAGE_H

#include "core/memory.h"

#include <whimbrel/message.h>

/* Each kind has a handler in scheduler.c. */
typedef enum {
    MESSAGE_INVOKE,
    MESSAGE_BROADCAST,
    MESSAGE_CREATE,
    MESSAGE_REDUCE,
    MESSAGE_FORWARDED,
    MESSAGE_MIGRATION,
    MESSAGE_FULFIL,
    MESSAGE_FUNCTION,
    MESSAGE_CANCEL_TIMER,
    MESSAGE_AWAIT_QUIESCENCE,
    /* The rest are not work: the waves that count work must not count themselves. */
    MESSAGE_COUNT_REQUEST,
    MESSAGE_COUNT_REPLY,
    MESSAGE_QUESTION,
    MESSAGE_ANSWER,
    MESSAGE_STOP,
    MESSAGE_KIND_COUNT
} MessageKind;

/* What travels in front of the arguments, between threads and between processes. */
typedef struct {
    uint64_t collection;
    int64_t index; /* of the chare or the future; in a message about a whole collection, its size */
    uint64_t data_size;
    uint32_t args_size;
    int32_t priority;
    uint32_t number; /* of the method, type or reducer */
    uint16_t kind;
    uint16_t spread_from; /* nonzero while a broadcast must still be passed on: its first rank plus one */
} Envelope;

enum { NO_CREDITOR = -1 };

typedef struct Message {
    struct Message *next;
    void *buffer;
    int creditor; /* the worker in another process whose send window this message occupies */
    bool small;   /* a block of a pool */
    bool shared;  /* others may hold the buffer, so taking the data means copying it */
    Envelope envelope;
    _Alignas(WHIM_ALIGNMENT) unsigned char body[];
} Message;

/* The largest body that fits a pool's block and a ring's slot. */
enum { SMALL_BODY = 272 };

/* One thread's free blocks. A block may be freed into another pool than it came from. */
typedef struct {
    Message *blocks;
    size_t count;
    uint64_t allocations; /* messages that had to come from malloc */
} MessagePool;

/* Copies the arguments and the data. A thread without a pool passes NULL. */
Message *message_create(MessagePool *pool, const Envelope *envelope, const void *args, const void *data);
/* Copies the arguments and takes over the buffer. */
Message *message_adopt(MessagePool *pool, const Envelope *envelope, const void *args, void *buffer);
/* The copy shares the buffer with the original. */
Message *message_clone(MessagePool *pool, Message *message);
void message_free(MessagePool *pool, Message *message);
void message_pool_clear(MessagePool *pool);

/* A message's data as a buffer that the caller owns. */
void *message_take_data(Message *message);

static inline size_t envelope_data_offset(const Envelope *envelope)
{
    return round_up(envelope->args_size, WHIM_ALIGNMENT);
}

static inline bool message_is_work(const Message *message)
{
    return message->envelope.kind < MESSAGE_COUNT_REQUEST;
}

static inline const void *message_args(const Message *message)
{
    return message->body;
}

static inline const void *message_data(const Message *message)
{
    return message->buffer ? message->buffer : message->body + envelope_data_offset(&message->envelope);
}

#endif
