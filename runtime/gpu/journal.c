#include "gpu/journal.h"

#include "base/memory.h"

#include <stdlib.h>

void journal_init(Journal *journal)
{
    *journal = (Journal){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void journal_destroy(Journal *journal)
{
    pthread_mutex_destroy(&journal->lock);
    free(journal->entries);
}

void journal_add(Journal *journal, const char *operation)
{
    pthread_mutex_lock(&journal->lock);
    uint64_t completed = atomic_load_explicit(&journal->completed, memory_order_relaxed);
    size_t kept = 0;
    for (size_t i = 0; i < journal->count; i++) {
        JournalEntry entry = journal->entries[i];
        if (entry.position > completed && entry.operation != operation)
            journal->entries[kept++] = entry;
    }
    journal->entries = memory_reserve(journal->entries, &journal->capacity, kept + 1, sizeof(JournalEntry));
    journal->entries[kept] =
        (JournalEntry){operation, 1 + atomic_fetch_add_explicit(&journal->launched, 1, memory_order_release)};
    journal->count = kept + 1;
    pthread_mutex_unlock(&journal->lock);
}

void journal_complete(Journal *journal, uint64_t position)
{
    /* Relaxed: it guards no other data, and the message that announces the completion orders it. */
    uint64_t known = atomic_load_explicit(&journal->completed, memory_order_relaxed);
    while (known < position &&
           !atomic_compare_exchange_weak_explicit(&journal->completed, &known, position, memory_order_relaxed,
                                                  memory_order_relaxed))
        continue;
}

uint64_t journal_unfinished(Journal *journal)
{
    uint64_t launched = atomic_load_explicit(&journal->launched, memory_order_acquire);
    return atomic_load_explicit(&journal->completed, memory_order_relaxed) < launched ? launched : 0;
}

void journal_list(Journal *journal, FILE *out, size_t *listed)
{
    pthread_mutex_lock(&journal->lock);
    uint64_t completed = atomic_load_explicit(&journal->completed, memory_order_relaxed);
    for (size_t i = 0; i < journal->count; i++)
        if (journal->entries[i].position > completed)
            (void)fprintf(out, "%s%s", (*listed)++ ? ", " : "", journal->entries[i].operation);
    pthread_mutex_unlock(&journal->lock);
}
