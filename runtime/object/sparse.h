/* Sparse arrays. Homes note insertions and deletions as they come, but the members change only in a commit,
 * which has the quiescent job to itself. So no call, contribution or element is in flight then:
 *
 *     apply    each home erases and admits its elements, and says how many it has
 *     count    each worker learns those numbers
 *     release  the newcomers' contributions go on; only now, because their result may set the program going
 */
#ifndef WHIM_OBJECT_SPARSE_H
#define WHIM_OBJECT_SPARSE_H

#include "object/shard.h"

/* At the element's home. Returns the program's struct, zeroed. */
void *sparse_insert(Worker *worker, Shard *shard, int64_t index);

/* Each fills in the text and returns true if there is something to say. They accept any shard. */
bool sparse_describe_undelivered(const Shard *shard, char *text, size_t size);
bool sparse_describe_uncommitted(const Shard *shard, char *text, size_t size);

/* These take over the message. */
void sparse_handle_insert(Worker *worker, Shard *shard, Message *message);
void sparse_handle_delete(Worker *worker, Shard *shard, Message *message);
void sparse_handle_erase(Worker *worker, Shard *shard, Message *message);

#endif
