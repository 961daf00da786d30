#include "sim/param_file.h"

#include "io/memory.h"

#include <ctype.h>
#include <stdio.h>

enum { LARGEST_FILE = 1 << 20 };

/* Text pasted from a web page has no-break spaces, which look like any other. */
static size_t blank_size(const char *text)
{
    if (strncmp(text, "\xC2\xA0", 2) == 0)
        return 2;
    return isspace((unsigned char)*text) ? 1 : 0;
}

static char *skip_blanks(char *text)
{
    while (blank_size(text))
        text += blank_size(text);
    return text;
}

/* Ends the text at `end`, less any blanks before it. */
static void cut(char *text, char *end)
{
    *end = '\0';
    char *kept = text;
    for (char *next = skip_blanks(text); *next; next = skip_blanks(kept))
        kept = next + 1;
    *kept = '\0';
}

static bool parse_line(Params *params, char *line, Failure *failure)
{
    char *name = skip_blanks(line);
    if (*name == '\0' || *name == '#')
        return true;
    char *equals = name + strcspn(name, "=#");
    if (*equals != '=')
        return FAIL(failure, "expected 'name = value' or a # comment, but found '%.80s'", name);
    char *value = skip_blanks(equals + 1);
    cut(name, equals);
    if (*value == '"' || *value == '\'') {
        char *quote = strchr(value + 1, *value);
        if (!quote)
            return FAIL(failure, "the value of %s lacks its closing quote", name);
        const char *rest = skip_blanks(quote + 1);
        if (*rest != '\0' && *rest != '#')
            return FAIL(failure, "the value of %s has '%.80s' after its closing quote", name, rest);
        *quote = '\0';
        value++;
    } else {
        cut(value, value + strcspn(value, "#"));
    }
    return params_set(params, name, value, ORIGIN_FILE, failure);
}

bool param_file_parse(Params *params, const char *path, char *text, size_t size, Failure *failure)
{
    static const char utf8_mark[] = "\xEF\xBB\xBF";
    if (strncmp(text, "\xFF\xFE", 2) == 0 || strncmp(text, "\xFE\xFF", 2) == 0)
        return FAIL(failure, "%s: is saved as UTF-16; save it as UTF-8", path);
    if (strlen(text) != size)
        return FAIL(failure, "%s: is not a text file of parameters; a snapshot is named with -I", path);
    if (strncmp(text, utf8_mark, strlen(utf8_mark)) == 0)
        text += strlen(utf8_mark);
    for (int number = 1; *text; number++) {
        char *line = text;
        char *end = line + strcspn(line, "\r\n");
        text = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        Failure cause;
        if (!parse_line(params, line, &cause))
            return FAIL(failure, "%s:%d: %s", path, number, cause.text);
    }
    return true;
}

bool param_file_read(Params *params, const char *path, Failure *failure)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return FAIL_ERRNO(failure, path, "open");
    char *text = allocate(LARGEST_FILE + 1, 1);
    size_t size = fread(text, 1, LARGEST_FILE, file);
    bool ok = !ferror(file) || FAIL_ERRNO(failure, path, "read");
    fclose(file);
    if (ok && size == LARGEST_FILE)
        ok = FAIL(failure, "%s: is too large for a parameter file; a snapshot is named with -I", path);
    ok = ok && param_file_parse(params, path, text, size, failure);
    free(text);
    return ok;
}
