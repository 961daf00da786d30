/* Finishes snapshots on a thread of its own, so that a run goes on while the storage takes them in. */
#ifndef GRAVITY_IO_FINISHER_H
#define GRAVITY_IO_FINISHER_H

#include "io/snapshot.h"

typedef struct Finisher Finisher;

/* For a draft that is filled in. Says so on standard output once it has its name. */
Finisher *finisher_start(const SnapshotDraft *draft);
/* Frees the finisher, which may be NULL. Returns what snapshot_finish did. */
bool finisher_wait(Finisher *finisher, Failure *failure);

#endif
