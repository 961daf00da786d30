#include "harness/commands.h"

#include "harness/programs.h"
#include "harness/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void put_program(FILE *stream, char **command)
{
    for (char **word = command; *word; word++) {
        if (word != command)
            fputc(' ', stream);
        text_put_shell_word(stream, *word);
    }
}

char *command_of_program(const Options *options)
{
    TextBuilder builder;
    put_program(text_begin(&builder), options->command);
    return text_end(&builder);
}

char *command_of_setting(const Setting *setting)
{
    TextBuilder builder;
    FILE *stream = text_begin(&builder);
    for (AxisId axis = 0; axis < AXIS_COUNT; axis++)
        if (setting->values[axis])
            fprintf(stream, "%s%s %s", axis ? " " : "", axis_option(axis), setting->values[axis]);
    return text_end(&builder);
}

/* NULL if any value will do. */
static const char *list_item(const Setting *setting, AxisId axis)
{
    if (!setting)
        return NULL;
    return axis == CHAOS && !setting->values[axis] ? NO_CHAOS : setting->values[axis];
}

static void put_lists(FILE *stream, const Setting *setting, const Setting *reference)
{
    bool distinct = false;
    for (AxisId axis = 0; axis < AXIS_COUNT; axis++) {
        const char *first = list_item(reference, axis), *own = list_item(setting, axis);
        if (!first && !own)
            continue;
        fprintf(stream, " %s %s", axis_option(axis), first ? first : own);
        /* A comparison takes two runs, even of one setting. */
        if (first && own && (strcmp(first, own) != 0 || (axis == CHAOS && !distinct))) {
            fprintf(stream, ",%s", own);
            distinct = true;
        }
    }
}

char *command_to_rerun(const Options *options, const Setting *setting, const Setting *reference)
{
    TextBuilder builder;
    FILE *stream = text_begin(&builder);
    char *directory = getcwd(NULL, 0);
    if (directory) {
        fputs("cd ", stream);
        text_put_shell_word(stream, directory);
        fputs(" && ", stream);
        free(directory);
    }
    text_put_shell_word(stream, whimtest_path());
    put_lists(stream, setting, reference);
    fprintf(stream, " --deadline %.15g", options->deadline);
    if (options->output_rule != ANY_OUTPUT)
        fputs(options->output_rule == SAME_OUTPUT ? " --same-output" : " --same-lines", stream);
    if (options->expected_path) {
        fputs(" --expect ", stream);
        text_put_shell_word(stream, options->expected_path);
    }
    fputs(" -- ", stream);
    put_program(stream, options->command);
    return text_end(&builder);
}
