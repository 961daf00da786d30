/* The signals that whimrun acts on. */
#ifndef WHIM_LAUNCHER_SIGNALS_H
#define WHIM_LAUNCHER_SIGNALS_H

#include <event2/event.h>
#include <signal.h>

enum { SIGNAL_STATUS_BASE = 128 };

/* Blocks SIGCHLD and the signals that stop a job, and ignores SIGPIPE. Call first, and once. */
void signals_take_over(void);
/* The signals that it blocked. */
const sigset_t *signals_watched(void);
/* Runs the loop to its end, with those signals delivered to `on_signal`. */
void signals_run_loop(struct event_base *loop, event_callback_fn on_signal, void *context);
/* Returns to the handling and the mask that whimrun was started with. Safe between fork and exec. */
void signals_restore(void);

#endif
