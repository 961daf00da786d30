#include "launcher/options.h"

#include "base/byte_size.h"
#include "base/cpus.h"
#include "launcher/require.h"

#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_COUNT = 1 << 16, DEFAULT_JOIN_SECONDS = 600, DEFAULT_GRACE_SECONDS = 600 };

static const char help[] =
    "Usage: whimrun [OPTION]... [--] PROGRAM [ARGUMENT]...\n"
    "Run a Whimbrel program as a job of one or more processes.\n"
    "\n"
    "  -n, --processes N     start N processes (default 1)\n"
    "  -t, --threads N       worker threads in each (default: cores / processes)\n"
    "      --transport KIND  auto, shm or tcp between processes (default auto)\n"
    "      --chaos SEED      delay and reorder messages, to expose races\n"
    "      --stats           print where the time went, when the job ends\n"
    "      --trace FILE      write a timeline of the job, for Perfetto\n"
    "      --pin HOW         auto, none, cores or a list of CPUs (default auto)\n"
    "      --show-pinning    print where each worker may run\n"
    "      --gpu-memory SIZE the most GPU memory for each process, such as 10G\n"
    "      --unified         use managed memory on the GPU\n"
    "      --hostfile FILE   run on the hosts in FILE (default: this host)\n"
    "      --remote-shell C  reach them with the command C (default ssh)\n"
    "      --host-timeout S  give up on a host silent for S seconds (default 60)\n"
    "      --join-timeout S  give up on a rank S seconds behind the first (default 600)\n"
    "      --grace S         on SIGTERM, give the ranks S seconds to end (default 600)\n"
    "  -h, --help            print this help\n"
    "      --version         print the version\n"
    "\n"
    "charmrun's options work too, before or after PROGRAM, up to a '--':\n"
    "  +p N                  N worker threads in all; alone, N processes of one\n"
    "  ++n N, ++ppn N        the same as -n N and -t N\n"
    "  ++nodelist FILE       the same as --hostfile\n"
    "  ++remote-shell C      the same as --remote-shell\n"
    "  ++timeout S           the same as --host-timeout and --join-timeout\n"
    "  ++local               run on this host, whatever the host file\n"
    "  +setcpuaffinity       the same as --pin cores\n"
    "  +pemap LIST           the same as --pin LIST; +commap LIST is ignored\n"
    "  +showcpuaffinity      the same as --show-pinning\n"
    "\n"
    "The exit status is that of the first rank to fail (128 + N for signal N),\n"
    "2 for a bad option, and 126 or 127 if PROGRAM cannot be run or found.\n";

static bool is_digits(const char *text)
{
    return text && *text && text[strspn(text, "0123456789")] == '\0';
}

int options_count(const char *text)
{
    unsigned long count = is_digits(text) ? strtoul(text, NULL, 10) : 0;
    return count <= LARGEST_COUNT ? (int)count : 0;
}

static const char *check_given(const char *option, const char *text)
{
    if (!text || !*text)
        refuse("%s needs a value", option);
    return text;
}

static int parse_count(const char *option, const char *text)
{
    int count = options_count(check_given(option, text));
    if (!count)
        refuse("%s needs a number from 1 to %d, not '%s'", option, LARGEST_COUNT, text);
    return count;
}

static const char *check_transport(const char *text)
{
    if (strcmp(text, "auto") != 0 && strcmp(text, "shm") != 0 && strcmp(text, "tcp") != 0)
        refuse("--transport needs auto, shm or tcp, not '%s'", text);
    return text;
}

static const char *check_seed(const char *text)
{
    errno = 0;
    (void)strtoull(text, NULL, 10);
    if (!is_digits(text) || errno == ERANGE)
        refuse("--chaos needs a whole number below 2^64, not '%s'", text);
    return text;
}

static const char *check_pin(const char *option, const char *text)
{
    if (pin_mode(check_given(option, text)) == PIN_INVALID)
        refuse("%s needs " PIN_CHOICES ", not '%s'", option, text);
    return text;
}

static const char *check_size(const char *option, const char *text)
{
    size_t size;
    if (!byte_size_read(check_given(option, text), &size))
        refuse("%s needs " BYTE_SIZE_CHOICES ", not '%s'", option, text);
    return text;
}

static void switch_on(const char *variable)
{
    require_success(setenv(variable, "1", true));
}

/* Returns whether `word` is one of charmrun's options without a value. */
static bool read_charmrun_switch(const char *word, Options *options)
{
    if (strcmp(word, "++local") == 0)
        options->local = true;
    else if (strcmp(word, "+setcpuaffinity") == 0)
        options->pin = options->pin ? options->pin : "cores";
    else if (strcmp(word, "+showcpuaffinity") == 0)
        switch_on("WHIM_SHOW_PINNING");
    else
        return false;
    return true;
}

/* Returns how many of `words` make up a charmrun option. A +p without a number is left alone, because
 * ChaNGa has a switch of that name. */
static int read_charmrun_option(char **words, Options *options, int *total_threads)
{
    const char *word = words[0];
    if (read_charmrun_switch(word, options))
        return 1;
    if (strncmp(word, "+p", 2) == 0 && is_digits(word + 2)) {
        *total_threads = parse_count("+p", word + 2);
        return 1;
    }
    if (strcmp(word, "+p") == 0 && is_digits(words[1]))
        *total_threads = parse_count(word, words[1]);
    else if (strcmp(word, "++n") == 0)
        options->processes = parse_count(word, words[1]);
    else if (strcmp(word, "++ppn") == 0)
        options->threads = parse_count(word, words[1]);
    else if (strcmp(word, "++nodelist") == 0)
        options->hostfile = check_given(word, words[1]);
    else if (strcmp(word, "++remote-shell") == 0)
        options->remote_shell = check_given(word, words[1]);
    else if (strcmp(word, "++timeout") == 0)
        options->host_timeout = options->join_timeout = parse_count(word, words[1]);
    else if (strcmp(word, "+pemap") == 0)
        options->pin = check_pin(word, words[1]);
    else if (strcmp(word, "+commap") == 0)
        check_given(word, words[1]);
    else
        return 0;
    return 2;
}

/* charmrun takes its options from anywhere on the line. Returns the number of words left. */
static int remove_charmrun_options(int argc, char **argv, Options *options, int *total_threads)
{
    int kept = 1;
    bool past_dashes = false;
    for (int next = 1; next < argc;) {
        past_dashes |= strcmp(argv[next], "--") == 0;
        int used = past_dashes ? 0 : read_charmrun_option(argv + next, options, total_threads);
        if (used)
            next += used;
        else
            argv[kept++] = argv[next++];
    }
    argv[kept] = NULL;
    return kept;
}

static void divide_threads(Options *options, int total)
{
    if (!options->threads)
        options->threads = options->processes ? total / options->processes : 1;
    if (!options->processes)
        options->processes = total / options->threads;
    if ((long long)options->processes * options->threads != total)
        refuse("+p %d does not fit the other options, which give %d processes of %d threads", total,
               options->processes, options->threads);
}

enum {
    TRANSPORT = 256,
    CHAOS,
    STATS,
    TRACE,
    HOSTFILE,
    REMOTE_SHELL,
    HOST_TIMEOUT,
    JOIN_TIMEOUT,
    GRACE,
    PIN,
    SHOW_PINNING,
    GPU_MEMORY,
    UNIFIED,
    SHOW_VERSION
};

static const struct option option_names[] = {
    {"processes", required_argument, NULL, 'n'},
    {"threads", required_argument, NULL, 't'},
    {"transport", required_argument, NULL, TRANSPORT},
    {"chaos", required_argument, NULL, CHAOS},
    {"stats", no_argument, NULL, STATS},
    {"trace", required_argument, NULL, TRACE},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, SHOW_VERSION},
    {"hostfile", required_argument, NULL, HOSTFILE},
    {"remote-shell", required_argument, NULL, REMOTE_SHELL},
    {"host-timeout", required_argument, NULL, HOST_TIMEOUT},
    {"join-timeout", required_argument, NULL, JOIN_TIMEOUT},
    {"grace", required_argument, NULL, GRACE},
    {"pin", required_argument, NULL, PIN},
    {"show-pinning", no_argument, NULL, SHOW_PINNING},
    {"gpu-memory", required_argument, NULL, GPU_MEMORY},
    {"unified", no_argument, NULL, UNIFIED},
    {},
};

static void read_own_options(int argc, char **argv, Options *options)
{
    for (;;) {
        const char *word = argv[optind];
        switch (getopt_long(argc, argv, "+:n:t:h", option_names, NULL)) {
        case -1:
            return;
        case 'n':
            options->processes = parse_count("-n", optarg);
            break;
        case 't':
            options->threads = parse_count("-t", optarg);
            break;
        case TRANSPORT:
            options->transport = check_transport(optarg);
            break;
        case CHAOS:
            options->chaos = check_seed(optarg);
            break;
        case STATS:
            switch_on("WHIM_STATS");
            break;
        case TRACE:
            if (!*optarg)
                refuse("--trace needs a file name");
            require_success(setenv("WHIM_TRACE", optarg, true));
            break;
        case 'h':
            fputs(help, stdout);
            exit(EXIT_SUCCESS);
        case SHOW_VERSION:
            puts("whimrun (" PACKAGE_NAME ") " PACKAGE_VERSION);
            exit(EXIT_SUCCESS);
        case HOSTFILE:
            options->hostfile = check_given("--hostfile", optarg);
            break;
        case REMOTE_SHELL:
            options->remote_shell = check_given("--remote-shell", optarg);
            break;
        case HOST_TIMEOUT:
            options->host_timeout = parse_count("--host-timeout", optarg);
            break;
        case JOIN_TIMEOUT:
            options->join_timeout = parse_count("--join-timeout", optarg);
            break;
        case GRACE:
            options->grace = parse_count("--grace", optarg);
            break;
        case PIN:
            options->pin = check_pin("--pin", optarg);
            break;
        case SHOW_PINNING:
            switch_on("WHIM_SHOW_PINNING");
            break;
        case GPU_MEMORY:
            require_success(setenv("WHIM_GPU_MEMORY", check_size("--gpu-memory", optarg), true));
            break;
        case UNIFIED:
            switch_on("WHIM_UNIFIED");
            break;
        case ':':
            refuse("%s needs a value", word);
        default:
            refuse("unknown option '%s'", word);
        }
    }
}

Options options_parse(int argc, char **argv)
{
    Options options = {.join_timeout = DEFAULT_JOIN_SECONDS, .grace = DEFAULT_GRACE_SECONDS};
    int total_threads = 0;
    argc = remove_charmrun_options(argc, argv, &options, &total_threads);
    read_own_options(argc, argv, &options);

    options.command = argv + optind;
    if (!options.command[0])
        refuse("no program to run");
    if (strcmp(options.command[0], "+p") == 0)
        refuse("+p needs a number");
    if (options.command[0][0] == '+')
        refuse("unknown option '%s'", options.command[0]);

    if (total_threads)
        divide_threads(&options, total_threads);
    if (!options.processes)
        options.processes = 1;
    if (options.local)
        options.hostfile = NULL;
    return options;
}
