/* When batches go. These scenarios never open a device. */
#include "scenario.h"

#include <stdio.h>
#include <string.h>

/* Writes down each batch that it is given: "[ab][]" is a batch of two letters, then an empty one. */
typedef struct {
    WhimBatcher *batcher;
    char launches[64];
    WhimBatch *kept;
} Scribe;

static void scribe_destroy(void *chare)
{
    whim_batcher_destroy(((Scribe *)chare)->batcher);
}
WHIM_CHARE(Scribe, .destroy = scribe_destroy);

static void submit(Scribe *scribe, char letter)
{
    whim_batcher_submit(scribe->batcher, &letter, (WhimCallback){});
}

/* A batch that starts with '!' submits again from inside its launch. */
static void write_down(void *owner, WhimBatch *batch)
{
    Scribe *scribe = owner;
    const char *letters = whim_batch_requests(batch);
    int count = (int)whim_batch_count(batch);
    size_t used = strlen(scribe->launches);
    snprintf(scribe->launches + used, sizeof scribe->launches - used, "[%.*s]", count, letters);
    if (count > 0 && letters[0] == '!')
        submit(scribe, 'z');
    whim_batch_complete(batch, NULL, 0);
}

/* In `calls` a digit is an expect and anything else is a request. */
typedef struct {
    size_t capacity;
    char calls[16];
    char launches[32];
    uint64_t full_batches;
} Script;

WHIM_METHOD(Scribe, scribe_follow, Script)
{
    self->batcher = whim_batcher_create(
        self, &(WhimBatchRules){.request_size = 1, .capacity = args->capacity, .launch = write_down});
    for (const char *call = args->calls; *call; call++) {
        if (*call >= '0' && *call <= '9')
            whim_batcher_expect(self->batcher, *call - '0');
        else
            submit(self, *call);
    }
    if (strcmp(self->launches, args->launches) != 0)
        whim_abort("%s launched %s, not %s", args->calls, self->launches, args->launches);
    WhimBatcherStatistics statistics = whim_batcher_statistics(self->batcher);
    EXPECT(statistics.full_batches == args->full_batches);
    EXPECT(statistics.full_batches + statistics.expected_batches == statistics.batches);
    EXPECT(statistics.requests + 2 * statistics.batches == strlen(args->launches));
}

static void follow(const Script *script)
{
    whim_send(whim_chare(Scribe, 0), scribe_follow, script);
}

SCENARIO(batches_go_when_full_or_expected)
{
    static const Script scripts[] = {
        {0, "abc", "", 0},
        {0, "3ab", "", 0},
        {0, "3abc", "[abc]", 0},
        {0, "ab3c", "[abc]", 0},
        {0, "abc3", "[abc]", 0},
        {0, "0", "[]", 0},
        {0, "001a0", "[][][a][]", 0},
        {0, "2abcd2e", "[ab][cd]", 0},
        {1, "ab", "[a][b]", 2},
        {2, "abcde", "[ab][cd]", 2},
        {2, "5abcde", "[ab][cd][e]", 2},
        {2, "4abcd", "[ab][cd]", 1},
        {2, "abcd41e", "[ab][cd][e]", 2},
        {2, "!ab", "[!a][zb]", 2},
        {0, "1!2a", "[!][za]", 0},
    };
    for (size_t i = 0; i < sizeof scripts / sizeof *scripts; i++)
        follow(&scripts[i]);
}

/* These two end the job. */
SCENARIO(more_requests_than_expected)
{
    follow(&(Script){.calls = "abc2"});
}

SCENARIO(two_counts_for_one_round)
{
    follow(&(Script){.calls = "3a2"});
}

WHIM_METHOD(Scribe, scribe_answer, WhimNothing)
{
    WhimBatcherStatistics statistics = whim_batcher_statistics(self->batcher);
    EXPECT(statistics.idle_batches == 1 && statistics.batches == 1 && statistics.largest_batch == 2);
    char *letters = whim_batch_requests(self->kept);
    for (size_t i = 0; i < whim_batch_count(self->kept); i++)
        letters[i] += 'A' - 'a';
    whim_batch_complete(self->kept, letters, 1);
}

static void keep_for_later(void *owner, WhimBatch *batch)
{
    Scribe *scribe = owner;
    scribe->kept = batch;
    whim_send(whim_self(scribe), scribe_answer, WHIM_NOTHING);
}

typedef struct {
    WhimCallback first, second;
} Pair;

WHIM_METHOD(Scribe, scribe_submit_pair, Pair)
{
    WhimBatchRules rules = {.request_size = 1, .goes_when_idle = true, .launch = keep_for_later};
    /* A batcher that is destroyed must not launch. */
    self->batcher = whim_batcher_create(self, &rules);
    submit(self, 'x');
    whim_batcher_destroy(self->batcher);

    self->batcher = whim_batcher_create(self, &rules);
    whim_batcher_submit(self->batcher, "a", args->first);
    whim_batcher_submit(self->batcher, "b", args->second);
    EXPECT(self->kept == NULL);
}

SCENARIO(batch_goes_when_idle)
{
    WhimFuture *first = whim_future();
    WhimFuture *second = whim_future();
    whim_send(whim_chare(Scribe, whim_rank_count() - 1), scribe_submit_pair,
              &(Pair){whim_fulfil(first), whim_fulfil(second)});
    EXPECT(*(const char *)whim_wait(first) == 'A' && whim_future_size(first) == 1);
    EXPECT(*(const char *)whim_wait(second) == 'B' && whim_future_size(second) == 1);
}
