/* Device memory in a pack function. */
#include "base/memory.h"
#include "gpu/device.h"
#include "gpu/fault.h"
#include "gpu/stream.h"
#include "object/pack.h"

#include <stdlib.h>
#include <sys/param.h>
#include <whimbrel/payload.h>

constexpr size_t PACKED_AT_ONCE = 4 << 20;

static void copy_now(WhimStream *stream, void *to, const void *from, size_t size)
{
    whim_stream_copy(stream, to, from, size);
    WhimDevice *device = stream->device;
    device_check(device, device->driver->stream_synchronize(stream->native), "packing device memory");
}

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
            copy_now(stream, on_host, (char *)bytes + at, part);
        whim_pack_bytes(packer, on_host, part);
        if (whim_unpacking(packer))
            copy_now(stream, (char *)bytes + at, on_host, part);
    }
    free(on_host);
}
