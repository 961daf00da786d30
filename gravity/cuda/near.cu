/* Pairs on the device. A warp takes a leaf. Each lane holds a group of its active particles in registers and
 * takes a slice of the sources, so the lanes stay full whatever the leaf holds. */
#include "cuda/grid.cuh"
#include "kernel/request.h"
#include "math/pair.h"

enum { GROUP = 4, TILE = 128 };

/* Sources as offsets from the leaf's centre. Before and after, its memory passes targets and sums around. */
struct Tile {
    float4 offset_and_mass[TILE];
    float close2[TILE], softening[TILE];
    uint32_t body[TILE];
};

struct Target {
    float offset[3], softening;
    uint32_t particle;
    Pull pull;
};

/* The bodies of the source leaves in one block of a chain, numbered through. */
struct Span {
    uint32_t end;     /* of this lane's leaf */
    uint32_t to_body; /* turns a number in that leaf into a body's index */
    uint32_t total;
};

SHARED Span span_of(const Scene &scene, uint32_t source)
{
    uint32_t first = 0, count = 0;
    if (source != NOWHERE) {
        first = scene.sources.cells[source].link;
        count = scene.sources.cells[source].count;
    }
    uint32_t end = count;
    UNROLL
    for (int step = 1; step < WARP; step *= 2) {
        uint32_t before = __shfl_up_sync(ALL_LANES, end, step);
        end += lane_number() >= step ? before : 0;
    }
    return {end, first - (end - count), __shfl_sync(ALL_LANES, end, WARP - 1)};
}

SHARED uint32_t body_at(const Span &span, uint32_t number)
{
    uint32_t owner = 0;
    UNROLL
    for (int step = WARP / 2; step > 0; step /= 2)
        owner += __shfl_sync(ALL_LANES, span.end, owner + step - 1) <= number ? step : 0;
    return number + __shfl_sync(ALL_LANES, span.to_body, owner);
}

SHARED void stage(Tile *tile, const Scene &scene, const Cell &leaf, const Span &span, uint32_t first)
{
    __syncwarp();
    UNROLL
    for (uint32_t row = 0; row < TILE; row += WARP) {
        uint32_t place = row + lane_number(), index = body_at(span, LESSER(first + place, span.total - 1));
        const Body body = scene.sources.bodies[index];
        float offset[3];
        offset_between(leaf.centre, body.position, offset);
        tile->offset_and_mass[place] = {offset[0], offset[1], offset[2], body.mass};
        tile->close2[place] = close_distance2(body.softening, leaf.softening, leaf.radius);
        tile->softening[place] = body.softening;
        tile->body[place] = index;
    }
    __syncwarp();
}

SHARED void offset_to(const float4 &source, const Target &target, float offset[3])
{
    offset[0] = source.x - target.offset[0];
    offset[1] = source.y - target.offset[1];
    offset[2] = source.z - target.offset[2];
}

/* Adds nothing and returns false if the source is close to any of the group. */
SHARED bool add_if_distant(Target targets[GROUP], const Tile *tile, uint32_t place)
{
    float4 source = tile->offset_and_mass[place];
    float offset[GROUP][3], distance2[GROUP], nearest2 = FLT_MAX;
    UNROLL
    for (int member = 0; member < GROUP; member++) {
        offset_to(source, targets[member], offset[member]);
        distance2[member] = norm2(offset[member]);
        nearest2 = member == 0 ? distance2[0] : fminf(nearest2, distance2[member]);
    }
    if (nearest2 <= tile->close2[place])
        return false;
    UNROLL
    for (int member = 0; member < GROUP; member++)
        add_newtonian_pull(&targets[member].pull, offset[member], real_rsqrt(distance2[member]), source.w);
    return true;
}

SHARED void add_close(Target targets[GROUP], const Scene &scene, const Tile *tile, uint32_t place,
                      float blur2)
{
    float4 source = tile->offset_and_mass[place];
    const Body *body = &scene.sources.bodies[tile->body[place]];
    UNROLL
    for (int member = 0; member < GROUP; member++) {
        const Body *target = &scene.now.bodies[targets[member].particle];
        float offset[3];
        offset_to(source, targets[member], offset);
        if (norm2(offset) <= blur2 && target != body)
            offset_between(target->position, body->position, offset);
        add_softened_pull(&targets[member].pull, offset, source.w,
                          tile->softening[place] + targets[member].softening);
    }
}

/* Close sources wait until the end, where the lanes that have some can work together. */
SHARED void add_slice(Target targets[GROUP], const Scene &scene, const Tile *tile, uint32_t slice,
                      uint32_t slices, uint32_t end, float blur2)
{
    static_assert(TILE * LEAF_CAPACITY <= 32 * WARP * GROUP, "a bit for each source of a slice");
    uint32_t close = 0;
    for (uint32_t place = slice, bit = 1; place < end; place += slices, bit <<= 1)
        if (!add_if_distant(targets, tile, place))
            close |= bit;
    __syncwarp();
    for (; close; close &= close - 1)
        add_close(targets, scene, tile, slice + slices * (__ffs(close) - 1), blur2);
}

/* Returns the number of pairs. */
SHARED uint64_t pull_on_leaf(const Scene &scene, const Pass &pass, Tile *tile, uint32_t index)
{
    Chain chain = pass.chains[index].by_verdict[PAIRS];
    if (chain.count == 0)
        return 0;
    const Cell leaf = scene.tree.cells[index];
    uint32_t lane = lane_number(), own = leaf.link + lane;
    bool active = lane < leaf.count && is_active(&scene.now.motions[own], &scene.kick);
    unsigned ballot = __ballot_sync(ALL_LANES, active);
    uint32_t count = __popc(ballot), rank = lanes_before(ballot);
    uint32_t groups = (count + GROUP - 1) / GROUP, slices = WARP / groups;
    uint32_t group = lane % groups, slice = lane / groups;

    __syncwarp();
    if (active)
        tile->body[rank] = own;
    __syncwarp();
    Target targets[GROUP];
    UNROLL
    for (uint32_t member = 0; member < GROUP; member++) {
        targets[member].particle = tile->body[LESSER(group * GROUP + member, count - 1)];
        const Body body = scene.now.bodies[targets[member].particle];
        offset_between(leaf.centre, body.position, targets[member].offset);
        targets[member].softening = body.softening;
        targets[member].pull = pull_none();
    }

    float blur = blur_distance(leaf.radius);
    uint64_t sources = 0;
    while (chain.count > 0) {
        Span span = span_of(scene, take_block(pass, &chain));
        sources += span.total;
        for (uint32_t first = 0; first < span.total; first += TILE) {
            stage(tile, scene, leaf, span, first);
            uint32_t end = slice < slices ? LESSER(span.total - first, (uint32_t)TILE) : 0;
            add_slice(targets, scene, tile, slice, slices, end, blur * blur);
        }
    }

    __syncwarp();
    UNROLL
    for (int member = 0; member < GROUP; member++) {
        const Pull &pull = targets[member].pull;
        tile->offset_and_mass[lane * GROUP + member] = {pull.along[0], pull.along[1], pull.along[2],
                                                        pull.depth};
    }
    __syncwarp();
    if (active && is_requested(&scene, own, own)) {
        Pull total = pull_none();
        for (uint32_t part = 0; part < slices; part++) {
            float4 sum = tile->offset_and_mass[part * groups * GROUP + rank];
            total = {{total.along[0] + sum.x, total.along[1] + sum.y, total.along[2] + sum.z},
                     total.depth + sum.w};
        }
        store_force(&scene, own, total.along, total.depth, true);
    }
    return sources * count;
}

static __global__ __launch_bounds__(THREADS, 5) void pairs(BY_VALUE Scene scene, BY_VALUE Pass pass)
{
    __shared__ Tile tiles[WARPS];
    if (lists_are_full(scene))
        return;
    uint64_t count = 0;
    uint32_t leaves = pass.counters->leaves;
    for (uint32_t place; (place = reserve_for_warp(&pass.counters->next_leaf, 1)) < leaves;)
        count += pull_on_leaf(scene, pass, &tiles[threadIdx.x / WARP], pass.leaves[place]);
    add_count(&scene.status->interactions.pairs, count);
}

void cuda_launch_near(WhimStream *stream, const Scene *scene, const Pass *pass)
{
    size_t leaves = (scene->cell_count + 1) / 2;
    launch<pairs>(stream, "pairs", resident_blocks<pairs>(stream, leaves * WARP), *scene, *pass);
}
