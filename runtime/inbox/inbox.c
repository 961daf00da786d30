#include "inbox/inbox.h"

#include "inbox/join.h"
#include "object/shard.h"

#include <inttypes.h>
#include <whimbrel/inbox.h>

/* The inboxes of the chare whose body runs. Each message that it was given has its `next` point here. */
[[gnu::tls_model("initial-exec")]] static thread_local const void *joining;

bool inbox_is_joining(const Message *message)
{
    return joining && message->next == joining;
}

/* Which messages to leave out would depend on timing. */
static bool is_complete(const Member *owner, const Join *join)
{
    if (join->expected != NOT_EXPECTED && join_count(join) > join->expected)
        whim_abort("too many messages for %s", join_describe(owner, join).text);
    return join_count(join) == join->expected;
}

static void line_up(Inboxes *inboxes, Join *join)
{
    Heap *messages = &join->messages;
    inboxes->args = memory_reserve(inboxes->args, &inboxes->args_capacity, messages->count, sizeof(void *));
    for (const void **args = inboxes->args; messages->count; args++) {
        int64_t key = messages->items[0].key;
        Message *message = heap_pop(messages);
        if (messages->count && messages->items[0].key == key)
            whim_abort("two messages have the key %" PRId64 " for %s", key,
                       join_name(inboxes->owner, join).text);
        message->next = (void *)inboxes;
        *args = message_args(message);
    }
}

static void run(void *self, Join *join, WhimJoin *body)
{
    Inboxes *inboxes = member_of(self)->inboxes;
    int64_t tag = join->tag, count = join_count(join);
    line_up(inboxes, join);
    join_retire(inboxes, join);
    joining = inboxes;
    body(self, tag, count, inboxes->args);
    joining = NULL;
    for (int64_t i = 0; i < count; i++)
        message_free(&this_worker->pool, message_holding(inboxes->args[i]));
}

void whim_inbox_accept(void *self, const void *args, WhimJoin *join, int64_t tag, int64_t key)
{
    Message *message = message_holding(args);
    /* The original is about to be freed, so it does not count among those that share the data. */
    bool shared = message->shared;
    Message *kept = message_clone(&this_worker->pool, message);
    kept->shared = shared;

    Join *open = join_for(member_of(self), method_of(message), tag);
    heap_push(&open->messages, key, kept);
    if (is_complete(member_of(self), open))
        run(self, open, join);
}

/* A message to the inbox itself, so that it follows the chare and its time counts as the inbox's. It has no
 * arguments, unlike any of the program's. */
static void send_resumption(void *self, const WhimMethod *inbox, int64_t tag)
{
    WhimMethod bare = *inbox;
    bare.entry.size = 0;
    whim_send_call(whim_self(self), &bare, &(WhimCall){.args = "", .data = &tag, .size = sizeof tag});
}

bool whim_inbox_resume(void *self, const void *args, WhimJoin *join)
{
    const Message *message = message_holding(args);
    if (message->envelope.args_size)
        return false;
    run(self, join_for(member_of(self), method_of(message), *(const int64_t *)message_data(message)), join);
    return true;
}

void whim_inbox_expect(void *self, const WhimMethod *inbox, int64_t tag, int64_t count)
{
    Member *owner = member_of(self);
    if (owner->worker != worker_sending("whim_expect"))
        whim_abort("whim_expect needs the `self` pointer of a chare on this worker");
    Join *join = join_for(owner, inbox, tag);
    if (count < 0)
        whim_abort("cannot expect %" PRId64 " messages for %s", count, join_name(owner, join).text);
    if (join->expected != NOT_EXPECTED)
        whim_abort("whim_expect was called twice for %s", join_name(owner, join).text);
    join->expected = count;
    if (is_complete(owner, join))
        send_resumption(self, inbox, tag);
}
