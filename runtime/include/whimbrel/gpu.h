/* Devices, streams, memory pools and completion. A stream belongs to one chare at a time. A failed device
 * operation ends the job with a message that names the rank, the device and the operation. */
#ifndef WHIMBREL_GPU_H
#define WHIMBREL_GPU_H

#include <whimbrel/callback.h>

typedef struct WhimDevice WhimDevice;
typedef struct WhimStream WhimStream;

/* For main, before whim_run: removes --gpu-memory SIZE and --unified from the arguments, up to a "--", and
 * gives them the effect that they have as whimrun's. A bad size ends the process. */
WHIM_API void whim_take_gpu_options(int *argc, char **argv);

/* This process's GPU, opened on first use and closed with the job. Without one, returns NULL and points
 * *why_not (if given) at the reason. */
WHIM_API WhimDevice *whim_device(const char **why_not);
WHIM_API const char *whim_device_name(const WhimDevice *device);
/* Its number among the visible cards, and how many of the job's processes use it. */
WHIM_API int whim_device_ordinal(const WhimDevice *device);
WHIM_API int whim_device_sharers(const WhimDevice *device);
/* Under --unified, device blocks are managed memory, which the host may use between a stream's uses. */
WHIM_API bool whim_device_is_unified(const WhimDevice *device);

/* Processes on one card take turns, which is slow, so a program may have the first do the work of all. This
 * tells who they are, without opening the card. Without a card, a process is alone. */
typedef struct WhimCardSharers {
    int first_rank, count;
} WhimCardSharers;
WHIM_API WhimCardSharers whim_card_sharers(void);
/* Before whim_device: the others will not open the card, so this process gets their budgets and limits. */
WHIM_API void whim_claim_card(void);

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
/* Under --unified, brings a part of a device block back to the card. Otherwise does nothing. */
WHIM_API void whim_stream_prefetch(WhimStream *stream, const void *block, size_t size);
/* Later work on `stream` waits for what `other` holds now. */
WHIM_API void whim_stream_wait(WhimStream *stream, WhimStream *other);
/* Replies to `done`, with no data, when all that the stream holds now has completed. */
WHIM_API void whim_stream_notify(WhimStream *stream, WhimCallback done);

/* Pooled blocks. A freed block is reused only after the work that any stream has queued on it has
 * completed. A new device block is ready in the order of `stream`: another stream must first wait for this
 * one. A new pinned block is ready at once. Zero bytes gives NULL, and freeing NULL does nothing. */
WHIM_API void *whim_device_alloc(WhimStream *stream, size_t size);
WHIM_API void whim_device_free(WhimStream *stream, void *block);
WHIM_API void *whim_pinned_alloc(WhimStream *stream, size_t size);
WHIM_API void whim_pinned_free(WhimStream *stream, void *block);
/* Gives NULL where whim_device_alloc would end the job for lack of memory. */
WHIM_API void *whim_device_try_alloc(WhimStream *stream, size_t size);
/* For a block on which no other stream has unfinished work: its reuse waits for `stream` alone. */
WHIM_API void whim_device_free_private(WhimStream *stream, void *block);
WHIM_API void whim_pinned_free_private(WhimStream *stream, void *block);

/* Device memory private to the stream, for work queued before the next call of either function. */
WHIM_API void *whim_stream_scratch(WhimStream *stream, size_t size);
/* Gives the stream's scratch back to the pool. */
WHIM_API void whim_stream_trim(WhimStream *stream);

/* What a request counts against a budget. Any worker may call this and all that follow. */
WHIM_API size_t whim_block_size(size_t size);
/* The device memory that this process should plan for: --gpu-memory, or else its share of the card. */
WHIM_API size_t whim_device_budget(WhimDevice *device);
/* How much of the budget could be allocated now, given what this and other processes hold. */
WHIM_API size_t whim_device_room(WhimDevice *device);
/* From now on the pool holds at most `bytes`, in use and cached together, or less if the user has said so.
 * SIZE_MAX undoes it. */
WHIM_API void whim_device_limit(WhimDevice *device, size_t bytes);
WHIM_API void whim_pinned_limit(WhimDevice *device, size_t bytes);
/* Gives the cached blocks back to CUDA. Waits for work that still uses them. */
WHIM_API void whim_device_trim(WhimDevice *device);
WHIM_API void whim_pinned_trim(WhimDevice *device);

/* Bytes are those of whole blocks, which may be an eighth larger than what was asked for. */
typedef struct WhimPoolStatistics {
    size_t bytes_in_use;
    size_t bytes_cached;
    size_t peak_bytes;    /* in use and cached together */
    uint64_t requests;    /* blocks handed out */
    uint64_t allocations; /* those that had to come from CUDA */
    uint64_t releases;    /* cached blocks given back to CUDA */
} WhimPoolStatistics;

WHIM_API WhimPoolStatistics whim_device_pool_statistics(WhimDevice *device);
WHIM_API WhimPoolStatistics whim_pinned_pool_statistics(WhimDevice *device);

#endif
