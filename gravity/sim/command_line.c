#include "sim/command_line.h"

#include "io/memory.h"

#include <ctype.h>
#include <stdio.h>
#include <sys/stat.h>

static bool parse_device(CommandLine *command, const char *name, Failure *failure)
{
    static const char *const names[] = {[DEVICE_AUTO] = "auto", [DEVICE_CPU] = "cpu", [DEVICE_GPU] = "gpu"};
    for (size_t device = 0; device < sizeof names / sizeof *names; device++)
        if (strcmp(name, names[device]) == 0) {
            command->device = (DeviceChoice)device;
            return true;
        }
    return FAIL(failure, "--device is '%s', but must be auto, cpu or gpu", name);
}

static bool is_charmrun_option(const char *word)
{
    return strncmp(word, "++", 2) == 0 || strcmp(word, "+pemap") == 0 || strcmp(word, "+commap") == 0 ||
           strstr(word, "cpuaffinity") ||
           (strncmp(word, "+p", 2) == 0 && (!word[2] || isdigit((unsigned char)word[2])));
}

static bool refuse_option(const char *word, Failure *failure)
{
    const char *bare = word + strspn(word, "+-");
    if (is_charmrun_option(word))
        return FAIL(failure, "%s is an option of the launcher: whimrun %s ... whimgrav ...", word, word);
    if (strcmp(word, "+balancer") == 0 || strncmp(word, "+LB", 3) == 0)
        return FAIL(failure, "%s is for Charm++'s load balancers; leave it out, as whimgrav has its own",
                    word);
    const ParamSpec *meant = param_with_option(bare) ? param_with_option(bare) : param_named(bare);
    if (meant)
        return FAIL(failure, "unknown option %s; write %s=VALUE", word, meant->name);
    return FAIL(failure, "unknown option %s; see whimgrav --help", word);
}

/* The folder is optional, so the next word may be any other argument. */
static void parse_restart(CommandLine *command, int *place)
{
    command->wants_restart = true;
    if (*place + 1 == command->argc)
        return;
    const char *next = command->argv[*place + 1];
    struct stat status;
    bool is_file = stat(next, &status) == 0 && !S_ISDIR(status.st_mode);
    if (!is_file && *next != '-' && *next != '+' && next[strcspn(next, "=/")] != '=')
        command->restart_path = command->argv[++*place];
}

/* Takes one option, and moves *place to its value if it has one. */
static bool parse_option(CommandLine *command, int *place, Params *params, Failure *failure)
{
    const char *word = command->argv[*place];
    const ParamSpec *spec = param_with_option(word + 1);
    if (spec && spec->type == PARAM_FLAG)
        return params_set(params, spec->name, *word == '+' ? "1" : "0", ORIGIN_COMMAND_LINE, failure);
    if (strncmp(word, "--device=", strlen("--device=")) == 0)
        return parse_device(command, word + strlen("--device="), failure);
    if (strcmp(word, "--device") != 0 && !(spec && *word == '-'))
        return refuse_option(word, failure);
    if (++*place == command->argc)
        return FAIL(failure, "%s needs a value", word);
    const char *value = command->argv[*place];
    return spec ? params_set(params, spec->name, value, ORIGIN_COMMAND_LINE, failure)
                : parse_device(command, value, failure);
}

/* Takes name=value or the parameter file, whose folders may have an = in their names. */
static bool parse_operand(CommandLine *command, const char *word, Params *params, Failure *failure)
{
    size_t length = strcspn(word, "=/");
    if (word[length] == '=') {
        char *name = memcpy(allocate(length + 1, 1), word, length);
        bool ok = params_set(params, name, word + length + 1, ORIGIN_COMMAND_LINE, failure);
        free(name);
        return ok;
    }
    if (command->param_path)
        return FAIL(failure,
                    "both '%s' and '%s' look like the parameter file; write name=value without blanks, "
                    "switches as +flag or -flag with no value, and a tool first, as --help spells it",
                    command->param_path, word);
    command->param_path = word;
    return true;
}

bool command_line_parse(CommandLine *command, int argc, char **argv, Params *params, Failure *failure)
{
    *command = (CommandLine){.argc = argc, .argv = argv, .device = DEVICE_AUTO};
    bool ok = true;
    for (int place = 1; ok && place < argc; place++) {
        const char *word = argv[place];
        if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
            command->wants_help = true;
        else if (strcmp(word, "--parameters") == 0)
            command->wants_parameters = true;
        else if (strcmp(word, "--version") == 0)
            command->wants_version = true;
        else if (strcmp(word, "--restart") == 0 || strcmp(word, "+restart") == 0)
            parse_restart(command, &place);
        else if (*word == '-' || *word == '+')
            ok = parse_option(command, &place, params, failure);
        else
            ok = parse_operand(command, word, params, failure);
    }
    return ok;
}

typedef struct {
    char text[32];
} Usage;

static Usage usage_of(const ParamSpec *spec)
{
    Usage usage = {};
    if (spec->option)
        snprintf(usage.text, sizeof usage.text, "%c%s", spec->type == PARAM_FLAG ? '+' : '-', spec->option);
    return usage;
}

void print_parameters(void)
{
    static const char *const statuses[] = {[PARAM_WORKS] = "implemented",
                                           [PARAM_INERT] = "accepted",
                                           [PARAM_PINNED] = "refused",
                                           [PARAM_PINNED_WITH_GAS] = "refused"};
    for (const ParamSpec *spec = param_table; spec < param_table + param_table_size; spec++)
        printf("%s\t%s\t%s\t%s\t%s\n", spec->name, usage_of(spec).text, statuses[spec->support],
               spec->fallback ? spec->fallback : "", spec->meaning);
}

void print_help(void)
{
    printf("Usage: whimgrav [--device auto|cpu|gpu] [OPTION ...] [name=value ...] [FILE.param]\n"
           "       whimgrav --restart [NAME.chk] ...    goes on from the last checkpoint\n"
           "       whimgrav TOOL ...    (listed below)\n"
           "       whimgrav --help | --parameters | --version\n\n"
           "Evolves a snapshot under gravity and gas pressure. Start it with whimrun for several processes.\n"
           "The command line overrides the file. +flag turns a switch on, and -flag turns it off.\n"
           "--gpu-memory SIZE, such as 10G, limits each process's GPU memory; --unified makes it managed.\n\n"
           "  %-17s %-14s %-8s %s\n",
           "name", "option", "default", "meaning");
    for (const ParamSpec *spec = param_table; spec < param_table + param_table_size; spec++)
        if (spec->support == PARAM_WORKS)
            printf("  %-17s %-14s %-8.8s %s\n", spec->name, usage_of(spec).text,
                   spec->fallback ? spec->fallback : "", spec->meaning);
    printf("\n--parameters also lists ChaNGa's other parameters, which are accepted or refused.\n");
}
