/* A manifest's file holds a heading, the packed contents, and their checksum. */
#include "checkpoint/manifest.h"

#include "collective/section.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

enum { FORMAT_VERSION = 1, BYTE_ORDER_MARK = 0x01020304 };

/* The same in every version. */
typedef struct {
    char magic[8];
    uint32_t byte_order, version;
} Heading;

static const Heading our_heading = {
    {'W', 'H', 'I', 'M', 'C', 'K', 'P', 'T'}, BYTE_ORDER_MARK, FORMAT_VERSION};

typedef struct {
    size_t program_size; /* with the final NUL */
    char *program;
    Manifest manifest;
} Contents;

static void contents_pack(WhimPacker *packer, void *object)
{
    Contents *contents = object;
    Manifest *manifest = &contents->manifest;
    whim_pack(packer, contents->program_size);
    whim_pack_array(packer, contents->program, contents->program_size);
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

/* Saved handles and callbacks hold the numbers of maps and methods, which follow from all the names. The
 * caller frees the text. */
static char *describe_program(void)
{
    static const char *const kinds[] = {
        [WHIM_TABLE_TYPES] = "type", [WHIM_TABLE_METHODS] = "method", [WHIM_TABLE_MAPS] = "map"};
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    for (size_t table = 0; out && table < sizeof kinds / sizeof *kinds; table++) {
        for (uint32_t number = 0; kinds[table] && number < registry_count(table); number++) {
            const WhimEntry *entry = registry_find(table, number);
            fprintf(out, "the %s %s", kinds[table], entry->name);
            if (table == WHIM_TABLE_TYPES)
                fprintf(out, " of %zu bytes", entry->size);
            if (table == WHIM_TABLE_TYPES && ((const WhimType *)entry)->pack)
                fputs(" with a pack function", out);
            fputc('\n', out);
        }
    }
    if (!out || ferror(out) || fclose(out) != 0)
        whim_abort("out of memory for a checkpoint's manifest");
    return text;
}

/* Fails with the first line that differs. */
static bool compare_programs(const char *saved, const char *path, Status *status)
{
    char *ours = describe_program();
    size_t line = 0, at = 0;
    for (; ours[at] && ours[at] == saved[at]; at++)
        line = ours[at] == '\n' ? at + 1 : line;
    bool is_same = ours[at] == saved[at];
    const char *here = ours[line] ? ours + line : "nothing", *there = saved[line] ? saved + line : "nothing";
    if (!is_same)
        status_fail(status, "%s is from a different program, which has %.*s where this one has %.*s", path,
                    (int)strcspn(there, "\n"), there, (int)strcspn(here, "\n"), here);
    free(ours);
    return is_same;
}

bool manifest_write(const Manifest *manifest, const char *path, Status *status)
{
    Contents contents = {.program = describe_program(), .manifest = *manifest};
    contents.program_size = strlen(contents.program) + 1;
    size_t size;
    void *packed = whim_pack_to_buffer(contents_pack, &contents, &size);
    uint64_t checksum = XXH3_64bits_withSeed(packed, size, FORMAT_VERSION);
    Heading heading = our_heading;
    Writer writer;
    writer_open(&writer, path);
    writer_put(&writer, &heading, sizeof heading);
    writer_put(&writer, packed, size);
    writer_put(&writer, &checksum, sizeof checksum);
    whim_buffer_free(packed);
    free(contents.program);
    errno = writer_close(&writer, &(Seal){0});
    return errno == 0 || status_fail_on(status, "write", path);
}

static ManifestCondition read_heading(Reader *reader, Status *status)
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
    return MANIFEST_SOUND;
}

static bool read_contents(Reader *reader, Contents *contents, Status *status)
{
    uint64_t checksum;
    size_t rest = reader->size - reader->position, size = rest > sizeof checksum ? rest - sizeof checksum : 0;
    void *packed = memory_alloc(size);
    bool is_sound = reader_get(reader, packed, size, status) &&
                    reader_get(reader, &checksum, sizeof checksum, status) &&
                    (checksum == XXH3_64bits_withSeed(packed, size, FORMAT_VERSION) ||
                     status_fail(status, "%s does not match its checksum", reader->path));
    if (is_sound)
        whim_unpack(contents_pack, contents, packed, size);
    free(packed);
    return is_sound;
}

ManifestCondition manifest_read(Manifest *manifest, const char *path, Status *status)
{
    Reader reader;
    if (!reader_open(&reader, path, status))
        return MANIFEST_DAMAGED;
    Contents contents = {0};
    ManifestCondition condition = read_heading(&reader, status);
    if (condition == MANIFEST_SOUND && !read_contents(&reader, &contents, status))
        condition = MANIFEST_DAMAGED;
    reader_close(&reader);
    if (condition == MANIFEST_SOUND &&
        !compare_programs(contents.program ? contents.program : "", path, status))
        condition = MANIFEST_FOREIGN;
    free(contents.program);
    if (condition == MANIFEST_SOUND)
        *manifest = contents.manifest;
    else
        manifest_close(&contents.manifest);
    return condition;
}

void manifest_close(Manifest *manifest)
{
    free(manifest->collections);
    free(manifest->parts);
}
