#include "inbox/roster.h"

#include "inbox/inbox.h"

#include <pthread.h>
#include <stdlib.h>

/* A chare stays on the roster of the worker where it first used an inbox. It may have moved since, hence the
 * lock; there are several so that workers seldom meet at one. */
enum { ROSTERS = 64 };

typedef struct Roster {
    alignas(CACHE_LINE) pthread_mutex_t lock;
    Inboxes *first;
} Roster;

static Roster rosters[ROSTERS] = {[0 ... ROSTERS - 1] = {.lock = PTHREAD_MUTEX_INITIALIZER}};

void roster_add(Inboxes *inboxes)
{
    Roster *roster = inboxes->roster = &rosters[this_worker->index % ROSTERS];
    pthread_mutex_lock(&roster->lock);
    inboxes->link = &roster->first;
    inboxes->next = roster->first;
    if (inboxes->next)
        inboxes->next->link = &inboxes->next;
    roster->first = inboxes;
    pthread_mutex_unlock(&roster->lock);
}

void roster_remove(Inboxes *inboxes)
{
    pthread_mutex_lock(&inboxes->roster->lock);
    *inboxes->link = inboxes->next;
    if (inboxes->next)
        inboxes->next->link = inboxes->link;
    pthread_mutex_unlock(&inboxes->roster->lock);
}

typedef struct {
    const Member *owner;
    const Join *join;
} Finding;

typedef struct {
    const Worker *worker;
    bool expected;
    Finding *findings;
    size_t count, capacity;
} Search;

static void search_chare(Search *search, const Inboxes *inboxes)
{
    for (size_t slot = 0; slot < inboxes->joins.capacity; slot++) {
        const Join *join = inboxes->joins.slots[slot].value;
        if (!join || (join->expected != NOT_EXPECTED) != search->expected)
            continue;
        search->findings =
            memory_reserve(search->findings, &search->capacity, search->count + 1, sizeof(Finding));
        search->findings[search->count++] = (Finding){inboxes->owner, join};
    }
}

static int compare(int64_t first, int64_t second)
{
    return (first > second) - (first < second);
}

/* Where tags are steps, the chare that is furthest behind holds up the others. */
static int lowest_tag_first(const void *left, const void *right)
{
    const Finding *first = left, *second = right;
    int order = compare(first->join->tag, second->join->tag);
    return order ? order : compare(first->owner->chare.index, second->owner->chare.index);
}

static void note_joins(Search search, StallNotes *notes)
{
    for (Roster *roster = rosters; roster < rosters + ROSTERS; roster++) {
        pthread_mutex_lock(&roster->lock);
        for (const Inboxes *inboxes = roster->first; inboxes; inboxes = inboxes->next)
            if (inboxes->owner->worker == search.worker)
                search_chare(&search, inboxes);
        pthread_mutex_unlock(&roster->lock);
    }
    if (!search.findings)
        return;
    qsort(search.findings, search.count, sizeof(Finding), lowest_tag_first);
    for (const Finding *finding = search.findings; finding < search.findings + search.count; finding++)
        stall_note(notes, "%s", join_describe(finding->owner, finding->join).text);
    free(search.findings);
}

void inboxes_note_waits(const Worker *worker, StallNotes *notes)
{
    note_joins((Search){.worker = worker, .expected = true}, notes);
}

void inboxes_note_unexpected(const Worker *worker, StallNotes *notes)
{
    note_joins((Search){.worker = worker, .expected = false}, notes);
}
