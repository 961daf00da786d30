#ifndef WHIM_OBJECT_CALLBACK_H
#define WHIM_OBJECT_CALLBACK_H

#include <whimbrel/callback.h>

typedef enum {
    CALLBACK_DISCARD = 0,
    CALLBACK_CHARE = WHIM_CALLBACK_TO_CHARE,
    CALLBACK_COLLECTION = 2,
    CALLBACK_FUTURE = 3
} CallbackKind;

/* The worker of this process from which a message has the shortest way. Only a worker can tell. */
int callback_nearest_worker(WhimCallback callback);
bool callbacks_equal(const WhimCallback *left, const WhimCallback *right);
/* Such as "future 3" or "block_done with tag 7". */
void callback_describe(char *name, size_t size, WhimCallback callback);

#endif
