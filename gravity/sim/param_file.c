#include "sim/param_file.h"

#include "io/text_file.h"

#include <string.h>

/* A word processor curls them. */
static const struct {
    const char *opening, *closing;
} quotes[] = {{"\"", "\""}, {"'", "'"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}};

/* ChaNGa ignores whatever follows a number, so its users' files have comments in other styles too. */
static char *find_comment(char *text, const char *name)
{
    const ParamSpec *spec = param_named(name);
    bool is_number = spec && spec->type != PARAM_TEXT;
    for (; *text && *text != '#'; text++)
        if (is_number && (*text == ';' || strncmp(text, "//", 2) == 0 || strncmp(text, "/*", 2) == 0))
            break;
    return text;
}

static bool parse_quoted(Params *params, const char *name, char *value, const char *closing, Failure *failure)
{
    char *quote = strstr(value, closing);
    if (!quote)
        return FAIL(failure, "the value of %s lacks its closing quote", name);
    char *rest = skip_blanks(quote + strlen(closing));
    if (find_comment(rest, name) != rest)
        return FAIL(failure, "the value of %s has '%.80s' after its closing quote", name, rest);
    *quote = '\0';
    return params_set(params, name, value, ORIGIN_FILE, failure);
}

static bool parse_line(void *params, char *name, Failure *failure)
{
    char *equals = name + strcspn(name, "=#");
    if (*equals != '=')
        return FAIL(failure, "expected 'name = value' or a # comment, but found '%.80s'", name);
    char *value = skip_blanks(equals + 1);
    cut_text(name, equals);
    for (size_t i = 0; i < sizeof quotes / sizeof *quotes; i++) {
        size_t length = strlen(quotes[i].opening);
        if (strncmp(value, quotes[i].opening, length) == 0)
            return parse_quoted(params, name, value + length, quotes[i].closing, failure);
    }
    cut_text(value, find_comment(value, name));
    return params_set(params, name, value, ORIGIN_FILE, failure);
}

static const char kind_of_file[] = "a text file of parameters; a snapshot is named with -I";

bool param_file_parse(Params *params, const char *path, char *text, size_t size, Failure *failure)
{
    return text_file_parse(&(LineParser){kind_of_file, parse_line, params}, path, text, size, failure);
}

bool param_file_read(Params *params, const char *path, Failure *failure)
{
    return text_file_read(&(LineParser){kind_of_file, parse_line, params}, path, failure);
}
