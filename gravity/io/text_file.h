/* Small text files as people save them: with or without a byte-order mark, and with any line endings. */
#ifndef GRAVITY_IO_TEXT_FILE_H
#define GRAVITY_IO_TEXT_FILE_H

#include "io/failure.h"

#include <stddef.h>

typedef struct {
    const char *kind; /* for messages: "a text file of parameters" */
    /* Gets each line that is not blank or a # comment, without its indentation, and may change it. */
    bool (*parse_line)(void *context, char *line, Failure *failure);
    void *context;
} LineParser;

bool text_file_read(const LineParser *parser, const char *path, Failure *failure);
/* `text` has a NUL after its `size` bytes, and is cut up in place. `path` is for messages. */
bool text_file_parse(const LineParser *parser, const char *path, char *text, size_t size, Failure *failure);

char *skip_blanks(char *text);
/* Ends the text at `end`, less any blanks before it. */
void cut_text(char *text, char *end);

constexpr double LARGEST_COUNT = 0x1p53;

/* Accepts any spelling of a finite number, and nothing after it. */
bool parse_number(const char *text, double *number);
/* A whole number from 0 to 2^53, which may be spelt like 1e6. */
bool parse_count(const char *text, double *number);

#endif
