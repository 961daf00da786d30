#include "collective/partial.h"

#include "core/memory.h"

#include <stdlib.h>
#include <string.h>
#include <whimbrel/job.h>

enum {
    /* Unfolded runs grow and then shrink by powers of two, so at most two of each length wait at a time. */
    DEEPEST_STACK = 2 * 64,
    RUNS_WITHOUT_MALLOC = 128,
};

static Run *run_at(const Partial *partial, size_t offset)
{
    return (Run *)(partial->bytes + offset);
}

static size_t run_stride(const Run *run)
{
    return sizeof *run + round_up(run->size, WHIM_ALIGNMENT);
}

static void resize(Partial *partial, size_t size)
{
    partial->bytes = memory_reserve(partial->bytes, &partial->capacity, size, 1);
    partial->size = size;
}

/* Returns the offset of a new run without members. */
static size_t begin_run(Partial *partial, int64_t first)
{
    size_t offset = partial->size;
    resize(partial, offset + sizeof(Run));
    *run_at(partial, offset) = (Run){.first = first};
    return offset;
}

static void extend_last_run(Partial *partial, size_t offset, int64_t members, const void *values, size_t size)
{
    size_t end = offset + sizeof(Run) + run_at(partial, offset)->size;
    resize(partial, checked_sum(end + WHIM_ALIGNMENT - 1, size) & ~(size_t)(WHIM_ALIGNMENT - 1));
    if (size)
        memcpy(partial->bytes + end, values, size);
    run_at(partial, offset)->size += size;
    run_at(partial, offset)->members += members;
    partial->members += members;
}

void partial_add(Partial *partial, int64_t index, const void *values, size_t size)
{
    extend_last_run(partial, begin_run(partial, index), 1, values, size);
}

void partial_merge(Partial *partial, const void *bytes, size_t size)
{
    size_t start = partial->size;
    resize(partial, start + size);
    memcpy(partial->bytes + start, bytes, size);
    for (size_t offset = start; offset < partial->size; offset += run_stride(run_at(partial, offset)))
        partial->members += run_at(partial, offset)->members;
}

static int by_first(const void *left, const void *right)
{
    int64_t left_first = (*(const Run *const *)left)->first,
            right_first = (*(const Run *const *)right)->first;
    return (left_first > right_first) - (left_first < right_first);
}

/* Returns how many runs there are. */
static size_t list_in_order(const Partial *partial, const Run **runs)
{
    size_t count = 0;
    bool sorted = true;
    for (size_t offset = 0; offset < partial->size; offset += run_stride(runs[count++])) {
        runs[count] = run_at(partial, offset);
        sorted = sorted && (count == 0 || runs[count - 1]->first < runs[count]->first);
    }
    if (!sorted)
        qsort(runs, count, sizeof(const Run *), by_first);
    return count;
}

static bool are_siblings(const Run *left, const Run *right, int64_t collection_size)
{
    bool right_is_last = right->first + right->members == collection_size;
    return (left->first & left->members) == 0 &&
           (right->members == left->members || (right_is_last && right->members < left->members));
}

static void fold_siblings(const Run **runs, size_t count, Partial *folded, const WhimReducer *reducer,
                          int64_t collection_size)
{
    size_t stack[DEEPEST_STACK], depth = 0;
    for (size_t i = 0; i < count; i++) {
        stack[depth] = begin_run(folded, runs[i]->first);
        extend_last_run(folded, stack[depth++], runs[i]->members, run_values(runs[i]), runs[i]->size);
        for (; depth > 1; depth--) {
            Run *left = run_at(folded, stack[depth - 2]), *right = run_at(folded, stack[depth - 1]);
            if (!are_siblings(left, right, collection_size))
                break;
            if (left->size != right->size)
                whim_abort("members gave %zu and %zu values to one round of %s",
                           left->size / reducer->entry.size, right->size / reducer->entry.size,
                           reducer->entry.name);
            reducer->fold(left + 1, run_values(right), left->size / reducer->entry.size);
            left->members += right->members;
            folded->size = stack[depth - 1];
        }
    }
}

static void join(const Run **runs, size_t count, Partial *folded)
{
    size_t offset = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0)
            offset = begin_run(folded, runs[i]->first);
        extend_last_run(folded, offset, runs[i]->members, run_values(runs[i]), runs[i]->size);
    }
}

void partial_fold(const Partial *partial, Partial *folded, const WhimReducer *reducer,
                  int64_t collection_size)
{
    const Run *few[RUNS_WITHOUT_MALLOC];
    size_t most = partial->size / sizeof(Run);
    const Run **runs = most <= RUNS_WITHOUT_MALLOC ? few : memory_zeroed(most, sizeof(const Run *));
    size_t count = list_in_order(partial, runs);
    partial_reset(folded);
    if (reducer->fold)
        fold_siblings(runs, count, folded, reducer, collection_size);
    else
        join(runs, count, folded);
    if (runs != few)
        free(runs);
}

void partial_reset(Partial *partial)
{
    partial->size = 0;
    partial->members = 0;
}

void partial_close(Partial *partial)
{
    free(partial->bytes);
    *partial = (Partial){0};
}
