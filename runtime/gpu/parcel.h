/* A message's device data while it rests in one process. */
#ifndef WHIMBREL_GPU_PARCEL_H
#define WHIMBREL_GPU_PARCEL_H

#include "base/buffer.h"

#include <whimbrel/gpu.h>

/* It is a buffer, so a message can hold it, and whim_buffer_free frees it with any block that it still has.
 */
typedef struct {
    Proxy proxy;
    WhimDevice *device;
    char *block;   /* NULL once taken */
    void *filled;  /* an event */
    size_t unsent; /* of a parcel that another process is fetching */
} Parcel;

/* Takes over the block, as the work now on `stream` will leave it. */
Parcel *parcel_create(WhimStream *stream, void *block, size_t size);
/* Later work on `stream` sees the contents. */
void parcel_await(const Parcel *parcel, WhimStream *stream);
void *parcel_take_block(Parcel *parcel, WhimStream *stream);

/* The calling worker's own stream, for parcels that are between chares. */
WhimStream *parcel_stream(void);

#endif
