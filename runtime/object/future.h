#ifndef WHIM_OBJECT_FUTURE_H
#define WHIM_OBJECT_FUTURE_H

#include "core/stall_notes.h"
#include "core/worker.h"

struct WhimFuture {
    int64_t serial;
    bool fulfilled, awaited;
    Message *result;
    const char *wait_site; /* NULL if unknown */
};

/* A restart skips the serials of the saved job, so that a saved callback cannot name a new future. */
int64_t futures_next_serial(void);
void futures_skip_to(int64_t serial);
size_t futures_alive(void);

void future_handle_result(Worker *worker, Message *message);
void futures_note_waits(StallNotes *notes);
/* Frees the futures that the driver left. */
void futures_close(void);

#endif
