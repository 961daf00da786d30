#include "harness/result.h"

#include "harness/commands.h"
#include "harness/compare.h"
#include "harness/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <whimbrel/test.h>

/* NULL if the stream is empty. */
static char *show_end(const Captured *stream)
{
    if (!stream->size)
        return NULL;
    size_t hidden = stream->size > SHOWN_BYTES ? stream->size - SHOWN_BYTES : 0;
    char *text = text_from_bytes(stream->bytes + hidden, stream->size - hidden);
    if (hidden + stream->dropped == 0)
        return text;
    char *marked = text_format("(%zu earlier bytes are not shown)\n%s", hidden + stream->dropped, text);
    free(text);
    return marked;
}

/* NULL if the run ended well. */
static char *fault_of(const Options *options, const Run *run)
{
    if (run->overdue)
        return text_format("still running after %.15g s", options->deadline);
    if (run->leftovers.size)
        return text_format("left processes running");
    if (WIFSIGNALED(run->wait_status))
        return text_format("whimrun was killed by signal %d (%s)", WTERMSIG(run->wait_status),
                           strsignal(WTERMSIG(run->wait_status)));
    if (run->wait_status != 0)
        return text_format("exited with status %d", WEXITSTATUS(run->wait_status));
    if (options->output_rule != ANY_OUTPUT && run->out.dropped)
        return text_format("printed more than the %d MiB that can be compared", COMPARED_MIB);
    return NULL;
}

static bool asks_to_skip(const Run *run)
{
    return !run->overdue && !run->leftovers.size && WIFEXITED(run->wait_status) &&
           WEXITSTATUS(run->wait_status) == WHIM_TEST_SKIPPED;
}

/* Frees `evidence`, which is NULL or whole lines. */
static void fail(Result *result, const Options *options, char *evidence, const Setting *reference)
{
    char *rerun = command_to_rerun(options, &options->runs[result->number - 1], reference);
    result->verdict = FAILED;
    result->details = text_format("%srerun: %s\n", evidence ? evidence : "", rerun);
    free(rerun);
    free(evidence);
}

static void judge_output(Result *result, const Options *options, Run *run, Reference *reference)
{
    if (!reference->number) {
        *reference = (Reference){result->number, run->out};
        run->out = (Captured){};
        return;
    }
    char *difference = compare_outputs(&reference->out, &run->out, options->output_rule == SAME_LINES);
    if (difference) {
        result->reason = text_format("standard output differs from that of run %zu", reference->number);
        fail(result, options, difference, &options->runs[reference->number - 1]);
    }
}

static void judge_against_file(Result *result, const Options *options, const Run *run)
{
    char *difference = compare_outputs(&options->expected, &run->out, options->output_rule == SAME_LINES);
    if (difference) {
        result->reason = text_format("standard output is not what was expected");
        fail(result, options, difference, NULL);
    }
}

Result result_judge(const Options *options, size_t index, Run *run, Reference *reference)
{
    Result result = {.number = index + 1, .verdict = PASSED, .seconds = run->seconds};
    result.name = command_of_setting(&options->runs[index]);
    result.reason = fault_of(options, run);
    if (asks_to_skip(run))
        result.verdict = SKIPPED;
    else if (result.reason)
        fail(&result, options, show_end(&run->leftovers), NULL);
    else if (options->expected_path)
        judge_against_file(&result, options, run);
    else if (options->output_rule != ANY_OUTPUT)
        judge_output(&result, options, run, reference);

    if (result.verdict != PASSED) {
        result.out = show_end(&run->out);
        result.err = show_end(&run->err);
    }
    return result;
}

void result_free(Result *result)
{
    free(result->name);
    free(result->reason);
    free(result->details);
    free(result->out);
    free(result->err);
}
