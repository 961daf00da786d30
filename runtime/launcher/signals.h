/* The signals that whimrun acts on. */
#ifndef WHIM_LAUNCHER_SIGNALS_H
#define WHIM_LAUNCHER_SIGNALS_H

#include <signal.h>

/* Blocks SIGCHLD and the signals that stop a job, and ignores SIGPIPE. Call first, and once. */
void signals_take_over(void);
/* The signals that it blocked. */
const sigset_t *signals_watched(void);
/* Returns to the handling and the mask that whimrun was started with. Safe between fork and exec. */
void signals_restore(void);

#endif
