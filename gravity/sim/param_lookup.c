#include "sim/param_table.h"

#include "math/portable.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

const ParamSpec *param_named(const char *name)
{
    for (size_t i = 0; i < param_table_size; i++)
        if (strcasecmp(param_table[i].name, name) == 0)
            return &param_table[i];
    return nullptr;
}

const ParamSpec *param_with_option(const char *option)
{
    for (size_t i = 0; i < param_table_size; i++)
        if (param_table[i].option && strcmp(param_table[i].option, option) == 0)
            return &param_table[i];
    return nullptr;
}

constexpr int LONGEST_NAME = 31;

/* Levenshtein's distance, ignoring case. */
static size_t edits_between(const char *known, const char *other)
{
    size_t length = strnlen(known, LONGEST_NAME);
    size_t row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *other; other++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced =
                diagonal + (tolower((unsigned char)*other) != tolower((unsigned char)known[j - 1]));
            size_t inserted = LESSER(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = LESSER(replaced, inserted);
        }
    }
    return row[length];
}

const ParamSpec *param_resembling(const char *misspelt_name)
{
    const ParamSpec *best = param_with_option(misspelt_name);
    size_t fewest = best ? 0 : strlen(misspelt_name) / 3 + 2;
    for (size_t i = 0; i < param_table_size; i++) {
        size_t edits = edits_between(param_table[i].name, misspelt_name);
        if (edits < fewest) {
            fewest = edits;
            best = &param_table[i];
        }
    }
    return best;
}
