/* The batcher merges many small requests into few launches. It belongs to one chare, usually a node-group
 * member, and is called only from that chare's methods. It needs no GPU. */
#ifndef WHIMBREL_BATCH_H
#define WHIMBREL_BATCH_H

#include <whimbrel/gpu.h>
#include <whimbrel/message.h>

typedef struct WhimBatcher WhimBatcher;
typedef struct WhimBatch WhimBatch;

typedef struct WhimBatchRules {
    size_t request_size;
    size_t capacity;     /* a batch goes when it holds this many requests; 0 means no limit */
    bool goes_when_idle; /* a batch also goes when the worker has nothing else to run */
    /* Runs as the owner, possibly inside submit or expect. Must see to it that the batch is completed. */
    void (*launch)(void *owner, WhimBatch *batch);
} WhimBatchRules;

WHIM_API WhimBatcher *whim_batcher_create(void *owner, const WhimBatchRules *rules);
/* Drops the requests that have not gone; launched batches live on. Accepts NULL. Ends the job if it would
 * drop any because its owner is deleted, or leaves the process without having packed it. */
WHIM_API void whim_batcher_destroy(WhimBatcher *batcher);

/* For the owner's pack function: packs the requests that wait, which must hold no pointers, and the state of
 * the round. Reading creates the batcher anew, or sets the pointer to NULL if it was NULL. */
WHIM_API void whim_pack_batcher(WhimPacker *packer, WhimBatcher **batcher, void *owner,
                                const WhimBatchRules *rules);

/* whim_send for the many small requests that go to a batcher's owner. Those for another worker of the process
 * may wait until this one has run the messages that are ready now, and then travel together. */
#define whim_send_bundled(chare, method, ...) \
    whim_send_bundled_call(chare, &whim_method_##method, WHIM_CALL(method, __VA_ARGS__))
WHIM_API void whim_send_bundled_call(WhimChare chare, const WhimMethod *method, const WhimCall *call);

/* Copies the request. `done` gets its result when its batch completes. */
WHIM_API void whim_batcher_submit(WhimBatcher *batcher, const void *request, WhimCallback done);
/* Says how many requests this round has, counting those already submitted. A batch goes as soon as the
 * last is in. A round of zero requests launches one empty batch. Requests after the last belong to the next
 * round. It is an error if more than `count` are in already, or if the round has been told its count. */
WHIM_API void whim_batcher_expect(WhimBatcher *batcher, size_t count);

typedef struct WhimBatcherStatistics {
    uint64_t batches;  /* launched so far */
    uint64_t requests; /* in those batches */
    size_t largest_batch;
    uint64_t full_batches, expected_batches, idle_batches; /* why they went */
} WhimBatcherStatistics;

WHIM_API WhimBatcherStatistics whim_batcher_statistics(const WhimBatcher *batcher);

/* The requests lie side by side in order of arrival, until the batch completes; the owner may change them. */
WHIM_API size_t whim_batch_count(const WhimBatch *batch);
WHIM_API void *whim_batch_requests(WhimBatch *batch);
/* Answers request i with the `result_size` bytes at results + i * result_size, and frees the batch. */
WHIM_API void whim_batch_complete(WhimBatch *batch, const void *results, size_t result_size);
/* The same, once the work now on `stream` has completed; `results` is device memory, or whim_batch_map's. */
WHIM_API void whim_batch_complete_after(WhimBatch *batch, WhimStream *stream, const void *results,
                                        size_t result_size);

typedef struct WhimMappedBatch {
    void *requests, *results; /* NULL where there are no bytes */
} WhimMappedBatch;

/* Copies the requests to pinned memory, with room for their results, where the stream's kernels use both in
 * place. That spares two copies, and suits kernels that touch each byte once. Call it at most once for a
 * batch, which must then be completed with whim_batch_complete_after on the same stream. */
WHIM_API WhimMappedBatch whim_batch_map(WhimBatch *batch, WhimStream *stream, size_t result_size);

#endif
