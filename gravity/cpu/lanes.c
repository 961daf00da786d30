/* The vector kernels of kernel/table.h on the worker threads. */
#include "cpu/vector.h"

#include "cpu/cpu.h"
#include "cpu/hood.h"
#include "kernel/density.h"
#include "kernel/nearest.h"
#include "sph/density.h"
#include "sph/forces.h"

enum { TARGETS_PER_CHUNK = 512 };

#define DEFINE_CHUNK_BODY(kind, function, phase)                              \
    static void function##_chunk(void *context, Chunk chunk)                  \
    {                                                                         \
        const Scene scene = *(const Scene *)context;                          \
        for (uint32_t first = chunk.begin; first < chunk.end; first += LANES) \
            function(&scene, first);                                          \
    }
FOR_EACH_VECTOR_KERNEL(DEFINE_CHUNK_BODY)

#define TABLE_ROW(kind, function, phase) [KERNEL_##function] = function##_chunk,

void FOR_WIDTH(cpu_run_lanes)(WHIM_UNUSED Backend *backend, Kernel kernel, const Scene *scene, uint32_t count)
{
    static void (*const bodies[KERNEL_COUNT])(void *context,
                                              Chunk chunk) = {FOR_EACH_VECTOR_KERNEL(TABLE_ROW)};
    cpu_for_chunks(count, TARGETS_PER_CHUNK, bodies[kernel], (void *)scene);
}
