#include "io/finisher.h"

#include "io/memory.h"

#include <pthread.h>
#include <stdio.h>

struct Finisher {
    pthread_t thread;
    SnapshotDraft draft;
    bool ok;
    Failure failure;
};

static void *finish(void *context)
{
    Finisher *finisher = context;
    finisher->ok = snapshot_finish(&finisher->draft, true, &finisher->failure);
    if (finisher->ok)
        printf("Wrote %s\n", finisher->draft.draft.path);
    fflush(stdout);
    return nullptr;
}

Finisher *finisher_start(const SnapshotDraft *draft)
{
    Finisher *finisher = allocate(1, sizeof *finisher);
    finisher->draft = *draft;
    int error = pthread_create(&finisher->thread, nullptr, finish, finisher);
    if (error)
        whim_abort("cannot start a thread to finish %s: %s", draft->draft.path, strerror(error));
    return finisher;
}

bool finisher_wait(Finisher *finisher, Failure *failure)
{
    if (!finisher)
        return true;
    pthread_join(finisher->thread, nullptr);
    bool ok = finisher->ok;
    if (!ok)
        *failure = finisher->failure;
    free(finisher);
    return ok;
}
