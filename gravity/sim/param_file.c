#include "sim/param_file.h"

#include "sim/text_file.h"

#include <string.h>

static bool parse_line(void *params, char *name, Failure *failure)
{
    char *equals = name + strcspn(name, "=#");
    if (*equals != '=')
        return FAIL(failure, "expected 'name = value' or a # comment, but found '%.80s'", name);
    char *value = skip_blanks(equals + 1);
    cut_text(name, equals);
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
        cut_text(value, value + strcspn(value, "#"));
    }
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
