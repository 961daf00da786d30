/* The CPU back end: every call is done when it returns. */
#include "cpu/cpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef struct {
    const char *key, *name;
    bool usable;
    CpuLoops *run, *run_lanes;
    CpuGravity *gravity;
    const Physics *physics[GRADE_COUNT];
} Width;

typedef struct {
    Backend base;
    Width width;
    Status status;
    Phase phase; /* PHASE_COUNT between phases */
    uint64_t allocations;
    double since, seconds[PHASE_COUNT];
} CpuBackend;

#ifdef HOST_X86_64
#include <xmmintrin.h>

#define HAS __builtin_cpu_supports
#define HAS_AVX2 (HAS("avx2") && HAS("fma") && HAS("bmi2"))
#define HAS_AVX512 (HAS_AVX2 && HAS("avx512f") && HAS("avx512dq") && HAS("avx512vl"))
#define WIDE_VECTORS                                                                       \
    {"avx512",                                                                             \
     "AVX-512, 16 floats",                                                                 \
     HAS_AVX512,                                                                           \
     cpu_run_avx2,                                                                         \
     cpu_run_lanes_avx512,                                                                 \
     cpu_gravity_avx512,                                                                   \
     {&cpu_physics_avx512_standard, &cpu_physics_avx512_fine, &cpu_physics_avx2_precise}}, \
        {"avx2",                                                                           \
         "AVX2, 8 floats",                                                                 \
         HAS_AVX2,                                                                         \
         cpu_run_avx2,                                                                     \
         cpu_run_lanes_avx2,                                                               \
         cpu_gravity_avx2,                                                                 \
         {&cpu_physics_avx2_standard, &cpu_physics_avx2_fine, &cpu_physics_avx2_precise}},

/* High orders of distant cells underflow all the time, and x86 takes a hundred cycles over each denormal. */
static unsigned flush_denormals(void)
{
    const unsigned flush_to_zero = 0x8000, denormals_are_zero = 0x40;
    unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | flush_to_zero | denormals_are_zero);
    return mode;
}

static void restore_denormals(unsigned mode)
{
    _mm_setcsr(mode);
}
#else
#define WIDE_VECTORS
#define flush_denormals() 0U
#define restore_denormals(mode) (void)(mode)
#endif

typedef struct {
    uint32_t count, chunk_size;
    void (*body)(void *context, Chunk chunk);
    void *context;
} ChunkedLoop;

static void run_chunk(void *context, size_t number)
{
    const ChunkedLoop *loop = context;
    uint32_t begin = (uint32_t)number * loop->chunk_size;
    unsigned mode = flush_denormals();
    loop->body(loop->context,
               (Chunk){(uint32_t)number, begin, LESSER(begin + loop->chunk_size, loop->count)});
    restore_denormals(mode);
}

void cpu_for_chunks(uint32_t count, uint32_t chunk_size, void (*body)(void *context, Chunk chunk),
                    void *context)
{
    whim_parallel_for(chunk_count(count, chunk_size), run_chunk,
                      &(ChunkedLoop){count, chunk_size, body, context});
}

void *cpu_allocate(size_t size)
{
    const size_t cache_line = 64, huge_page = (size_t)2 << 20;
    void *block = NULL;
    if (posix_memalign(&block, size < huge_page ? cache_line : huge_page, GREATER(size, 1)) != 0)
        whim_abort("out of memory: the solver asked for %zu bytes", size);
    if (size >= huge_page)
        (void)madvise(block, size, MADV_HUGEPAGE); /* only a hint */
    return block;
}

static Store allocate(Backend *self, Place place, size_t size)
{
    ((CpuBackend *)self)->allocations++;
    return (Store){cpu_allocate(size), size, place};
}

static void release(WHIM_UNUSED Backend *self, Store store)
{
    free(store.data);
}

enum { COPY_BLOCK = 256 << 10 };

typedef struct {
    char *to;
    const char *from;
    size_t size;
} Copy;

static void copy_block(void *context, size_t block)
{
    const Copy *whole = context;
    size_t begin = block * COPY_BLOCK;
    memcpy(whole->to + begin, whole->from + begin, LESSER(whole->size - begin, COPY_BLOCK));
}

static void copy(WHIM_UNUSED Backend *self, void *to, const void *from, size_t size)
{
    if (size <= COPY_BLOCK)
        memcpy(to, from, size);
    else
        whim_parallel_for((size + COPY_BLOCK - 1) / COPY_BLOCK, copy_block, &(Copy){to, from, size});
}

static void copy_aside(Backend *self, WHIM_UNUSED Track track, void *to, const void *from, size_t size)
{
    copy(self, to, from, size);
}

static void order_tracks(WHIM_UNUSED Backend *self, WHIM_UNUSED Track leader, WHIM_UNUSED Track follower)
{
}

static void zero(WHIM_UNUSED Backend *self, void *block, size_t size)
{
    memset(block, 0, size);
}

static void begin_phase(Backend *base, Phase phase)
{
    CpuBackend *self = (CpuBackend *)base;
    double now = whim_seconds();
    if (self->phase != PHASE_COUNT)
        self->seconds[self->phase] += now - self->since;
    self->phase = phase;
    self->since = now;
}

static void run(Backend *base, Kernel kernel, const Scene *scene, uint32_t count)
{
    const Width *width = &((CpuBackend *)base)->width;
    (kernel < FIRST_VECTOR_KERNEL ? width->run : width->run_lanes)(base, kernel, scene, count);
}

/* The grade may change from one evaluation to the next. */
static const Physics *physics_for(const Backend *base, const Scene *scene)
{
    return ((const CpuBackend *)base)->width.physics[scene->grade];
}

static void summarise(Backend *base, const Scene *scene)
{
    physics_for(base, scene)->summarise(base, scene);
}

static void sum_lattice(Backend *base, const Scene *scene)
{
    physics_for(base, scene)->sum_lattice(scene);
}

static void pull_lattice(Backend *base, const Scene *scene)
{
    physics_for(base, scene)->pull_lattice(scene);
}

static void gravity(Backend *base, const Scene *scene)
{
    const Width *width = &((CpuBackend *)base)->width;
    begin_phase(base, PHASE_NEAR);
    if (tree_is_fit(scene, scene->status))
        width->gravity(scene, physics_for(base, scene));
}

static void catch_up(Backend *self)
{
    begin_phase(self, PHASE_COUNT);
}

static void notify(Backend *self, WhimCallback done)
{
    catch_up(self);
    whim_reply(done, NULL, 0);
}

static void collect(Backend *base, Report *report)
{
    CpuBackend *self = (CpuBackend *)base;
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        report->seconds[phase] += self->seconds[phase];
        self->seconds[phase] = 0;
    }
    report->allocations += self->allocations;
    self->allocations = 0;
}

static void destroy(Backend *self)
{
    free(self);
}

static Backend *create_with(const Width *width)
{
    const char *budget = getenv("WHIMGRAV_CPU_BUDGET"); /* so that tests without a GPU can spill */
    CpuBackend *self = cpu_allocate(sizeof *self);
    *self =
        (CpuBackend){.width = *width,
                     .phase = PHASE_COUNT,
                     .base = {.status = &self->status,
                              .settles_ties = true,
                              .budget = budget ? GREATER(strtoull(budget, NULL, 10), LEAST_BUDGET) : SIZE_MAX,
                              .destroy = destroy,
                              .allocate = allocate,
                              .release = release,
                              .copy = copy,
                              .zero = zero,
                              .copy_aside = copy_aside,
                              .order_tracks = order_tracks,
                              .run = run,
                              .sort = cpu_sort,
                              .select = cpu_select,
                              .summarise = summarise,
                              .gravity = gravity,
                              .sum_lattice = sum_lattice,
                              .pull_lattice = pull_lattice,
                              .begin_phase = begin_phase,
                              .notify = notify,
                              .wait = catch_up,
                              .collect = collect}};
    (void)snprintf(self->base.name, sizeof self->base.name, "CPU (%s a vector)", width->name);
    return &self->base;
}

Backend *cpu_backend_create(const char **why_not)
{
    const Width widths[] = {WIDE_VECTORS{
        "portable",
        "portable, 4 floats",
        true,
        cpu_run_portable,
        cpu_run_lanes_portable,
        cpu_gravity_portable,
        {&cpu_physics_portable_standard, &cpu_physics_portable_fine, &cpu_physics_portable_precise}}};
    const char *wanted = getenv("WHIMGRAV_VECTORS");
    *why_not = "WHIMGRAV_VECTORS must be avx512, avx2 or portable";
    for (size_t index = 0; index < sizeof widths / sizeof *widths; index++) {
        if (wanted && *wanted && strcasecmp(wanted, widths[index].key) != 0)
            continue;
        if (widths[index].usable)
            return create_with(&widths[index]);
        *why_not = "this processor lacks the vectors that WHIMGRAV_VECTORS names";
    }
    return NULL;
}
