/* Packing to and from a checkpoint's files, which needs no buffer of the object's size. */
#ifndef WHIM_OBJECT_PACK_H
#define WHIM_OBJECT_PACK_H

#include <whimbrel/pack.h>

typedef struct {
    void (*transfer)(void *context, void *bytes, size_t size); /* the next bytes, in either direction */
    void *context;
    bool is_read;
    const char *subject; /* what is packed, for errors */
    int version;         /* of the bytes in the stream */
} PackStream;

bool pack_is_sizing(const WhimPacker *packer);
size_t pack_size_in_stream(WhimPackFunction *pack, void *object);
/* Ends the job unless `pack` transfers exactly `size` bytes. */
void pack_through(const PackStream *stream, WhimPackFunction *pack, void *object, size_t size);

#endif
