/* Entry methods and the messages that call them. Delivery is exactly once, in no promised order. */
#ifndef WHIMBREL_MESSAGE_H
#define WHIMBREL_MESSAGE_H

#include <whimbrel/chare.h>

/* Defines a method; its body sees `Type *self` and `const Args *args`, and must not block:
 *
 *     WHIM_METHOD(Block, block_advance, Advance) { ... }
 *
 * WHIM_DECLARE_METHOD(Block, block_advance, Advance); lets other files, or earlier lines, send it.
 *
 * whim_send and whim_broadcast copy the arguments, and take these options after them:
 *
 *     .data, .size    variable-length data, copied before the call returns
 *     .buffer, .size  the same without the copy: hands over a block from whim_buffer_alloc
 *     .priority       of the messages waiting at a worker, the lowest runs first; the default is 0
 *
 *     whim_send(whim_at(blocks, 3), block_edge, &(Edge){step}, .data = cells, .size = sizeof cells);
 *
 * Arguments of another type than the method's are a compile error. */

/* The variable-length data of the message that `args` came in: aligned to 16 bytes, and valid until the
 * method returns. */
WHIM_API const void *whim_data(const void *args);
WHIM_API size_t whim_data_size(const void *args);
/* Keeps the data past the method, uncopied where possible, as a buffer that the caller owns. */
WHIM_API void *whim_take_data(const void *args);

/* Buffers are aligned to 16 bytes and may be empty. Freeing NULL does nothing. */
WHIM_API void *whim_buffer_alloc(size_t size);
WHIM_API void whim_buffer_free(void *buffer);

#endif
