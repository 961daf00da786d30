/* Callbacks for two events that no method causes: the passing of time, and the job running out of work. The
 * driver or any method may make these calls. The callback gets no data. */
#ifndef WHIMBREL_EVENT_H
#define WHIMBREL_EVENT_H

#include <whimbrel/callback.h>

/* Replies to `done` once, when the driver waits or has returned, no method runs, and no message, GPU work or
 * timer is pending anywhere. All requests made by then are answered together. */
WHIM_API void whim_on_quiescence(WhimCallback done);

/* Names a timer. A plain value, valid in any process; a zeroed one names none. */
typedef struct WhimTimerId {
    uint64_t serial;
    int64_t home;
} WhimTimerId;

/* Replies to `done` once, no sooner than `seconds` from now; a negative delay counts as 0. Until it fires or
 * is cancelled, the timer is work: the job is not quiescent, has not stalled, and does not end. */
WHIM_API WhimTimerId whim_after(double seconds, WhimCallback done);
/* Does nothing if the timer has fired or is cancelled. On the worker that set the timer it acts at once;
 * from elsewhere it is a message, which the timer may beat. A chare's .destroy may call it. */
WHIM_API void whim_cancel_timer(WhimTimerId timer);

#endif
