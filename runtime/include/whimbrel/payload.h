/* Device memory as the data of a message. Neither side waits for the device. */
#ifndef WHIMBREL_PAYLOAD_H
#define WHIMBREL_PAYLOAD_H

#include <whimbrel/gpu.h>

/* Like whim_send, to any method or inbox, but the data is device memory, as the work now on `stream` will
 * leave it:
 *
 *     .data, .size    copied in stream order, so later work on the stream may overwrite it
 *     .buffer, .size  the same without the copy: hands over a block from whim_device_alloc
 *
 *     whim_send_device(stream, neighbour, block_edge, &(Edge){step}, .buffer = edge, .size = size);
 *
 * The method runs when the data can be had on its process's device, wherever its chare has moved. */
#define whim_send_device(stream, chare, method, ...) \
    whim_send_device_call(stream, chare, &whim_method_##method, WHIM_CALL(method, __VA_ARGS__))

/* The data of the message that `args` came in, as a block that the caller frees with whim_device_free. It is
 * ready in the order of `stream`. Sets *size, if given; zero bytes give NULL. Device data can be taken once,
 * and only this way; if it is not, it is freed with the message. The data of whim_send is uploaded. */
WHIM_API void *whim_take_device_data(const void *args, WhimStream *stream, size_t *size);

/* False if that data is in the host's memory, where whim_data reaches it. Device data arrives so if the
 * receiver's device has no room for it. */
WHIM_API bool whim_has_device_data(const void *args);

/* whim_pack_bytes for device memory, in stream order. Except when sizing, it waits for the stream. */
WHIM_API void whim_pack_device(WhimPacker *packer, WhimStream *stream, void *bytes, size_t size);

/* What the macro above expands to. */
WHIM_API void whim_send_device_call(WhimStream *stream, WhimChare chare, const WhimMethod *method,
                                    const WhimCall *call);

#endif
