/* The loops of kernel/table.h on the worker threads. Chunks have one size for any number of threads, so
 * tallies have the same bits. */
#include "cpu/cpu.h"
#include "kernel/all.h"
#include "sph/particles.h"

#include <stdlib.h>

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
        chunk.begin += scene.loop_begin;                     \
        chunk.end += scene.loop_begin;                       \
        CHUNK_##kind(function)                               \
    }
FOR_EACH_SCALAR_KERNEL(DEFINE_CHUNK_BODY)

static void loop_EACH(Loop *loop, ChunkBody *body, uint32_t count)
{
    cpu_for_chunks(count, ITEMS_PER_CHUNK, body, loop);
}

static void loop_TALLY(Loop *loop, ChunkBody *body, uint32_t count)
{
    uint32_t chunks = chunk_count(count, ITEMS_PER_CHUNK);
    loop->tallies = cpu_allocate(chunks * sizeof(Tally));
    loop_EACH(loop, body, count);
    Tally total = loop->scene->loop_begin > 0 ? loop->scene->status->tally : tally_empty();
    for (uint32_t chunk = 0; chunk < chunks; chunk++)
        tally_merge(&total, &loop->tallies[chunk]);
    loop->scene->status->tally = total;
    free(loop->tallies);
}

#define TABLE_ROW(kind, function, phase) {loop_##kind, function##_chunk},

void FOR_WIDTH(cpu_run)(WHIM_UNUSED Backend *backend, Kernel kernel, const Scene *scene, uint32_t count)
{
    static const struct {
        void (*loop)(Loop *loop, ChunkBody *body, uint32_t count);
        ChunkBody *body;
    } table[FIRST_VECTOR_KERNEL] = {FOR_EACH_SCALAR_KERNEL(TABLE_ROW)};
    table[kernel].loop(&(Loop){.scene = scene}, table[kernel].body, count - scene->loop_begin);
}
