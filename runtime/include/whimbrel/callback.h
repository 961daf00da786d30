/* Callbacks say where a result goes: to a method, or to a future that the driver waits on. */
#ifndef WHIMBREL_CALLBACK_H
#define WHIMBREL_CALLBACK_H

#include <whimbrel/message.h>

/* A plain value, valid in any process. A zeroed one discards its result. */
typedef struct WhimCallback {
    WhimChare target;
    int64_t tag;
    uint32_t kind, method;
} WhimCallback;

/* The arguments of a method that a callback calls; the result itself is whim_data(args). */
typedef struct WhimReply {
    int64_t tag;
} WhimReply;

/* whim_callback(chare, method, tag) calls one chare; whim_callback_all(collection, method, tag) calls every
 * member. The method takes WhimReply; any other is a compile error. */
#define whim_callback(chare, method, tag) whim_callback_create(chare, WHIM_REPLY_METHOD(method), tag)
#define whim_callback_all(collection, method, tag) \
    whim_callback_all_create(collection, WHIM_REPLY_METHOD(method), tag)

#define WHIM_REPLY_METHOD(method) \
    WHIM_IF_POINTS_TO(WhimReply, (WhimArgsOf_##method *)0, &whim_method_##method)
enum { WHIM_CALLBACK_TO_CHARE = 1 };
static inline WhimCallback whim_callback_create(WhimChare chare, const WhimMethod *method, int64_t tag)
{
    WhimCallback callback = {chare, tag, WHIM_CALLBACK_TO_CHARE, method->entry.label};
    return callback;
}
WHIM_API WhimCallback whim_callback_all_create(WhimCollection collection, const WhimMethod *method,
                                               int64_t tag);

/* Delivers a result. Always a message: the method never runs inside this call. */
WHIM_HOT_API void whim_reply(WhimCallback callback, const void *data, size_t size);
/* The same without the copy: hands over a block from whim_buffer_alloc. */
WHIM_API void whim_reply_buffer(WhimCallback callback, void *buffer, size_t size);

/* Futures belong to the driver. Each takes one result. */
typedef struct WhimFuture WhimFuture;
WHIM_API WhimFuture *whim_future(void);
WHIM_API WhimCallback whim_fulfil(WhimFuture *future);
/* Runs the scheduler until the result is in. The result is aligned to 16 bytes and lives as long as the
 * future. */
WHIM_API const void *whim_wait(WhimFuture *future);
WHIM_API size_t whim_future_size(const WhimFuture *future);
/* A result that arrives later is discarded. Futures that the driver leaves are freed with the job. */
WHIM_API void whim_future_free(WhimFuture *future);

/* The macro only adds the caller's file and line, for the report of a stall. */
#define whim_wait(...) whim_wait_at((__VA_ARGS__), WHIM_SITE(__LINE__))
#define WHIM_SITE(line) __FILE__ ":" WHIM_QUOTE(line)
#define WHIM_QUOTE(text) #text
WHIM_API const void *whim_wait_at(WhimFuture *future, const char *site);

#endif
