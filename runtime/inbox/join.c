#include "inbox/join.h"

#include "inbox/inbox.h"
#include "inbox/roster.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static TableKey key_of(const WhimMethod *inbox, int64_t tag)
{
    return (TableKey){inbox->entry.number, (uint64_t)tag};
}

static Inboxes *open_inboxes(Member *owner)
{
    Inboxes *inboxes = memory_zeroed(1, sizeof *inboxes);
    inboxes->owner = owner;
    roster_add(inboxes);
    return inboxes;
}

Join *join_for(Member *owner, const WhimMethod *inbox, int64_t tag)
{
    if (!owner->inboxes)
        owner->inboxes = open_inboxes(owner);
    Inboxes *inboxes = owner->inboxes;
    Join *join = table_find(&inboxes->joins, key_of(inbox, tag));
    if (join)
        return join;
    join = inboxes->spares ? inboxes->spares : memory_zeroed(1, sizeof *join);
    inboxes->spares = join->next_spare;
    *join = (Join){.inbox = inbox, .tag = tag, .expected = NOT_EXPECTED, .messages = join->messages};
    table_insert(&inboxes->joins, key_of(inbox, tag), join);
    return join;
}

void join_retire(Inboxes *inboxes, Join *join)
{
    table_remove(&inboxes->joins, key_of(join->inbox, join->tag));
    join->next_spare = inboxes->spares;
    inboxes->spares = join;
}

bool inboxes_are_empty(const void *self)
{
    const Inboxes *inboxes = member_of(self)->inboxes;
    return !inboxes || inboxes->joins.count == 0;
}

JoinName join_name(const Member *owner, const Join *join)
{
    JoinName name;
    snprintf(name.text, sizeof name.text, "%.100s %" PRId64 ", inbox %.100s, tag %" PRId64,
             join->inbox->type->entry.name, owner->chare.index, join->inbox->entry.name, join->tag);
    return name;
}

static int by_key(const void *left, const void *right)
{
    int64_t first = ((const HeapItem *)left)->key, second = ((const HeapItem *)right)->key;
    return (first > second) - (first < second);
}

JoinName join_describe(const Member *owner, const Join *join)
{
    enum { MOST_KEYS = 8 };
    JoinName line = join_name(owner, join);
    FILE *out = fmemopen(line.text, sizeof line.text, "a");
    if (!out)
        return line;
    if (join->expected == NOT_EXPECTED)
        fprintf(out, ": not expected yet, has %" PRId64, join_count(join));
    else
        fprintf(out, ": waits for %" PRId64 ", has %" PRId64, join->expected, join_count(join));
    /* A sorted array is still a heap. */
    if (join->messages.count > 1)
        qsort(join->messages.items, join->messages.count, sizeof(HeapItem), by_key);
    for (size_t i = 0; i < join->messages.count && i < MOST_KEYS; i++)
        fprintf(out, "%s%" PRId64, i ? ", " : " (by key: ", join->messages.items[i].key);
    if (join->messages.count)
        fputs(join->messages.count > MOST_KEYS ? ", ...)" : ")", out);
    fclose(out);
    return line;
}

static void free_join(void *value)
{
    Join *join = value;
    for (size_t i = 0; i < join->messages.count; i++)
        message_free(&this_worker->pool, join->messages.items[i].value);
    heap_close(&join->messages);
    free(join);
}

/* A driver that returns without waiting would otherwise hide a deadlock. A chare that merely stands ready for
 * more has no messages. */
static void warn_of_half_a_join(const Inboxes *inboxes)
{
    static atomic_flag warned[2] = {ATOMIC_FLAG_INIT, ATOMIC_FLAG_INIT}; /* one for each cause */
    for (size_t slot = 0; slot < inboxes->joins.capacity; slot++) {
        const Join *join = inboxes->joins.slots[slot].value;
        if (join && join->expected != NOT_EXPECTED && join_count(join) &&
            !atomic_flag_test_and_set_explicit(&warned[this_worker->stopped], memory_order_relaxed))
            fprintf(stderr, "whimbrel: rank %d: warning: %s in the middle of a join: %s\n", layout.rank,
                    this_worker->stopped ? "the job has ended" : "an element was deleted",
                    join_describe(inboxes->owner, join).text);
    }
}

void inboxes_close(void *self)
{
    Inboxes *inboxes = member_of(self)->inboxes;
    member_of(self)->inboxes = NULL;
    roster_remove(inboxes);
    if (this_worker->activity == IN_SHUTDOWN)
        warn_of_half_a_join(inboxes);
    table_clear(&inboxes->joins, free_join);
    for (Join *spare = inboxes->spares, *next; spare; spare = next) {
        next = spare->next_spare;
        free_join(spare);
    }
    free(inboxes->args);
    free(inboxes);
}
