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

/* A variable that holds no pointers. In C++ also a std::vector or std::string of what it takes. */
#ifdef __cplusplus
#define whim_pack(packer, variable) whim_detail::pack(packer, &(variable))
#else
#define whim_pack(packer, variable) whim_pack_bytes(packer, &(variable), sizeof(variable))
#endif
WHIM_API void whim_pack_bytes(WhimPacker *packer, void *bytes, size_t size);

/* `count` items behind a pointer. Reading sets the pointer to a new block from malloc, or to NULL for none.
 */
#define whim_pack_array(packer, pointer, count) \
    ((pointer) = WHIM_CAST_LIKE(pointer, whim_pack_items(packer, pointer, count, sizeof *(pointer))))
WHIM_API void *whim_pack_items(WhimPacker *packer, void *items, size_t count, size_t item_size);

/* True while the object is being read, for rebuilding what is not packed. */
WHIM_API bool whim_unpacking(const WhimPacker *packer);

WHIM_API size_t whim_packed_size(WhimPackFunction *pack, void *object);
/* Returns a buffer, ready to be sent with .buffer, and sets *size. */
WHIM_API void *whim_pack_to_buffer(WhimPackFunction *pack, void *object, size_t *size);
/* Ends the job unless `pack` reads exactly `size` bytes. */
WHIM_API void whim_unpack(WhimPackFunction *pack, void *object, const void *data, size_t size);

#ifdef __cplusplus
extern "C++" {
namespace whim_detail
{

template <typename Item>
auto is_sequence(Item *item) -> decltype(item->resize(0), item->data(), std::true_type());
std::false_type is_sequence(...);

template <typename Item> void pack(WhimPacker *packer, Item *items, size_t count = 1);

template <typename Item>
void pack_items(WhimPacker *packer, Item *items, size_t count, std::true_type /* plain */)
{
    whim_pack_bytes(packer, items, count * sizeof *items);
}

template <typename Sequence>
void pack_items(WhimPacker *packer, Sequence *sequences, size_t count, std::false_type /* plain */)
{
    for (Sequence *sequence = sequences; sequence < sequences + count; sequence++) {
        uint64_t size = sequence->size();
        whim_detail::pack(packer, &size);
        sequence->resize(size);
        if (size > 0)
            whim_detail::pack(packer, sequence->data(), size);
    }
}

template <typename Item> void pack(WhimPacker *packer, Item *items, size_t count)
{
    static_assert(WHIM_IS_PLAIN(Item) || decltype(whim_detail::is_sequence(items))::value,
                  "whim_pack takes trivially copyable values, vectors and strings");
    whim_detail::pack_items(packer, items, count, std::is_trivially_copyable<Item>());
}

} // namespace whim_detail
}
#endif

#endif
