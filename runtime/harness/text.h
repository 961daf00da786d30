/* Turns any bytes into text that a terminal, an XML parser or a shell accepts. The caller frees results. */
#ifndef WHIM_HARNESS_TEXT_H
#define WHIM_HARNESS_TEXT_H

#include <stddef.h>
#include <stdio.h>

[[gnu::format(printf, 1, 2)]] char *text_format(const char *format, ...);

/* Keeps printable UTF-8, tabs and newlines, and spells every other byte as \xNN. */
char *text_from_bytes(const char *bytes, size_t size);

/* Writes `word` on one line, so that a shell reads it back as one word with the same bytes. */
void text_put_shell_word(FILE *stream, const char *word);

/* A string that grows as `stream` is written. It must not move between the two calls. */
typedef struct {
    FILE *stream;
    char *text;
    size_t size;
} TextBuilder;

FILE *text_begin(TextBuilder *builder);
char *text_end(TextBuilder *builder);

#endif
