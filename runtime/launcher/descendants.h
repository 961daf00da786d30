/* Keeps hold of every process that a job starts, even one that daemonizes. */
#ifndef WHIM_LAUNCHER_DESCENDANTS_H
#define WHIM_LAUNCHER_DESCENDANTS_H

#include <sys/types.h>

/* Makes this process the parent of its orphaned descendants, and kills them all when it exits. */
void descendants_adopt(void);
/* Kills and reaps every descendant that may be signalled. */
void descendants_kill(void);

/* Like fork, but the child gets `signal_number` when its parent dies. */
pid_t fork_dependant(int signal_number);

#endif
