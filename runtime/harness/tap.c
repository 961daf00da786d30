#include "harness/tap.h"

#include <stdio.h>
#include <string.h>

/* Every line becomes a comment, so that none of a program's can pass for a result. */
static void comment(const char *indent, const char *text)
{
    while (text && *text) {
        int length = (int)strcspn(text, "\n");
        printf("# %s%.*s\n", indent, length, text);
        text += length + (text[length] == '\n');
    }
}

static void show_stream(const char *heading, const char *text)
{
    if (text) {
        comment("", heading);
        comment("  ", text);
    }
}

void tap_begin(const char *program, size_t run_count)
{
    printf("1..%zu\n", run_count);
    comment("", program);
    fflush(stdout);
}

void tap_add(const Result *result)
{
    printf("%s %zu - %s", result->verdict == FAILED ? "not ok" : "ok", result->number, result->name);
    if (result->verdict == SKIPPED)
        printf(" # SKIP %s", result->reason);
    putchar('\n');
    if (result->verdict == FAILED)
        comment("", result->reason);
    show_stream("standard output:", result->out);
    show_stream("standard error:", result->err);
    comment("", result->details);
    fflush(stdout);
}

void tap_end(const size_t tally[VERDICT_COUNT], const char *why_stopped)
{
    printf("# %zu passed, %zu failed, %zu skipped\n", tally[PASSED], tally[FAILED], tally[SKIPPED]);
    if (why_stopped)
        printf("Bail out! %s\n", why_stopped);
    fflush(stdout);
}
