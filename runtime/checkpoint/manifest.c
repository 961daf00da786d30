/* A manifest's file holds a heading, the packed contents, and their checksum. */
#include "checkpoint/manifest.h"

#include "collective/section.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

/* Format 2 added versions and inboxes to the catalogue, and MEMBERS_STATELESS. */
enum { FORMAT_VERSION = 2, BYTE_ORDER_MARK = 0x01020304 };

/* The same in every version. */
typedef struct {
    char magic[8];
    uint32_t byte_order, version;
} Heading;

static const Heading our_heading = {
    {'W', 'H', 'I', 'M', 'C', 'K', 'P', 'T'}, BYTE_ORDER_MARK, FORMAT_VERSION};

static void contents_pack(WhimPacker *packer, void *object)
{
    Manifest *manifest = object;
    uint64_t names_size = manifest->names ? strlen(manifest->names) + 1 : 0;
    whim_pack(packer, names_size);
    whim_pack_array(packer, manifest->names, names_size);
    whim_pack(packer, manifest->serials);
    whim_pack(packer, manifest->collection_count);
    whim_pack_array(packer, manifest->collections, manifest->collection_count);
    whim_pack(packer, manifest->part_count);
    whim_pack_array(packer, manifest->parts, manifest->part_count);
}

void selection_pack(WhimPacker *packer, void *object)
{
    Selection *selection = object;
    whim_pack(packer, selection->array);
    whim_pack(packer, selection->count);
    whim_pack_array(packer, selection->indices, selection->count);
}

bool manifest_write(Manifest *manifest, const char *path, Status *status)
{
    size_t size;
    void *packed = whim_pack_to_buffer(contents_pack, manifest, &size);
    uint64_t checksum = XXH3_64bits_withSeed(packed, size, FORMAT_VERSION);
    Heading heading = our_heading;
    Writer writer;
    writer_open(&writer, path);
    writer_put(&writer, &heading, sizeof heading);
    writer_put(&writer, packed, size);
    writer_put(&writer, &checksum, sizeof checksum);
    whim_buffer_free(packed);
    errno = writer_close(&writer, &(Seal){});
    return errno == 0 || status_fail_on(status, "write", path);
}

static ManifestCondition read_heading(Reader *reader, uint32_t *version, Status *status)
{
    Heading heading;
    if (!reader_get(reader, &heading, sizeof heading, status))
        return MANIFEST_DAMAGED;
    if (heading.byte_order == __builtin_bswap32(BYTE_ORDER_MARK)) {
        status_fail(status, "%s is from a machine of another byte order", reader->path);
        return MANIFEST_FOREIGN;
    }
    if (memcmp(&heading, &our_heading, offsetof(Heading, version)) != 0 || heading.version == 0) {
        status_fail(status, "%s does not begin like a manifest", reader->path);
        return MANIFEST_DAMAGED;
    }
    if (heading.version > FORMAT_VERSION) {
        status_fail(status,
                    "%s has format version %" PRIu32 ", but this Whimbrel reads only up to version %d",
                    reader->path, heading.version, FORMAT_VERSION);
        return MANIFEST_FOREIGN;
    }
    *version = heading.version;
    return MANIFEST_SOUND;
}

static bool read_contents(Reader *reader, uint32_t version, Manifest *manifest, Status *status)
{
    uint64_t checksum;
    size_t rest = reader->size - reader->position, size = rest > sizeof checksum ? rest - sizeof checksum : 0;
    void *packed = memory_alloc(size);
    bool is_sound = reader_get(reader, packed, size, status) &&
                    reader_get(reader, &checksum, sizeof checksum, status) &&
                    (checksum == XXH3_64bits_withSeed(packed, size, version) ||
                     status_fail(status, "%s does not match its checksum", reader->path));
    if (is_sound)
        whim_unpack(contents_pack, manifest, packed, size);
    free(packed);
    return is_sound;
}

static bool fits_the_program(const Manifest *manifest, const char *path, Status *status)
{
    for (uint64_t i = 0; i < manifest->collection_count; i++) {
        const SavedCollection *saved = &manifest->collections[i];
        if (!catalogue_fits_collection(&manifest->catalogue, &saved->blueprint,
                                       !(saved->flags & MEMBERS_STATELESS), path, status))
            return false;
    }
    return catalogue_fits(&manifest->catalogue, path, status);
}

ManifestCondition manifest_read(Manifest *manifest, const char *path, Status *status)
{
    Reader reader;
    if (!reader_open(&reader, path, status))
        return MANIFEST_DAMAGED;
    *manifest = (Manifest){};
    uint32_t version = 0;
    ManifestCondition condition = read_heading(&reader, &version, status);
    if (condition == MANIFEST_SOUND && !read_contents(&reader, version, manifest, status))
        condition = MANIFEST_DAMAGED;
    reader_close(&reader);
    if (condition != MANIFEST_SOUND)
        return condition;
    manifest->catalogue = catalogue_read(manifest->names);
    if (fits_the_program(manifest, path, status))
        return MANIFEST_SOUND;
    manifest_close(manifest);
    return MANIFEST_FOREIGN;
}

void manifest_close(Manifest *manifest)
{
    free(manifest->names);
    catalogue_close(&manifest->catalogue);
    free(manifest->collections);
    free(manifest->parts);
}
