/* The driver leads a checkpoint or a restart through stages, in each of which every steward runs a method. */
#ifndef WHIM_CHECKPOINT_STAGE_H
#define WHIM_CHECKPOINT_STAGE_H

#include "checkpoint/directory.h"
#include "object/steward.h"

/* The arguments of such a method, which answers the inquiry. */
typedef struct {
    Inquiry inquiry;
    Path folder;
} Order;

/* The driver's own state, for the steward on its worker. */
typedef struct {
    WhimPackFunction *pack;
    void *object;
    int stored_version;
} DriverState;

/* A WhimPackFunction for that. */
void driver_state_pack(WhimPacker *packer, void *object);

/* Returns when the job is quiescent and nobody else waits for that. */
void stage_await_stillness(void);
/* Returns all answers, in a future for the caller to free. */
WhimFuture *stage_run(const WhimMethod *method, const Path *folder, const void *data, size_t size);

/* For a stage in which stewards answer with stage_report. Fails with the first of their failures. */
bool stage_check(const WhimMethod *method, const Path *folder, const void *data, size_t size, Status *status);
void stage_report(const WhimSteward *steward, const Order *order, const Status *status);

#endif
