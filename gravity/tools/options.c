#include "tools/options.h"

#include "io/file.h"
#include "io/memory.h"
#include "io/text_file.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>

/* What getopt_long returns for a long option is this plus its place in the table. */
enum { MOST_OPTIONS = 32, FIRST_LONG_CODE = 256 };

static void print_usage(const Usage *usage)
{
    printf("Usage: whimgrav %s %s\n\n%s\n", usage->command, usage->synopsis, usage->summary);
    for (const Option *option = usage->options; option->name; option++) {
        int width = printf("  %s %s", option->name, option->placeholder ? option->placeholder : "");
        printf("%s%*s%s\n", width < 24 ? "" : "\n", width < 24 ? 24 - width : 24, "", option->help);
    }
}

static bool take_number(const Option *option, const char *text, Failure *failure)
{
    double value;
    if (!(option->count ? parse_count : parse_number)(text, &value))
        return FAIL(failure, "%s is '%s', but must be a %s", option->name, text,
                    option->count ? "whole number from 0 to 2^53" : "number");
    bool is_bounded = option->least != 0 || option->most != 0;
    if (is_bounded && value > option->most)
        return FAIL(failure, "%s is '%s', but must be at most %.13g", option->name, text, option->most);
    if (is_bounded && (option->above_least ? value <= option->least : value < option->least))
        return FAIL(failure, "%s is '%s', but must be %s %.13g", option->name, text,
                    option->above_least ? "above" : "at least", option->least);
    if (option->count)
        *option->count = (uint64_t)value;
    else
        *option->number = value;
    return true;
}

static bool take_point(const Option *option, const char *text, Failure *failure)
{
    const char *next = text;
    for (int axis = 0; axis < 3; axis++) {
        char *end;
        option->point[axis] = strtod(next, &end);
        if (end == next || !isfinite(option->point[axis]) || *end != (axis < 2 ? ',' : '\0'))
            return FAIL(failure, "%s is '%s', but must be three numbers like 0,1.5,-2", option->name, text);
        next = end + 1;
    }
    return true;
}

static bool take_choice(const Option *option, const char *text, Failure *failure)
{
    *option->choice = 0;
    for (const char *word = option->placeholder; *word; ++*option->choice) {
        size_t length = strcspn(word, "|");
        if (length == strlen(text) && strncasecmp(word, text, length) == 0)
            return true;
        word += length + (word[length] == '|');
    }
    return FAIL(failure, "%s is '%s', but must be one of %s", option->name, text, option->placeholder);
}

static bool take_value(const Option *option, const char *text, Failure *failure)
{
    if (option->flag)
        *option->flag = true;
    else if (option->text)
        *option->text = text;
    else if (option->point)
        return take_point(option, text, failure);
    else
        return (option->choice ? take_choice : take_number)(option, text, failure);
    return !option->text || *text || FAIL(failure, "%s is empty", option->name);
}

/* The table as getopt_long wants it. */
typedef struct {
    char letters[2 * MOST_OPTIONS + 3];
    struct option words[MOST_OPTIONS + 2];
    int codes[MOST_OPTIONS], count;
} Spelling;

static Spelling spell(const Option *options)
{
    Spelling spelling = {.letters = ":h", .words = {{"help", no_argument, NULL, 'h'}}};
    char *letter = spelling.letters + strlen(spelling.letters);
    struct option *word = spelling.words + 1;
    for (const Option *option = options; option->name; option++) {
        int code = option->name[1] == '-' ? FIRST_LONG_CODE + spelling.count : option->name[1];
        spelling.codes[spelling.count++] = code;
        if (code >= FIRST_LONG_CODE)
            *word++ =
                (struct option){option->name + 2, option->flag ? no_argument : required_argument, NULL, code};
        else
            letter += sprintf(letter, option->flag ? "%c" : "%c:", code);
    }
    return spelling;
}

static bool refuse_word(const Usage *usage, int code, const char *word, Failure *failure)
{
    if (code == ':')
        return FAIL(failure, "%s needs a value", word);
    if (optopt >= FIRST_LONG_CODE)
        return FAIL(failure, "%s: this option takes no value", word);
    return optopt ? FAIL(failure, "unknown option -%c; see whimgrav %s --help", optopt, usage->command)
                  : FAIL(failure, "unknown option %s; see whimgrav %s --help", word, usage->command);
}

static bool parse(const Usage *usage, int argc, char **argv, Arguments *arguments, Failure *failure)
{
    *arguments = (Arguments){0};
    Spelling spelling = spell(usage->options);
    bool given[MOST_OPTIONS] = {false};
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, spelling.letters, spelling.words, NULL)) != -1;) {
        if (code == 'h') {
            print_usage(usage);
            arguments->helped = true;
            return true;
        }
        int place = 0;
        while (place < spelling.count && spelling.codes[place] != code)
            place++;
        if (place == spelling.count)
            return refuse_word(usage, code, argv[optind - 1], failure);
        if (!take_value(&usage->options[place], optarg, failure))
            return false;
        given[place] = true;
    }
    *arguments = (Arguments){false, argv + optind, argc - optind};
    if (arguments->operand_count > usage->most_operands)
        return FAIL(failure, "unexpected argument '%s'; see whimgrav %s --help",
                    arguments->operands[usage->most_operands], usage->command);
    if (arguments->operand_count < usage->least_operands)
        return FAIL(failure, "too few arguments; use whimgrav %s %s", usage->command, usage->synopsis);
    for (int place = 0; place < spelling.count; place++)
        if (usage->options[place].required && !given[place])
            return FAIL(failure, "%s needs %s %s; see whimgrav %s --help", usage->command,
                        usage->options[place].name, usage->options[place].placeholder, usage->command);
    return true;
}

bool options_parse(const Usage *usage, int argc, char **argv, Arguments *arguments, Failure *failure)
{
    Option options[MOST_OPTIONS + 1] = {};
    int count = 0;
    const Option *tables[] = {usage->options, usage->more_options};
    for (int table = 0; table < 2; table++)
        for (const Option *option = tables[table]; option && option->name; option++) {
            if (count == MOST_OPTIONS)
                whim_abort("a tool has more than %d options", MOST_OPTIONS);
            options[count++] = *option;
        }
    Usage joined = *usage;
    joined.options = options;
    return parse(&joined, argc, argv, arguments, failure);
}

bool check_output(const char *path, const char *input, bool overwrites, Failure *failure)
{
    struct stat status;
    if (input && file_is_same(path, input))
        return FAIL(failure, "%s: is the input; choose another name for the output", path);
    if (!overwrites && lstat(path, &status) == 0)
        return FAIL(failure, "%s: exists already; give --overwrite to replace it", path);
    return true;
}
