/* What the rest of the runtime calls. `self` is a chare's struct. */
#ifndef WHIM_INBOX_INBOX_H
#define WHIM_INBOX_INBOX_H

#include "core/stall_notes.h"
#include "core/worker.h"

/* Frees what the chare's inboxes hold. Its record's `inboxes` must not be NULL. */
void inboxes_close(void *self);
/* Whether they hold no message and expect none. */
bool inboxes_are_empty(const void *self);
/* Sets the flags, by method number, of those that are not empty. */
void inboxes_mark_in_use(const void *self, bool *is_in_use);
/* Reading needs a chare whose inboxes are empty. */
WhimPackFunction inboxes_pack;

/* Whether the inbox whose body runs on this thread has given it this message. */
bool inbox_is_joining(const Message *message);

void inboxes_note_waits(const Worker *worker, StallNotes *notes);
void inboxes_note_unexpected(const Worker *worker, StallNotes *notes);

#endif
