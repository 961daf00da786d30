/* A message is an envelope, fixed-size arguments and variable-length data. Small data follows the arguments
 * in the message's body; other data is in a buffer. */
#ifndef WHIM_BASE_MESSAGE_H
#define WHIM_BASE_MESSAGE_H

#include "base/buffer.h"
#include "base/memory.h"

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
    MESSAGE_SEED,
    MESSAGE_SEED_REQUEST,
    MESSAGE_INVOKE_SPAWNED,
    MESSAGE_AWAIT_QUIESCENCE,
    /* The rest are not work: the waves that count work must not count themselves. */
    MESSAGE_COUNT_REQUEST,
    MESSAGE_COUNT_REPLY,
    MESSAGE_QUESTION,
    MESSAGE_ANSWER,
    MESSAGE_STOP,
    MESSAGE_PROBE,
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

/* A message's creditor is the sender whose window it occupies until it runs: the number of a worker in
 * another process, or LOCAL_CREDITORS minus the index of one in this process. */
enum { NO_CREDITOR = -1, LOCAL_CREDITORS = -2 };

/* No message adds more to its sender's backlog, so that a few huge ones never make it wait. */
enum { HEAVIEST_BACKLOG = 512 << 10 };

typedef struct Message {
    struct Message *next;
    void *buffer;
    int creditor;
    bool small;   /* a block of a pool */
    bool shared;  /* others may hold the buffer, so taking the data means copying it */
    uint8_t lead; /* bytes of its allocation that come before it */
    Envelope envelope;
    alignas(WHIM_ALIGNMENT) unsigned char body[];
} Message;

/* The largest body that fits a pool's block and a ring's slot. */
enum { SMALL_BODY = 272 };

/* Without recycling, ASan sees every use of a message after its method has returned. */
#ifdef __SANITIZE_ADDRESS__
enum { MESSAGE_POOL_LIMIT = 1 };
#else
enum { MESSAGE_POOL_LIMIT = 4096 };
#endif

/* One thread's free blocks, which have no buffer and no creditor. A block may be freed into another pool than
 * it came from. */
typedef struct {
    Message *blocks;
    size_t count;
    uint64_t allocations; /* messages that had to come from malloc */
} MessagePool;

/* Copies the arguments and takes over the buffer. */
Message *message_adopt(MessagePool *pool, const Envelope *envelope, const void *args, void *buffer);
/* The copy shares the buffer with the original. */
Message *message_with_data_of(MessagePool *pool, Message *original, const Envelope *envelope,
                              const void *args);

static inline Message *message_clone(MessagePool *pool, Message *message)
{
    return message_with_data_of(pool, message, &message->envelope, message->body);
}

void message_pool_clear(MessagePool *pool);

/* The slow halves of the inline functions below. */
Message *message_allocate(MessagePool *pool, size_t body_size);
Message *message_create_with_data(MessagePool *pool, const Envelope *envelope, const void *args,
                                  const void *data);
void message_release(MessagePool *pool, Message *message);

/* A message's data as a buffer that the caller owns. */
void *message_take_data(Message *message);

static inline size_t envelope_data_offset(const Envelope *envelope)
{
    return round_up(envelope->args_size, WHIM_ALIGNMENT);
}

/* Inlined, the caller's envelope is written straight into the block. A copy would wait for those stores. */
static ALWAYS_INLINE Message *message_begin(MessagePool *pool, const Envelope *envelope, const void *args,
                                            size_t body_size)
{
    Message *message = pool && body_size <= SMALL_BODY ? pool->blocks : NULL;
    if (LIKELY(message)) {
        pool->blocks = message->next;
        pool->count--;
    } else {
        message = message_allocate(pool, body_size);
    }
    message->envelope = *envelope;
    if (args)
        memory_copy_small(message->body, args, envelope->args_size);
    return message;
}

/* Copies the arguments and the data. A thread without a pool passes NULL. */
static inline Message *message_create(MessagePool *pool, const Envelope *envelope, const void *args,
                                      const void *data)
{
    if (data && envelope->data_size)
        return message_create_with_data(pool, envelope, args, data);
    return message_begin(pool, envelope, args, envelope_data_offset(envelope));
}

static inline bool message_recycle(MessagePool *pool, Message *message)
{
    if (!message->small || !pool || pool->count == MESSAGE_POOL_LIMIT)
        return false;
    message->creditor = NO_CREDITOR;
    message->shared = false;
    message->next = pool->blocks;
    pool->blocks = message;
    pool->count++;
    return true;
}

static inline void message_free(MessagePool *pool, Message *message)
{
    if (message->buffer || !message_recycle(pool, message))
        message_release(pool, message);
}

static inline bool message_is_work(const Message *message)
{
    return message->envelope.kind < MESSAGE_COUNT_REQUEST;
}

static inline const void *message_args(const Message *message)
{
    return message->body;
}

/* The inverse of message_args. */
static inline Message *message_holding(const void *args)
{
    return (Message *)((const char *)args - offsetof(Message, body));
}

static inline const void *message_data(const Message *message)
{
    return message->buffer ? message->buffer : message->body + envelope_data_offset(&message->envelope);
}

/* NULL unless the data is on a device. The envelope then counts none. */
static inline Proxy *message_proxy(const Message *message)
{
    bool may_be = message->buffer && message->envelope.data_size == 0;
    return may_be && buffer_is_proxy(message->buffer) ? message->buffer : NULL;
}

/* Of the data, wherever it is. */
static inline size_t message_full_size(const Message *message)
{
    const Proxy *proxy = message_proxy(message);
    return proxy ? proxy->size : message->envelope.data_size;
}

#endif
