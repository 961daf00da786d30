/* Fetching a parcel from another process. The receiver asks for a piece when it has a place for it, and the
 * sender serves the requests in turn. Each direction has its own few slots and a piece always has its place
 * waiting, so every slot comes free again whatever the others do. A slot stages its piece in pinned memory,
 * unless UCX can reach the device's, or the sender can write to the receiver's landing (gpu/landing.h). */
#ifndef WHIMBREL_GPU_COURIER_H
#define WHIMBREL_GPU_COURIER_H

#include "gpu/parcel.h"

enum { LARGEST_PIECE = 1 << 20, SLOTS_EACH_WAY = 8 /* on each worker */ };

/* Valid in any process. */
typedef struct {
    Parcel *parcel;
    size_t size, room; /* the second is for its copy */
    int32_t keeper;    /* the number of the worker that serves its pieces */
    int32_t priority;
} ParcelAddress;

/* The copy is a Parcel or, if the device has no room, an ordinary buffer with the data. */
typedef void Arrival(void *copy, void *context);

/* Frees the original, and calls `arrived` on this worker. */
void courier_fetch(const ParcelAddress *address, Arrival *arrived, void *context);

#endif
