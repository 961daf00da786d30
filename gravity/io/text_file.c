#include "io/text_file.h"

#include "io/memory.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

constexpr int LARGEST_FILE = 1 << 20;

/* Text pasted from a web page has no-break spaces, which look like any other. */
static size_t blank_size(const char *text)
{
    if (strncmp(text, "\xC2\xA0", 2) == 0)
        return 2;
    return isspace((unsigned char)*text) ? 1 : 0;
}

char *skip_blanks(char *text)
{
    while (blank_size(text))
        text += blank_size(text);
    return text;
}

void cut_text(char *text, char *end)
{
    *end = '\0';
    char *kept = text;
    for (char *next = skip_blanks(text); *next; next = skip_blanks(kept))
        kept = next + 1;
    *kept = '\0';
}

bool parse_number(const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*number);
}

bool parse_count(const char *text, double *number)
{
    return parse_number(text, number) && *number >= 0 && *number <= LARGEST_COUNT &&
           *number == floor(*number);
}

bool text_file_parse(const LineParser *parser, const char *path, char *text, size_t size, Failure *failure)
{
    static const char utf8_mark[] = "\xEF\xBB\xBF";
    if (strncmp(text, "\xFF\xFE", 2) == 0 || strncmp(text, "\xFE\xFF", 2) == 0)
        return FAIL(failure, "%s: is saved as UTF-16; save it as UTF-8", path);
    if (strlen(text) != size)
        return FAIL(failure, "%s: is not %s", path, parser->kind);
    if (strncmp(text, utf8_mark, strlen(utf8_mark)) == 0)
        text += strlen(utf8_mark);
    for (int number = 1; *text; number++) {
        char *line = text;
        char *end = line + strcspn(line, "\r\n");
        text = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        line = skip_blanks(line);
        Failure cause;
        if (*line != '\0' && *line != '#' && !parser->parse_line(parser->context, line, &cause))
            return FAIL(failure, "%s:%d: %s", path, number, cause.text);
    }
    return true;
}

bool text_file_read(const LineParser *parser, const char *path, Failure *failure)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return FAIL_ERRNO(failure, path, "open");
    char *text = allocate(LARGEST_FILE + 1, 1);
    size_t size = fread(text, 1, LARGEST_FILE, file);
    bool ok = !ferror(file) || FAIL_ERRNO(failure, path, "read");
    fclose(file);
    if (ok && size == LARGEST_FILE)
        ok = FAIL(failure, "%s: is too large for %s", path, parser->kind);
    ok = ok && text_file_parse(parser, path, text, size, failure);
    free(text);
    return ok;
}
