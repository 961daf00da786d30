/* One pack function per type sizes, writes and reads it:
 *
 *     static void block_pack(WhimPacker *packer, void *object)
 *     {
 *         Block *block = object;
 *         whim_pack(packer, block->count);
 *         whim_pack_array(packer, block->cells, block->count);
 *     }
 */
#ifndef WHIMBREL_PACK_H
#define WHIMBREL_PACK_H

#include <whimbrel/base.h>

typedef struct WhimPacker WhimPacker;
typedef void WhimPackFunction(WhimPacker *packer, void *object);

/* A variable that holds no pointers. */
#define whim_pack(packer, variable) whim_pack_bytes(packer, &(variable), sizeof(variable))
WHIM_API void whim_pack_bytes(WhimPacker *packer, void *bytes, size_t size);

/* `count` items behind a pointer. Reading sets the pointer to a new block from malloc, or to NULL for none.
 */
#define whim_pack_array(packer, pointer, count) \
    ((pointer) = whim_pack_items(packer, pointer, count, sizeof *(pointer)))
WHIM_API void *whim_pack_items(WhimPacker *packer, void *items, size_t count, size_t item_size);

/* True while the object is being read, for rebuilding what is not packed. */
WHIM_API bool whim_unpacking(const WhimPacker *packer);

WHIM_API size_t whim_packed_size(WhimPackFunction *pack, void *object);
/* Returns a buffer, ready to be sent with .buffer, and sets *size. */
WHIM_API void *whim_pack_to_buffer(WhimPackFunction *pack, void *object, size_t *size);
/* Ends the job unless `pack` reads exactly `size` bytes. */
WHIM_API void whim_unpack(WhimPackFunction *pack, void *object, const void *data, size_t size);

#endif
