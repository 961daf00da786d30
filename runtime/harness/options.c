#include "harness/options.h"

#include "harness/run.h"
#include "launcher/require.h"

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#define DEFAULT_PROCESSES "1-3"
#define DEFAULT_THREADS "1,2"
#define DEFAULT_TRANSPORTS "shm,tcp"
#define DEFAULT_SEEDS NO_CHAOS ",1"
#define DEFAULT_DEADLINE "60"

enum { LONGEST_DEADLINE = 1000000 };

static const char help[] =
    "Usage: whimtest [OPTION]... [--] PROGRAM [ARGUMENT]...\n"
    "Run a Whimbrel program on every combination of the four lists, and report in TAP.\n"
    "\n"
    "  -n, --processes LIST    process counts (default " DEFAULT_PROCESSES ")\n"
    "  -t, --threads LIST      worker threads in each process (default " DEFAULT_THREADS ")\n"
    "      --transport LIST    auto, shm or tcp between processes (default " DEFAULT_TRANSPORTS ")\n"
    "      --chaos LIST        seeds, or " NO_CHAOS " for a run without chaos (default " DEFAULT_SEEDS ")\n"
    "      --deadline SECONDS  fail a run that takes longer (default " DEFAULT_DEADLINE ")\n"
    "      --same-output       fail a run whose standard output is not that of the first\n"
    "      --same-lines        the same, but the lines may come in any order\n"
    "      --expect FILE       compare standard output with FILE instead of the first run\n"
    "      --fail-fast         stop at the first failure\n"
    "      --junit FILE        also write a JUnit XML report\n"
    "  -h, --help              print this help\n"
    "      --version           print the version\n"
    "\n"
    "A LIST holds values and ranges, as in 1,2,8-16. A run passes if every rank exits\n"
    "with 0 and leaves no process behind. Status 77 skips it.\n"
    "\n"
    "The exit status is 1 if a run failed, 77 if all were skipped, and otherwise 0;\n"
    "2 for a bad option or report file, and 126 or 127 if PROGRAM cannot be run or found.\n";

static void set_axis(Options *options, AxisId axis, const char *list)
{
    char *complaint = matrix_set(&options->matrix, axis, list);
    if (complaint) {
        warnx("%s", complaint);
        free(complaint);
        point_to_help();
    }
}

static double parse_deadline(const char *text)
{
    char *end;
    double seconds = strtod(text, &end);
    if (*end || !(seconds > 0 && seconds <= LONGEST_DEADLINE))
        refuse("--deadline needs seconds, above 0 and up to %d, not '%s'", LONGEST_DEADLINE, text);
    return seconds;
}

static Captured read_expected(const char *path)
{
    size_t limit = (size_t)COMPARED_MIB << 20;
    Captured expected = {.bytes = require(malloc(limit + 1))}; /* only the pages that are used take memory */
    FILE *file = fopen(path, "re");
    if (file)
        expected.size = fread(expected.bytes, 1, limit + 1, file);
    if (!file || ferror(file))
        err(USAGE_STATUS, "cannot read %s", path);
    if (expected.size > limit)
        errx(USAGE_STATUS, "%s holds more than the %d MiB that can be compared", path, COMPARED_MIB);
    fclose(file);
    return expected;
}

static void read_options(Options *options, int argc, char **argv)
{
    enum { TRANSPORTS = 256, SEEDS, DEADLINE, OUTPUT, LINES, EXPECT, FAIL_FAST, JUNIT, SHOW_VERSION };
    static const struct option names[] = {
        {"processes", required_argument, NULL, 'n'},
        {"threads", required_argument, NULL, 't'},
        {"transport", required_argument, NULL, TRANSPORTS},
        {"chaos", required_argument, NULL, SEEDS},
        {"deadline", required_argument, NULL, DEADLINE},
        {"same-output", no_argument, NULL, OUTPUT},
        {"same-lines", no_argument, NULL, LINES},
        {"fail-fast", no_argument, NULL, FAIL_FAST},
        {"junit", required_argument, NULL, JUNIT},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, SHOW_VERSION},
        {"expect", required_argument, NULL, EXPECT},
        {},
    };
    for (;;) {
        const char *word = argv[optind];
        switch (getopt_long(argc, argv, "+:n:t:h", names, NULL)) {
        case -1:
            return;
        case 'n':
            set_axis(options, PROCESSES, optarg);
            break;
        case 't':
            set_axis(options, THREADS, optarg);
            break;
        case TRANSPORTS:
            set_axis(options, TRANSPORT, optarg);
            break;
        case SEEDS:
            set_axis(options, CHAOS, optarg);
            break;
        case DEADLINE:
            options->deadline = parse_deadline(optarg);
            break;
        case OUTPUT:
            options->output_rule = SAME_OUTPUT;
            break;
        case LINES:
            options->output_rule = SAME_LINES;
            break;
        case EXPECT:
            options->expected_path = optarg;
            break;
        case FAIL_FAST:
            options->fail_fast = true;
            break;
        case JUNIT:
            options->junit_path = optarg;
            break;
        case 'h':
            fputs(help, stdout);
            exit(EXIT_SUCCESS);
        case SHOW_VERSION:
            puts("whimtest (" PACKAGE_NAME ") " PACKAGE_VERSION);
            exit(EXIT_SUCCESS);
        case ':':
            refuse("%s needs a value", word);
        default:
            refuse("unknown option '%s'", word);
        }
    }
}

void options_parse(Options *options, int argc, char **argv)
{
    *options = (Options){.deadline = parse_deadline(DEFAULT_DEADLINE)};
    set_axis(options, PROCESSES, DEFAULT_PROCESSES);
    set_axis(options, THREADS, DEFAULT_THREADS);
    set_axis(options, TRANSPORT, DEFAULT_TRANSPORTS);
    set_axis(options, CHAOS, DEFAULT_SEEDS);
    read_options(options, argc, argv);

    options->command = argv + optind;
    if (!options->command[0])
        refuse("no program to run");
    options->runs = matrix_expand(&options->matrix, &options->run_count);
    if (!options->runs)
        refuse("the lists make more than %d runs", MOST_RUNS);
    if (options->expected_path) {
        options->expected = read_expected(options->expected_path);
        if (options->output_rule == ANY_OUTPUT)
            options->output_rule = SAME_OUTPUT;
    }
}

void options_free(Options *options)
{
    free(options->runs);
    free(options->expected.bytes);
    matrix_free(&options->matrix);
}
