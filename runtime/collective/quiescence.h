/* Notices when the job has no work left, and then answers those who wait for that, or else ends it. */
#ifndef WHIM_COLLECTIVE_QUIESCENCE_H
#define WHIM_COLLECTIVE_QUIESCENCE_H

#include "core/worker.h"

/* Both on the driver's worker, before and after the driver. Each names what runs, once, if the job is out of
 * work and nobody waits for that. */
void quiescence_watch(void (*report_stall)(Worker *worker));
void quiescence_end_job(void (*end)(Worker *worker));
/* The last step of a job. */
void quiescence_stop_workers(Worker *worker);

/* Each quiescence serves the first turn that has waiters. Those of whim_on_quiescence are answered together,
 * and the others one at a time. */
typedef enum { TURN_FIRST, TURN_TOGETHER, TURN_LAST, TURN_COUNT } QuiescenceTurn;
void quiescence_await_alone(Worker *worker, QuiescenceTurn turn, WhimCallback done);

void quiescence_handle_waiter(Worker *worker, Message *message);
void quiescence_handle_request(Worker *worker, Message *message);
void quiescence_handle_reply(Worker *worker, Message *message);
void quiescence_handle_stop(Worker *worker, Message *message);

#endif
