/* The names of a stream's operations that are not known to have completed. CUDA reports a fault long after
 * the launch and without a name, so these are the suspects. */
#ifndef WHIMBREL_GPU_JOURNAL_H
#define WHIMBREL_GPU_JOURNAL_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
    const char *operation; /* may dangle once completed */
    uint64_t position;     /* of its latest launch */
} JournalEntry;

typedef struct {
    pthread_mutex_t lock;  /* against a reader that has found a fault */
    JournalEntry *entries; /* `count` distinct names, in the order of their latest launches */
    size_t count, capacity;
    _Atomic uint64_t launched, completed; /* operations so far */
} Journal;

void journal_init(Journal *journal);
void journal_destroy(Journal *journal);
void journal_add(Journal *journal, const char *operation);
/* The first `position` operations have completed. Any thread; never blocks. */
void journal_complete(Journal *journal, uint64_t position);
/* The number launched, or 0 if all are known to have completed. Any thread. */
uint64_t journal_unfinished(Journal *journal);
/* Continues a comma-separated list that has `*listed` names. Any thread. */
void journal_list(Journal *journal, FILE *out, size_t *listed);

#endif
