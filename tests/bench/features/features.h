/* Exercises of the runtime's features, each of a given size. They are timed from outside, by ../sweep.py. */
#ifndef TESTS_BENCH_FEATURES_H
#define TESTS_BENCH_FEATURES_H

#include <whimbrel.h>
#include <whimbrel/test.h>

typedef struct {
    const char *name;
    void (*run)(int64_t n);
    int64_t usual_size;
    const char *job;
    enum { GROWS, FLAT } memory; /* how it may go with n */
} Feature;

/* Each ends with a row of zeros. */
extern const Feature message_features[], collective_features[], element_features[], event_features[];

typedef struct {
    int64_t calls;
} Cell;
WHIM_DECLARE_CHARE(Cell);

/* Contributes 1 to a sum of integers. */
WHIM_DECLARE_METHOD(Cell, cell_count, WhimCallback);
/* Only adds to the cell's calls. */
WHIM_DECLARE_METHOD(Cell, cell_note, WhimReply);

/* Frees the future, and returns the first eight bytes of its result, if it has any. */
int64_t await(WhimFuture *future);
void await_quiescence(void);
/* Checks that so many members answer a broadcast. */
void count_cells(WhimCollection cells, int64_t expected);
/* Checks, once the job is quiescent, that the members have had so many calls in all. */
void count_calls(WhimCollection cells, int64_t expected);

/* The same numbers in every run, in no order. */
static inline int64_t scattered(int64_t i)
{
    return (int64_t)((uint64_t)i * 0x9e3779b97f4a7c15U >> 1);
}

#endif
