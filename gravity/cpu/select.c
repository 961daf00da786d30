/* Listing the marked places, on the worker threads. */
#include "cpu/cpu.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const Scene *scene;
    uint32_t *starts; /* for each chunk: first its count of marks, then where they go */
} Selection;

static void count_marks(void *context, Chunk chunk)
{
    const Selection *selection = context;
    uint32_t count = 0;
    for (uint32_t place = chunk.begin; place < chunk.end; place++)
        count += selection->scene->marks[place];
    selection->starts[chunk.number] = count;
}

static void list_marks(void *context, Chunk chunk)
{
    const Selection *selection = context;
    const uint8_t *marks = selection->scene->marks, *end = marks + chunk.end;
    uint32_t *next = selection->scene->order + selection->starts[chunk.number];
    for (const uint8_t *mark = marks + chunk.begin; (mark = memchr(mark, 1, (size_t)(end - mark))); mark++)
        *next++ = (uint32_t)(mark - marks);
}

void cpu_select(WHIM_UNUSED Backend *backend, const Scene *scene, uint32_t *count)
{
    enum { MARKS_PER_CHUNK = 1 << 15 };
    uint32_t chunks = chunk_count(scene->count, MARKS_PER_CHUNK), total = 0;
    Selection selection = {scene, cpu_allocate(chunks * sizeof(uint32_t))};
    cpu_for_chunks(scene->count, MARKS_PER_CHUNK, count_marks, &selection);
    for (uint32_t chunk = 0; chunk < chunks; chunk++) {
        uint32_t marks = selection.starts[chunk];
        selection.starts[chunk] = total;
        total += marks;
    }
    cpu_for_chunks(scene->count, MARKS_PER_CHUNK, list_marks, &selection);
    *count = total;
    free(selection.starts);
}
