/* An inbox is a method that joins its messages. They may come in any order and any number of steps early; its
 * body runs once for a tag, when as many as the chare expects are in. What an inbox holds moves with its
 * chare, goes into checkpoints and is freed with it. */
#ifndef WHIMBREL_INBOX_H
#define WHIMBREL_INBOX_H

#include <whimbrel/message.h>

/* Defines an inbox. It is sent like any method, and .tag and .key are expressions of a message's `args`:
 *
 *     WHIM_INBOX(Block, block_edges, Edge, .tag = args->step, .key = args->side) { ... }
 *
 * The body sees `Type *self`, `int64_t tag`, `int64_t count` and the messages `const Args *args[count]`, in
 * rising order of key. whim_data and whim_take_data work on each; all are valid until the body returns.
 * Either expression may be left out, and is then 0. Two messages with one tag and one key end the job.
 *
 * WHIM_DECLARE_INBOX(Block, block_edges, Edge); lets other files, or earlier lines, send and expect it. */
#define WHIM_INBOX(Type, inbox, Args, ...)                                                                \
    WHIM_DECLARE_INBOX(Type, inbox, Args);                                                                \
    WHIM_STATIC_ASSERT(sizeof(Args) > 0, "an inbox needs arguments");                                     \
    static void whim_joined_##inbox(WhimSelfOf_##inbox *self, int64_t tag, int64_t count,                 \
                                    const WhimArgsOf_##inbox *const *args);                               \
    static void whim_join_##inbox(void *self, int64_t tag, int64_t count, const void *args) WHIM_NOEXCEPT \
    {                                                                                                     \
        whim_joined_##inbox((WhimSelfOf_##inbox *)self, tag, count,                                       \
                            (const WhimArgsOf_##inbox *const *)args);                                     \
    }                                                                                                     \
    WHIM_METHOD(Type, inbox, Args)                                                                        \
    {                                                                                                     \
        if (whim_inbox_resume(self, args, whim_join_##inbox))                                             \
            return;                                                                                       \
        WhimLabel whim_label = {.unused = 0, __VA_ARGS__};                                                \
        whim_inbox_accept(self, args, whim_join_##inbox, whim_label.tag, whim_label.key);                 \
    }                                                                                                     \
    static void whim_joined_##inbox(WHIM_UNUSED WhimSelfOf_##inbox *self, WHIM_UNUSED int64_t tag,        \
                                    WHIM_UNUSED int64_t count,                                            \
                                    WHIM_UNUSED const WhimArgsOf_##inbox *const *args)

#define WHIM_DECLARE_INBOX(Type, inbox, Args) \
    WHIM_DECLARE_METHOD(Type, inbox, Args);   \
    typedef Type WhimOwnerOfInbox_##inbox

/* Says how many messages with this tag the chare waits for, counting those that are in already; 0 is allowed.
 * The body never runs inside this call. A chare may wait for several tags at once, and may use a tag again
 * once the body has begun. Expecting a tag twice, or getting more than `count`, ends the job. A `self` of
 * another type, or a method that is no inbox, is a compile error. */
#define whim_expect(self, inbox, tag, count)                                                              \
    whim_inbox_expect(WHIM_IF_POINTS_TO(WhimOwnerOfInbox_##inbox, self, self), &whim_method_##inbox, tag, \
                      count)

/* What the macros above expand to. */
typedef struct WhimLabel {
    char unused;
    int64_t tag WHIM_OPTIONAL;
    int64_t key WHIM_OPTIONAL;
} WhimLabel;

typedef void WhimJoin(void *self, int64_t tag, int64_t count, const void *args);

WHIM_API void whim_inbox_expect(void *self, const WhimMethod *inbox, int64_t tag, int64_t count);
WHIM_API void whim_inbox_accept(void *self, const void *args, WhimJoin *join, int64_t tag, int64_t key);
/* Returns false unless the message is the runtime's own, which says that a join is complete. */
WHIM_API bool whim_inbox_resume(void *self, const void *args, WhimJoin *join);

#endif
