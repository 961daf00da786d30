#include "core/survey.h"

#include "core/future.h"
#include "core/stall.h"
#include "trace/report.h"

#include <stdlib.h>

static const Survey *const surveys[SURVEY_TOPIC_COUNT] = {
    [SURVEY_PROFILE] = &report_survey,
    [SURVEY_STALL] = &stall_survey,
};

/* The arguments of both the question and its answer. */
typedef struct {
    SurveyTopic topic;
    int asked; /* a place number */
} Question;

static void ask(Worker *worker, Question question)
{
    worker_signal(worker, place_numbered(question.asked), MESSAGE_QUESTION, &question, sizeof question);
}

void survey_start(Worker *worker, SurveyTopic topic)
{
    ask(worker, (Question){topic, 0});
}

void survey_handle_question(Worker *worker, Message *message)
{
    const Question *question = message_args(message);
    char *bytes;
    size_t size;
    FILE *out = open_memstream(&bytes, &size);
    if (out)
        surveys[question->topic]->answer(worker, out);
    if (!out || ferror(out) || fclose(out) != 0)
        whim_abort("out of memory for a worker's report");
    Envelope envelope = {.kind = MESSAGE_ANSWER, .args_size = sizeof *question, .data_size = size};
    worker_send(worker, DRIVER_PLACE, message_create(&worker->pool, &envelope, question, bytes));
    free(bytes);
    message_free(&worker->pool, message);
}

void survey_handle_answer(Worker *worker, Message *message)
{
    Question question = *(const Question *)message_args(message);
    const Survey *survey = surveys[question.topic];
    survey->collect(place_numbered(question.asked), message_data(message), message->envelope.data_size);
    message_free(&worker->pool, message);
    if (++question.asked < job_worker_count())
        ask(worker, question);
    else
        survey->finish(worker);
}
