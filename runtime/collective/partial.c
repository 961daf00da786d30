#include "collective/partial.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <whimbrel/job.h>

enum {
    /* Each run that waits to be folded meets the next one lower in the tree than the one before it. */
    DEEPEST_STACK = 64 + 2,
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
    if (size > partial->capacity)
        partial->bytes = memory_reserve(partial->bytes, &partial->capacity, size, 1);
    partial->size = size;
}

static void extend_last_run(Partial *partial, size_t offset, const Run *more)
{
    size_t end = offset + sizeof(Run) + run_at(partial, offset)->size;
    resize(partial, round_up(end + more->size, WHIM_ALIGNMENT));
    memcpy(partial->bytes + end, run_values(more), more->size);
    memset(partial->bytes + end + more->size, 0, partial->size - end - more->size);
    run_at(partial, offset)->size += more->size;
    run_at(partial, offset)->members += more->members;
    partial->members += more->members;
}

static void require_same_size(const WhimReducer *reducer, size_t left, size_t right)
{
    if (left != right)
        whim_abort("members gave %zu and %zu values to one round of %s",
                   (left < right ? left : right) / reducer->entry.size,
                   (left < right ? right : left) / reducer->entry.size, reducer->entry.name);
}

static void fold_values(const WhimReducer *reducer, Run *into, int64_t members, const void *values)
{
    size_t unit = reducer->entry.size;
    if (reducer->fold && into->size)
        reducer->fold(into + 1, values, into->size == unit ? 1 : into->size / unit);
    into->members += members;
}

static bool takes_any_order(const WhimReducer *reducer)
{
    return reducer == WHIM_SUM_INT64 || reducer == WHIM_MIN_INT64 || reducer == WHIM_MAX_INT64 ||
           reducer == WHIM_BARRIER;
}

static void append_run(Partial *partial, const Run *run, const void *values)
{
    size_t offset = partial->size;
    resize(partial,
           checked_sum(offset + sizeof *run + WHIM_ALIGNMENT - 1, run->size) & ~(size_t)(WHIM_ALIGNMENT - 1));
    memset(partial->bytes + partial->size - WHIM_ALIGNMENT, 0, WHIM_ALIGNMENT);
    *run_at(partial, offset) = *run;
    if (run->size)
        memory_copy_small(run_at(partial, offset) + 1, values, run->size);
    partial->members += run->members;
}

static bool are_full_siblings(const Run *left, const Run *right)
{
    return left->members == right->members && left->first + left->members == right->first &&
           (left->first & (2 * left->members - 1)) == 0;
}

/* Runs that come in order are folded at once, like the carries of a counter, so few are ever kept. With a
 * fold all runs have one size, which says where the last ones are. */
static void add_run(Partial *partial, const WhimReducer *reducer, const Run *run, const void *values)
{
    if (partial->members == 0 || (!reducer->fold && reducer != WHIM_BARRIER)) {
        append_run(partial, run, values);
        return;
    }
    require_same_size(reducer, run_at(partial, 0)->size, run->size);
    size_t stride = run_stride(run);
    Run *last = run_at(partial, partial->size - stride);
    if (!takes_any_order(reducer) && !are_full_siblings(last, run)) {
        append_run(partial, run, values);
        return;
    }
    fold_values(reducer, last, run->members, values);
    partial->members += run->members;
    for (; partial->size > stride; partial->size -= stride) {
        Run *left = run_at(partial, partial->size - 2 * stride);
        if (!are_full_siblings(left, last))
            return;
        fold_values(reducer, left, last->members, run_values(last));
        last = left;
    }
}

void partial_add(Partial *partial, const WhimReducer *reducer, int64_t index, const void *values, size_t size)
{
    add_run(partial, reducer, &(Run){.first = index, .members = 1, .size = size}, values);
}

void partial_merge(Partial *partial, const WhimReducer *reducer, const void *bytes, size_t size)
{
    for (size_t offset = 0; offset < size;) {
        const Run *run = (const Run *)((const char *)bytes + offset);
        add_run(partial, reducer, run, run_values(run));
        offset += run_stride(run);
    }
}

static int by_first(const void *left, const void *right)
{
    int64_t left_first = (*(const Run *const *)left)->first,
            right_first = (*(const Run *const *)right)->first;
    return (left_first > right_first) - (left_first < right_first);
}

/* qsort takes longer than the rest of a small reduction. */
static void sort_few(const Run **runs, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const Run *run = runs[i];
        size_t at = i;
        for (; at > 0 && runs[at - 1]->first > run->first; at--)
            runs[at] = runs[at - 1];
        runs[at] = run;
    }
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
    if (!sorted && count <= RUNS_WITHOUT_MALLOC)
        sort_few(runs, count);
    else if (!sorted)
        qsort(runs, count, sizeof(const Run *), by_first);
    return count;
}

/* How many indices the smallest subtree spans that holds both of these different ones. */
static uint64_t common_span(int64_t left, int64_t right)
{
    return UINT64_C(2) << (63 - __builtin_clzll((uint64_t)(left ^ right)));
}

static bool fill_their_subtree(const Run *left, const Run *right, Coverage coverage)
{
    uint64_t span = common_span(left->first, right->first);
    uint64_t room = (uint64_t)coverage.index_limit - ((uint64_t)left->first & ~(span - 1));
    return coverage.is_whole || (uint64_t)(left->members + right->members) == (span < room ? span : room);
}

/* Where in `folded` the runs are that may yet be folded. They are its last ones. */
typedef struct {
    size_t offsets[DEEPEST_STACK];
    size_t depth;
} Stack;

/* Folds the subtrees that end before `next`, or all if that is NULL. */
static void fold_stack(Stack *stack, Partial *folded, const Run *next, const WhimReducer *reducer,
                       Coverage coverage)
{
    for (; stack->depth > 1; stack->depth--) {
        Run *left = run_at(folded, stack->offsets[stack->depth - 2]);
        const Run *right = run_at(folded, stack->offsets[stack->depth - 1]);
        if (next && common_span(right->first, next->first) < common_span(left->first, right->first))
            return;
        if (!fill_their_subtree(left, right, coverage)) {
            stack->depth = 0;
            return;
        }
        fold_values(reducer, left, right->members, run_values(right));
        folded->size = stack->offsets[stack->depth - 1];
    }
}

static void fold_subtrees(const Run **runs, size_t count, Partial *folded, const WhimReducer *reducer,
                          Coverage coverage)
{
    Stack stack;
    stack.depth = 0;
    for (size_t i = 0; i < count; i++) {
        stack.offsets[stack.depth++] = folded->size;
        append_run(folded, runs[i], run_values(runs[i]));
        fold_stack(&stack, folded, i + 1 < count ? runs[i + 1] : NULL, reducer, coverage);
    }
}

static void join(const Run **runs, size_t count, Partial *folded, Coverage coverage)
{
    size_t offset = 0;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && (coverage.is_whole || runs[i - 1]->first + runs[i - 1]->members == runs[i]->first)) {
            extend_last_run(folded, offset, runs[i]);
        } else {
            offset = folded->size;
            append_run(folded, runs[i], run_values(runs[i]));
        }
    }
}

const Partial *partial_fold(const Partial *partial, Partial *folded, const WhimReducer *reducer,
                            Coverage coverage)
{
    if (partial->size == 0 || partial->size == run_stride(run_at(partial, 0)))
        return partial;
    const Run *few[RUNS_WITHOUT_MALLOC];
    size_t most = partial->size / sizeof(Run);
    const Run **runs = most <= RUNS_WITHOUT_MALLOC ? few : memory_alloc(most * sizeof(const Run *));
    size_t count = list_in_order(partial, runs);
    partial_reset(folded);
    if (reducer->fold)
        fold_subtrees(runs, count, folded, reducer, coverage);
    else
        join(runs, count, folded, coverage);
    if (runs != few)
        free(runs);
    return folded;
}

void partial_reset(Partial *partial)
{
    partial->size = 0;
    partial->members = 0;
}

void partial_close(Partial *partial)
{
    free(partial->bytes);
    *partial = (Partial){};
}
