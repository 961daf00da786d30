/* Once no work is left, the driver's worker can ask every worker of the job a question. It asks one at a
 * time, so the answers come in order and only one is in memory. */
#ifndef WHIM_JOB_SURVEY_H
#define WHIM_JOB_SURVEY_H

#include "core/worker.h"

#include <stdio.h>

typedef enum { SURVEY_PROFILE, SURVEY_STALL, SURVEY_LOST_MESSAGES, SURVEY_TOPIC_COUNT } SurveyTopic;

typedef struct {
    /* On each worker. */
    void (*answer)(Worker *worker, FILE *out);
    /* Both on the first worker that is asked. The bytes are aligned like any message's data. */
    void (*collect)(Place from, const void *bytes, size_t size);
    void (*finish)(Worker *worker);
} Survey;

void survey_start(Worker *worker, SurveyTopic topic);
/* Asks only this process's workers, so it needs no network. Any thread. */
void survey_start_here(SurveyTopic topic);

void survey_handle_question(Worker *worker, Message *message);
void survey_handle_answer(Worker *worker, Message *message);

#endif
