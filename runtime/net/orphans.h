/* UCX removes the name of a file of shared memory just after filling it. A process that is killed in between
 * leaves the file, and its memory, until the host restarts. */
#ifndef WHIM_NET_ORPHANS_H
#define WHIM_NET_ORPHANS_H

/* Removes those of this user's that no process has open or mapped. */
void orphans_remove(void);

#endif
