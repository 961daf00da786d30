/* whimrun's side of net/control.h: serves the ranks' all-gathers and notices when they wait in vain. */
#ifndef WHIM_LAUNCHER_RENDEZVOUS_H
#define WHIM_LAUNCHER_RENDEZVOUS_H

#include <event2/event.h>

typedef struct Rendezvous Rendezvous;

/* Told that the job cannot finish; `offence` completes the sentence "rank N ...". May be called again. */
typedef void (*RendezvousBroken)(void *context, int rank, const char *offence);

/* Once one rank has joined, the rest have `join_seconds` to follow. */
Rendezvous *rendezvous_create(struct event_base *loop, int rank_count, int join_seconds,
                              RendezvousBroken broken, void *context);
void rendezvous_destroy(Rendezvous *rendezvous);

/* Takes over a non-blocking socket. Every rank needs one before the loop runs. */
void rendezvous_add_rank(Rendezvous *rendezvous, int rank, int fd);
/* Whether the rank has said that it is done with the others, counting what it sent a moment ago. */
bool rendezvous_has_left(Rendezvous *rendezvous, int rank);
/* Records that the rank has exited with status 0. */
void rendezvous_note_exit(Rendezvous *rendezvous, int rank);

#endif
