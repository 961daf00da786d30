/* What the CPU back end's files share. Those that use vectors are compiled once for each width, and their
 * functions carry its name; some also once for each precision, or each grade. */
#ifndef GRAVITY_CPU_CPU_H
#define GRAVITY_CPU_CPU_H

#include "kernel/backend.h"

#if defined(VECTORS_AVX512)
#define FOR_WIDTH(name) name##_avx512
#elif defined(VECTORS_AVX2)
#define FOR_WIDTH(name) name##_avx2
#else
#define FOR_WIDTH(name) name##_portable
#endif

#define FOR_EXPANDED(FOR, name) FOR(name)
#define FOR_VARIANT(name) FOR_EXPANDED(FOR_GRADE, FOR_WIDTH(name))
#define FOR_VECTORS(name) FOR_EXPANDED(FOR_PRECISION, FOR_WIDTH(name))

/* Cells of the scene's sources. */
typedef struct {
    uint32_t *items;
    size_t count, capacity;
} List;

/* What depends on the grade. Locals are that grade's. */
typedef struct {
    void (*summarise)(Backend *backend, const Scene *scene);
    /* Adds the sources' multipoles to the cell's local expansion. */
    void (*expand)(const Scene *scene, const Cell *cell, const List *sources, void *local);
    /* Sets the local expansions of a cell's children from its own. */
    void (*pass_down)(const Scene *scene, const Cell *cell, const void *local, void *first, void *second);
    /* Stores the forces on a leaf's particles, and counts their interactions. */
    void (*finish_leaf)(const Scene *scene, const Cell *leaf, const void *local, const List *multipoles,
                        const List *leaves, Interactions *counts);
    void (*sum_lattice)(const Scene *scene);
    void (*pull_lattice)(const Scene *scene);
} Physics;

extern const Physics cpu_physics_avx512_standard, cpu_physics_avx2_standard, cpu_physics_portable_standard;
extern const Physics cpu_physics_avx512_fine, cpu_physics_avx2_fine, cpu_physics_portable_fine;
extern const Physics cpu_physics_avx2_precise, cpu_physics_portable_precise;

typedef void CpuGravity(const Scene *scene, const Physics *physics);
CpuGravity cpu_gravity_avx512, cpu_gravity_avx2, cpu_gravity_portable;

typedef void CpuLoops(Backend *backend, Kernel kernel, const Scene *scene, uint32_t count);
CpuLoops cpu_run_avx2, cpu_run_portable;
CpuLoops cpu_run_lanes_avx512, cpu_run_lanes_avx2, cpu_run_lanes_portable;

void cpu_select(Backend *backend, const Scene *scene, uint32_t *count);
uint32_t cpu_sort(Backend *backend, const Scene *scene, uint32_t needless_bits);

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
