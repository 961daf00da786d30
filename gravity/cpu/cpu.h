/* What the CPU back end's files share. loops.c, walk.c, far.c and near.c are compiled once for each vector
 * width, and their functions carry the width's name. */
#ifndef GRAVITY_CPU_CPU_H
#define GRAVITY_CPU_CPU_H

#include "engine/backend.h"

#if defined(VECTORS_AVX512)
#define FOR_WIDTH(name) name##_avx512
#elif defined(VECTORS_AVX2)
#define FOR_WIDTH(name) name##_avx2
#else
#define FOR_WIDTH(name) name##_portable
#endif

typedef void CpuRun(Backend *backend, Kernel kernel, const Scene *scene, uint32_t count);
typedef void CpuGravity(Backend *backend, const Scene *scene);
CpuRun cpu_run_avx512, cpu_run_avx2, cpu_run_portable;
CpuGravity cpu_gravity_avx512, cpu_gravity_avx2, cpu_gravity_portable;

void cpu_sort(Backend *backend, const Scene *scene);

/* Never NULL; release it with free. */
void *cpu_allocate(size_t size);

/* Calls body on the workers for each chunk of the items below `count`, with denormals flushed to zero. */
typedef struct {
    uint32_t number, begin, end;
} Chunk;
void cpu_for_chunks(uint32_t count, uint32_t chunk_size, void (*body)(void *context, Chunk chunk),
                    void *context);

static inline uint32_t chunk_count(uint32_t count, uint32_t chunk_size)
{
    return (count + chunk_size - 1) / chunk_size;
}

#endif
