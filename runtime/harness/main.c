/* whimtest makes the runs of its matrix one after another, and reports each as it ends. */
#include "harness/commands.h"
#include "harness/junit.h"
#include "harness/programs.h"
#include "harness/tap.h"
#include "harness/watcher.h"
#include "launcher/signals.h"

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <whimbrel/test.h>

typedef struct {
    Options options;
    Junit *junit; /* NULL if not wanted */
    Reference reference;
    size_t tally[VERDICT_COUNT];
    int interruption;
} Suite;

static void make_run(Suite *suite, size_t index)
{
    Run run = run_program(&suite->options, &suite->options.runs[index]);
    suite->interruption = run.interruption;
    if (!run.interruption) {
        Result result = result_judge(&suite->options, index, &run, &suite->reference);
        suite->tally[result.verdict]++;
        tap_add(&result);
        if (suite->junit)
            junit_add(suite->junit, &result);
        result_free(&result);
    }
    run_free(&run);
}

/* Returns why it stopped early, or NULL. */
static const char *make_runs(Suite *suite)
{
    for (size_t index = 0; index < suite->options.run_count; index++) {
        if (ferror(stdout))
            return "cannot write to standard output";
        if (suite->options.fail_fast && suite->tally[FAILED])
            return "stopped at the first failure";
        make_run(suite, index);
        if (suite->interruption)
            return "interrupted";
    }
    return NULL;
}

/* Returns whether the reports were written. */
static bool run_and_report(Suite *suite)
{
    char *program = command_of_program(&suite->options);
    if (suite->options.junit_path)
        suite->junit = junit_begin(suite->options.junit_path, program);
    signals_take_over();
    tap_begin(program, suite->options.run_count);
    const char *why_stopped = make_runs(suite);
    tap_end(suite->tally, why_stopped);
    bool saved = !suite->junit || junit_end(suite->junit, suite->tally, why_stopped);
    if (ferror(stdout))
        warnx("cannot write to standard output");
    free(program);
    return saved && !ferror(stdout);
}

int main(int argc, char **argv)
{
    if (argc > 3 && strcmp(argv[1], WATCHER_OPTION) == 0)
        return watcher_main(argv + 2);

    static Suite suite;
    fill_standard_streams(O_RDONLY); /* a report to a closed stream must still fail */
    options_parse(&suite.options, argc, argv);
    program_require(whimrun_path());
    program_require(suite.options.command[0]);
    bool reported = run_and_report(&suite);
    free(suite.reference.out.bytes);
    options_free(&suite.options);

    /* A shell leaves its loop or script only if the command dies of the signal. */
    signals_restore();
    if (suite.interruption)
        raise(suite.interruption);
    if (!reported)
        return USAGE_STATUS;
    if (suite.tally[FAILED] || suite.interruption)
        return EXIT_FAILURE;
    return suite.tally[PASSED] ? EXIT_SUCCESS : WHIM_TEST_SKIPPED;
}
