/* Expansions on the device: multipoles to local expansions, those down the tree, and both to particles. */
#include "cuda/grid.cuh"
#include "kernel/request.h"
#include "math/expansion.h"

/* A row is read by 16-byte words; this length keeps the rows of eight lanes in different banks. */
enum { ROW = WARP + 4 };

SHARED void store_lane_sums(Local *local, float rows[TERMS][ROW], const float sums[TERMS])
{
    __syncwarp();
    UNROLL
    for (int index = 0; index < TERMS; index++)
        rows[index][lane_number()] = sums[index];
    __syncwarp();
    for (uint32_t index = lane_number(); index < sizeof(Local) / sizeof(float); index += WARP) {
        float total = 0;
        if (index < TERMS) {
            UNROLL
            for (int word = 0; word < WARP / 4; word++) {
                float4 four = ((const float4 *)rows[index])[word];
                total += (four.x + four.y) + (four.z + four.w);
            }
        }
        local->terms[index] = total;
    }
}

/* Loaded a turn ahead, so that its wait for memory overlaps the arithmetic. */
struct Work {
    uint32_t walked;
    Chain chain;
};

SHARED Work work_at(const Scene &scene, const Pass &pass, uint32_t cell)
{
    if (cell >= scene.cell_count)
        return {};
    return {pass.walked[cell], pass.chains[cell].by_verdict[CELL_CELL]};
}

/* A warp to a target cell, a source to a lane. */
static __global__ __launch_bounds__(THREADS, 3) void cell_cell(BY_VALUE Scene scene, BY_VALUE Pass pass)
{
    __shared__ __align__(16) float rows[WARPS][TERMS][ROW];
    if (lists_are_full(scene))
        return;
    uint64_t count = 0;
    uint32_t warps = thread_total() / WARP;
    Work next = work_at(scene, pass, thread_number() / WARP);
    for (uint32_t index = thread_number() / WARP; index < scene.cell_count; index += warps) {
        Work work = next;
        next = work_at(scene, pass, index + warps);
        if (!work.walked)
            continue;
        const Cell *target = &scene.tree.cells[index];
        Chain chain = work.chain;
        count += chain.count;
        float sums[TERMS];
        clear_terms(sums);
        while (chain.count > 0) {
            uint32_t source = take_block(pass, &chain);
            if (source == NOWHERE)
                continue;
            const Moments moments = scene.sources.moments[source];
            const Cell cell = scene.sources.cells[source];
            float offset[3];
            offset_between(cell.centre, target->centre, offset);
            add_multipole_to_local(sums, ORDER, target->radius, offset, moments.value, cell.radius);
        }
        store_lane_sums(&pass.locals[index], rows[threadIdx.x / WARP], sums);
    }
    add_count(&scene.status->interactions.cell_cell, count);
}

SHARED void inherit(const Scene &scene, const Pass &pass, uint32_t cell)
{
    if (!pass.walked[cell])
        return;
    uint32_t parent = scene.nodes[cell].parent;
    Local local = pass.locals[cell];
    const Local above = pass.locals[parent];
    inherit_local(local.terms, &scene.tree.cells[cell], above.terms, &scene.tree.cells[parent]);
    pass.locals[cell] = local;
}

static __global__ __launch_bounds__(LEVEL_THREADS) void pass_down(BY_VALUE Scene scene, BY_VALUE Pass pass)
{
    if (lists_are_full(scene))
        return;
    for (Level level = level_below(&scene, top_level(scene.status)); level.begin < level.end;
         level = level_below(&scene, level))
        for_cells_of(level, [&](uint32_t cell) { inherit(scene, pass, cell); });
}

struct Multipole {
    Moments moments;
    double centre[3];
    float radius;
};

/* Each lane fetches a source and all lanes then use each, so a long list waits for memory once a block. */
SHARED void add_multipoles(Pull *pull, const Scene &scene, const Pass &pass, Chain chain, Multipole *staged,
                           const Body &body)
{
    while (chain.count > 0) {
        uint32_t count = LESSER(chain.count, (uint32_t)WARP), source = take_block(pass, &chain);
        __syncwarp();
        if (source != NOWHERE) {
            const Cell *cell = &scene.sources.cells[source];
            staged[lane_number()] = {scene.sources.moments[source],
                                     {cell->centre[0], cell->centre[1], cell->centre[2]},
                                     cell->radius};
        }
        __syncwarp();
        for (uint32_t item = 0; item < count; item++) {
            float offset[3];
            offset_between(staged[item].centre, body.position, offset);
            add_multipole_pull(pull, offset, &staged[item].moments, staged[item].radius);
        }
    }
}

/* A warp to a leaf, a particle to a lane. */
static __global__ __launch_bounds__(THREADS, 4) void cell_particle(BY_VALUE Scene scene, BY_VALUE Pass pass)
{
    __shared__ Multipole staged[WARPS][WARP];
    uint32_t place = thread_number() / WARP;
    if (lists_are_full(scene) || place >= pass.counters->leaves)
        return;
    uint32_t index = pass.leaves[place];
    const Cell leaf = scene.tree.cells[index];
    Chain chain = pass.chains[index].by_verdict[CELL_PARTICLE];
    uint32_t particle = leaf.link + LESSER(lane_number(), leaf.count - 1);
    bool wants = lane_number() < leaf.count && particle_wants_forces(&scene, particle);
    const Body body = scene.now.bodies[particle];

    Pull pull = pull_none();
    add_multipoles(&pull, scene, pass, chain, staged[threadIdx.x / WARP], body);
    add_count(&scene.status->interactions.cell_particle,
              (uint64_t)chain.count * __popc(__ballot_sync(ALL_LANES, wants)));
    const Local local = pass.locals[index];
    float offset[3];
    offset_between(leaf.centre, body.position, offset);
    add_local_pull(&pull, offset, local.terms, leaf.radius);
    if (wants)
        store_force(&scene, particle, pull.along, pull.depth, scene.adds_forces);
}

void cuda_launch_far(WhimStream *stream, const Scene *scene, const Pass *pass)
{
    size_t cells = scene->cell_count, leaves = (cells + 1) / 2;
    launch<cell_cell>(stream, "cell_cell", resident_blocks<cell_cell>(stream, cells * WARP), *scene, *pass);
    launch_over_levels<pass_down>(stream, "pass_down", cells, *scene, *pass);
    launch<cell_particle>(stream, "cell_particle", blocks_for(leaves * WARP), *scene, *pass);
}
