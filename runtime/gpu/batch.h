/* A batch's requests, and where their results go. It does not refer to its batcher, so it may outlive it. */
#ifndef WHIMBREL_GPU_BATCH_H
#define WHIMBREL_GPU_BATCH_H

#include <whimbrel/batch.h>

/* `room` is a guess at the number of requests. */
WhimBatch *batch_create(size_t request_size, size_t room);
void batch_add(WhimBatch *batch, const void *request, WhimCallback done);
/* Reading needs an empty batch. */
void batch_pack(WhimPacker *packer, WhimBatch *batch);
void batch_note_launch(WhimBatch *batch);
/* How many of this process's batches are launched and not completed. */
size_t batches_unfinished(void);
/* Answers nobody. Accepts NULL. */
void batch_free(WhimBatch *batch);

#endif
