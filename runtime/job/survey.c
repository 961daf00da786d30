#include "job/survey.h"

#include "job/lookout.h"
#include "job/lost.h"
#include "job/report.h"
#include "job/stall.h"

#include <stdlib.h>

static const Survey *const surveys[SURVEY_TOPIC_COUNT] = {
    [SURVEY_PROFILE] = &report_survey,
    [SURVEY_STALL] = &stall_survey,
    [SURVEY_LOST_MESSAGES] = &lost_messages_survey,
};

/* The arguments of both the question and its answer. */
typedef struct {
    SurveyTopic topic;
    int first, asked, end; /* place numbers */
} Question;

static void ask(Worker *worker, Question question)
{
    worker_signal(worker, place_numbered(question.asked), MESSAGE_QUESTION, &question, sizeof question);
}

void survey_start(Worker *worker, SurveyTopic topic)
{
    lookout_stand_down();
    ask(worker, (Question){topic, 0, 0, job_worker_count()});
}

void survey_start_here(SurveyTopic topic)
{
    int first = place_number((Place){layout.rank, 0});
    Question question = {topic, first, first, first + layout.worker_count};
    Envelope envelope = {.kind = MESSAGE_QUESTION, .args_size = sizeof question};
    mailbox_push(&workers[0].mailbox, message_create(NULL, &envelope, &question, NULL));
    sleeper_wake(&workers[0].sleeper);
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
    worker_send(worker, place_numbered(question->first),
                message_create(&worker->pool, &envelope, question, bytes));
    free(bytes);
    message_free(&worker->pool, message);
}

void survey_handle_answer(Worker *worker, Message *message)
{
    Question question = *(const Question *)message_args(message);
    const Survey *survey = surveys[question.topic];
    survey->collect(place_numbered(question.asked), message_data(message), message->envelope.data_size);
    message_free(&worker->pool, message);
    if (++question.asked < question.end)
        ask(worker, question);
    else
        survey->finish(worker);
}
