#include "harness/compare.h"

#include "harness/text.h"
#include "launcher/require.h"

#include <string.h>

enum { SHOWN_OF_A_LINE = 200 };

typedef struct {
    const char *start;
    size_t size; /* with the newline, if it counts and there is one */
} Line;

typedef struct {
    Line *lines;
    size_t count;
} Lines;

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static int order_lines(const void *first, const void *second)
{
    const Line *a = first, *b = second;
    int order = memcmp(a->start, b->start, smaller(a->size, b->size));
    return order ? order : (a->size > b->size) - (a->size < b->size);
}

/* Which line comes last, and so may lack its newline, is also a matter of order. */
static Lines split(const Captured *output, bool any_order)
{
    size_t most = 1;
    for (size_t i = 0; i < output->size; i++)
        most += output->bytes[i] == '\n';
    Lines all = {require(calloc(most, sizeof(Line))), 0};
    for (const char *next = output->bytes, *end = next + output->size; next < end && all.count < most;) {
        const char *newline = memchr(next, '\n', (size_t)(end - next));
        size_t size = (size_t)((newline ? newline + 1 : end) - next);
        all.lines[all.count++] = (Line){next, newline && any_order ? size - 1 : size};
        next += size;
    }
    if (any_order)
        qsort(all.lines, all.count, sizeof(Line), order_lines);
    return all;
}

/* Of a long line, shows the part around `column`. */
static void put_line(FILE *stream, const char *label, const Lines *all, size_t index, size_t column,
                     bool any_order)
{
    if (index == all->count) {
        fprintf(stream, "  %s (the end of the output)\n", label);
        return;
    }
    Line line = all->lines[index];
    bool ended = line.size > 0 && line.start[line.size - 1] == '\n';
    size_t skipped = column - smaller(column, SHOWN_OF_A_LINE / 2), left = line.size - ended - skipped;
    char *text = text_from_bytes(line.start + skipped, smaller(left, SHOWN_OF_A_LINE));
    fprintf(stream, "  %s %s%s%s%s\n", label, skipped ? "..." : "", text, left > SHOWN_OF_A_LINE ? "..." : "",
            ended || any_order ? "" : " (no newline)");
    free(text);
}

static char *describe(const Lines *expected, const Lines *found, size_t index, bool any_order)
{
    size_t column = 0;
    if (index < smaller(expected->count, found->count)) {
        Line a = expected->lines[index], b = found->lines[index];
        while (column < smaller(a.size, b.size) && a.start[column] == b.start[column])
            column++;
    }
    TextBuilder builder;
    FILE *stream = text_begin(&builder);
    fprintf(stream, "line %zu%s:\n", index + 1, any_order ? " in sorted order" : "");
    put_line(stream, "expected:", expected, index, column, any_order);
    put_line(stream, "found:   ", found, index, column, any_order);
    return text_end(&builder);
}

char *compare_outputs(const Captured *expected, const Captured *found, bool any_order)
{
    if (expected->size == found->size && memcmp(expected->bytes, found->bytes, found->size) == 0)
        return NULL;
    Lines a = split(expected, any_order), b = split(found, any_order);
    size_t index = 0;
    while (index < smaller(a.count, b.count) && order_lines(&a.lines[index], &b.lines[index]) == 0)
        index++;
    char *difference = index == a.count && index == b.count ? NULL : describe(&a, &b, index, any_order);
    free(a.lines);
    free(b.lines);
    return difference;
}
