/* Devices, streams, memory pools and completion. A stream belongs to one chare at a time. A failed device
 * operation ends the job with a message that names the rank, the device and the operation. */
#ifndef WHIMBREL_GPU_H
#define WHIMBREL_GPU_H

#include <whimbrel/callback.h>

typedef struct WhimDevice WhimDevice;
typedef struct WhimStream WhimStream;

/* This process's GPU, opened on first use and closed with the job. Without one, returns NULL and points
 * *why_not (if given) at the reason. */
WHIM_API WhimDevice *whim_device(const char **why_not);
WHIM_API const char *whim_device_name(const WhimDevice *device);

WHIM_API WhimStream *whim_stream_create(WhimDevice *device);
/* Waits for the stream's work; pending notifications are still delivered. Accepts NULL. */
WHIM_API void whim_stream_destroy(WhimStream *stream);
/* The cudaStream_t to launch on. Also makes the device current on this thread, so call it in each method
 * that launches. */
WHIM_API void *whim_stream_native(WhimStream *stream);
/* Call after a launch with cudaGetLastError(). `operation` must outlive the work: use a literal. */
WHIM_API void whim_stream_launched(WhimStream *stream, const char *operation, int cuda_status);

/* Asynchronous, in stream order; either side may be device or host memory. Host memory must stay as it is
 * until the stream has passed the copy. Zero bytes is allowed. */
WHIM_API void whim_stream_copy(WhimStream *stream, void *to, const void *from, size_t size);
WHIM_API void whim_stream_zero(WhimStream *stream, void *block, size_t size);
/* Later work on `stream` waits for what `other` holds now. */
WHIM_API void whim_stream_wait(WhimStream *stream, WhimStream *other);
/* Replies to `done`, with no data, when all that the stream holds now has completed. */
WHIM_API void whim_stream_notify(WhimStream *stream, WhimCallback done);

/* Pooled blocks. A freed block is reused only after the work queued on `stream` before the free has
 * completed. A new device block is ready in the order of `stream`: another stream must first wait for this
 * one. A new pinned block is ready at once. Zero bytes gives NULL, and freeing NULL does nothing. */
WHIM_API void *whim_device_alloc(WhimStream *stream, size_t size);
WHIM_API void whim_device_free(WhimStream *stream, void *block);
WHIM_API void *whim_pinned_alloc(WhimStream *stream, size_t size);
WHIM_API void whim_pinned_free(WhimStream *stream, void *block);
/* Device memory private to the stream, for work queued before the next call of this function. */
WHIM_API void *whim_stream_scratch(WhimStream *stream, size_t size);

/* Bytes are those of whole blocks, which may be an eighth larger than what was asked for. */
typedef struct {
    size_t bytes_in_use;
    size_t bytes_cached;
    size_t peak_bytes;    /* in use and cached together */
    uint64_t requests;    /* blocks handed out */
    uint64_t allocations; /* those that had to come from CUDA */
    uint64_t releases;    /* cached blocks given back to CUDA to make room */
} WhimPoolStatistics;

/* Any worker may ask. */
WHIM_API WhimPoolStatistics whim_device_pool_statistics(WhimDevice *device);
WHIM_API WhimPoolStatistics whim_pinned_pool_statistics(WhimDevice *device);

#endif
