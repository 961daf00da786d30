/* The loops of kernel/table.h on the worker threads. Chunks have one size for any number of threads, so
 * tallies have the same bits. */
#include "cpu/cpu.h"
#include "kernel/all.h"

#include <stdlib.h>
#include <string.h>

enum { ITEMS_PER_CHUNK = 2048 };

typedef struct {
    const Scene *scene;
    Tally *tallies;
} Loop;

typedef void ChunkBody(void *context, Chunk chunk);

/* The copy of the scene lets the compiler keep its fields in registers. */
#define CHUNK_EACH(function)                                       \
    for (uint32_t index = chunk.begin; index < chunk.end; index++) \
        function(&scene, index);
#define CHUNK_TALLY(function)                                      \
    Tally tally = tally_empty();                                   \
    for (uint32_t index = chunk.begin; index < chunk.end; index++) \
        function(&scene, index, &tally);                           \
    loop->tallies[chunk.number] = tally;

#define DEFINE_CHUNK_BODY(kind, function, phase)             \
    static void function##_chunk(void *context, Chunk chunk) \
    {                                                        \
        const Loop *loop = context;                          \
        const Scene scene = *loop->scene;                    \
        CHUNK_##kind(function)                               \
    }
FOR_EACH_KERNEL(DEFINE_CHUNK_BODY)

static void loop_EACH(Loop *loop, ChunkBody *body, uint32_t count)
{
    cpu_for_chunks(count, ITEMS_PER_CHUNK, body, loop);
}

static void loop_TALLY(Loop *loop, ChunkBody *body, uint32_t count)
{
    uint32_t chunks = chunk_count(count, ITEMS_PER_CHUNK);
    loop->tallies = cpu_allocate(chunks * sizeof(Tally));
    loop_EACH(loop, body, count);
    Tally total = tally_empty();
    for (uint32_t chunk = 0; chunk < chunks; chunk++)
        tally_merge(&total, &loop->tallies[chunk]);
    loop->scene->status->tally = total;
    free(loop->tallies);
}

#define TABLE_ROW(kind, function, phase) {loop_##kind, function##_chunk},

void cpu_run(WHIM_UNUSED Backend *backend, Kernel kernel, const Scene *scene, uint32_t count)
{
    static const struct {
        void (*loop)(Loop *loop, ChunkBody *body, uint32_t count);
        ChunkBody *body;
    } table[KERNEL_COUNT] = {FOR_EACH_KERNEL(TABLE_ROW)};
    table[kernel].loop(&(Loop){.scene = scene}, table[kernel].body, count);
}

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

void cpu_select(WHIM_UNUSED Backend *backend, const Scene *scene)
{
    enum { MARKS_PER_CHUNK = 1 << 15 };
    uint32_t chunks = chunk_count(scene->count, MARKS_PER_CHUNK), total = 0;
    Selection selection = {scene, cpu_allocate(chunks * sizeof(uint32_t))};
    cpu_for_chunks(scene->count, MARKS_PER_CHUNK, count_marks, &selection);
    for (uint32_t chunk = 0; chunk < chunks; chunk++) {
        uint32_t count = selection.starts[chunk];
        selection.starts[chunk] = total;
        total += count;
    }
    cpu_for_chunks(scene->count, MARKS_PER_CHUNK, list_marks, &selection);
    scene->status->fork_count = total;
    free(selection.starts);
}
