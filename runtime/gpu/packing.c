/* Device memory in a pack function. */
#include "base/memory.h"
#include "gpu/stream.h"
#include "object/pack.h"

#include <stdlib.h>
#include <sys/param.h>
#include <whimbrel/payload.h>

constexpr size_t PACKED_AT_ONCE = 4 << 20;

void whim_pack_device(WhimPacker *packer, WhimStream *stream, void *bytes, size_t size)
{
    if (size == 0 || pack_is_sizing(packer)) {
        whim_pack_bytes(packer, bytes, size);
        return;
    }
    void *on_host = memory_alloc(MIN(size, PACKED_AT_ONCE));
    for (size_t at = 0; at < size; at += PACKED_AT_ONCE) {
        size_t part = MIN(size - at, PACKED_AT_ONCE);
        if (!whim_unpacking(packer))
            stream_copy_now(stream, on_host, (char *)bytes + at, part);
        whim_pack_bytes(packer, on_host, part);
        if (whim_unpacking(packer))
            stream_copy_now(stream, (char *)bytes + at, on_host, part);
    }
    free(on_host);
}
