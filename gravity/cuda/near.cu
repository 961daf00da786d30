/* Pairs on the device. A warp takes a leaf. Each lane holds a group of its active particles in registers and
 * takes a slice of the sources, so the lanes stay full whatever the leaf holds. At the end the leaf's local
 * expansion joins the sums. A crew of warps shares a huge list, such as a large softening causes. */
#include "cuda/grid.cuh"
#include "kernel/request.h"
#include "math/expansion.h"
#include "math/pair.h"

struct __align__(16) Point {
    Scalar offset[3], mass;
};

/* Stands in a tile for no source, or for one that is summed apart. */
#define NO_POINT (Point{{1e15F, 1e15F, 1e15F}, 0})

constexpr int MOST_MEMBERS = 4, TILE = 96, LARGE_CREW = 8;

/* The leaf's bounds. Offsets are from their middle. */
struct __align__(16) Frame {
    double origin[3];
    Scalar half_side[3];
    float softening, radius;
};

struct Tile {
    union {
        Point points[TILE + WARP]; /* a slice may run past the last */
        Pull pulls[WARP * MOST_MEMBERS];
    };
    uint32_t close[TILE];              /* the bodies that may be softened or blurred for some target */
    Body targets[WARP + MOST_MEMBERS]; /* the active particles, then stand-ins that fill the last group */
    Frame frame;                       /* this and the next would crowd the registers */
    Local local;
    uint32_t sources;
    bool is_blurred; /* for some close body */
};

/* How the lanes share a leaf's work. */
struct Shares {
    uint32_t count, members, groups, slices;
    uint32_t first, slice; /* this lane's first target, and its slice; a spare lane's slice is `slices` */
};

struct Group {
    Scalar offset[MOST_MEMBERS][3];
    Pull pull[MOST_MEMBERS];
};

/* The bodies of up to a warp of source leaves, numbered through. */
struct Span {
    uint32_t end;     /* of this lane's leaf */
    uint32_t to_body; /* turns a number in that leaf into a body's index */
    uint32_t total;
};

/* The size of group that takes the fewest instructions for a source. */
struct GroupSizes {
    uint8_t of[LEAF_CAPACITY + 1] = {};
    constexpr GroupSizes()
    {
        const int per_pair = 14, per_source = 2;
        for (int count = 1; count <= LEAF_CAPACITY; count++) {
            double least = DBL_MAX;
            for (int members = 1; members <= MOST_MEMBERS; members++) {
                int slices = WARP / ((count + members - 1) / members);
                double cost = (double)(per_pair * members + per_source) / slices;
                if (cost < least && (members > 1 || count == 1)) {
                    least = cost;
                    of[count] = (uint8_t)members;
                }
            }
        }
    }
};

SHARED Shares share_out(uint32_t count, const GroupSizes &sizes)
{
    uint32_t members = sizes.of[count], groups = (count + members - 1) / members, slices = WARP / groups;
    return {count,
            members,
            groups,
            slices,
            lane_number() % groups * members,
            LESSER(lane_number() / groups, slices)};
}

SHARED Frame frame_of(const Cell &leaf, const Node &node)
{
    Frame frame = {{}, {}, leaf.softening, leaf.radius};
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        double half_side = (node.high[axis] - node.low[axis]) / 2;
        frame.origin[axis] = node.low[axis] + half_side;
        frame.half_side[axis] =
            (Scalar)GREATER(node.high[axis] - frame.origin[axis], frame.origin[axis] - node.low[axis]);
    }
    return frame;
}

SHARED Span span_of(const Scene &scene, const Pass &pass, List list, uint32_t first_item)
{
    uint32_t first = 0, count = 0;
    if (first_item + lane_number() < list.count) {
        const Cell *source = &scene.sources.cells[pass.items[list.first + first_item + lane_number()]];
        first = source->link;
        count = source->count;
    }
    uint32_t end = count;
    UNROLL
    for (int step = 1; step < WARP; step *= 2) {
        uint32_t before = __shfl_up_sync(ALL_LANES, end, step);
        end += lane_number() >= step ? before : 0;
    }
    return {end, first - (end - count), __shfl_sync(ALL_LANES, end, WARP - 1)};
}

/* The bodies numbered from `first`, one to a lane; the first of all past the end. `passed` counts the leaves
 * that ended in earlier rows. */
SHARED uint32_t bodies_of_row(const Span &span, uint32_t first, uint32_t *passed)
{
    uint32_t last = span.end - 1 - first, number = first + lane_number();
    unsigned endings = union_of_lanes(last < WARP ? 1U << last : 0);
    uint32_t to_body = __shfl_sync(ALL_LANES, span.to_body, (int)(*passed + lanes_before(endings)));
    *passed += __popc(endings);
    return number < span.total ? number + to_body : 0;
}

/* No target is nearer than this. */
SHARED Scalar gap_to(const Frame &frame, const Point &point)
{
    return fmax(fmax(fabs(point.offset[0]) - frame.half_side[0], fabs(point.offset[1]) - frame.half_side[1]),
                fabs(point.offset[2]) - frame.half_side[2]);
}

/* Returns how many of the sources are close. Most tiles are full and have none. */
SHARED uint32_t stage(Tile *tile, const Scene &scene, const Span &span, uint32_t first, uint32_t *passed)
{
    enum { ROWS = TILE / WARP };
    uint32_t indices[ROWS], close_count = 0;
    Body bodies[ROWS];
    UNROLL
    for (uint32_t row = 0; row < ROWS; row++) {
        indices[row] = bodies_of_row(span, first + row * WARP, passed);
        bodies[row] = load_whole(&scene.sources.bodies[indices[row]]);
    }
    __syncwarp();
    const Frame frame = tile->frame;
    Scalar gaps[ROWS];
    bool close[ROWS], any_close = false, any_blurred = false;
    UNROLL
    for (uint32_t row = 0; row < ROWS; row++) {
        Point point = {{}, bodies[row].mass};
        offset_between(frame.origin, bodies[row].position, point.offset);
        gaps[row] = gap_to(frame, point);
        any_close |= close[row] =
            gaps[row] <= close_distance(bodies[row].softening, frame.softening, frame.radius);
        tile->points[row * WARP + lane_number()] = point;
    }
    if (__any_sync(ALL_LANES, any_close) || first + TILE > span.total) {
        UNROLL
        for (uint32_t row = 0; row < ROWS; row++) {
            uint32_t place = row * WARP + lane_number();
            bool exists = first + place < span.total;
            if (close[row] || !exists)
                tile->points[place] = NO_POINT;
            unsigned ballot = __ballot_sync(ALL_LANES, close[row] && exists);
            if (close[row] && exists)
                tile->close[close_count + lanes_before(ballot)] = indices[row];
            close_count += __popc(ballot);
            any_blurred |= exists && gaps[row] <= blur_distance(frame.radius);
        }
        any_blurred = __any_sync(ALL_LANES, any_blurred);
        if (lane_number() == 0)
            tile->is_blurred = any_blurred;
    }
    __syncwarp();
    return close_count;
}

/* A slice takes neighbouring sources in twos, which halves the loop's own cost. */
template <int members>
SHARED void add_distant(Group *group, const Shares &shares, const Tile *tile, uint32_t count)
{
    const Point *next = &tile->points[(size_t)2 * shares.slice], *end = next + count;
    KEEP_ROLLED
    do {
        UNROLL
        for (int source = 0; source < 2; source++) {
            const Point point = next[source];
            UNROLL
            for (int member = 0; member < members; member++) {
                const Scalar *from = group->offset[member];
                Scalar offset[3] = {point.offset[0] - from[0], point.offset[1] - from[1],
                                    point.offset[2] - from[2]};
                add_newtonian_pull(&group->pull[member], offset, real_rsqrt(norm2(offset)), point.mass);
            }
        }
        next += (size_t)2 * shares.slices;
    } while (next < end);
}

template <int members>
SHARED void find_offsets(const Group *group, const Body *targets, const Tile *tile, const Body &source,
                         Scalar offset[members][3])
{
    if (tile->is_blurred) {
        UNROLL
        for (int member = 0; member < members; member++)
            offset_between(targets[member].position, source.position, offset[member]);
        return;
    }
    Scalar from_origin[3];
    offset_between(tile->frame.origin, source.position, from_origin);
    UNROLL
    for (int member = 0; member < members; member++) {
        UNROLL
        for (int axis = 0; axis < 3; axis++)
            offset[member][axis] = from_origin[axis] - group->offset[member][axis];
    }
}

/* Most pairs of close bodies are still not softened. */
template <int members>
SHARED void add_close(Group *group, const Scene &scene, const Shares &shares, const Tile *tile,
                      uint32_t count)
{
    const Body *targets = &tile->targets[shares.first];
    for (uint32_t place = shares.slice; place < count; place += shares.slices) {
        const Body source = load_whole(&scene.sources.bodies[tile->close[place]]);
        Scalar offset[members][3], reach[members];
        bool any_softened = false, is_softened[members];
        find_offsets<members>(group, targets, tile, source, offset);
        UNROLL
        for (int member = 0; member < members; member++) {
            const Scalar *along = offset[member];
            reach[member] = (Scalar)source.softening + targets[member].softening;
            Scalar distance2 = norm2(along);
            bool is_plain = distance2 > reach[member] * reach[member];
            add_newtonian_pull(&group->pull[member], along, is_plain ? real_rsqrt(distance2) : 0,
                               source.mass);
            is_softened[member] = !is_plain && fabs(along[0]) + fabs(along[1]) + fabs(along[2]) > 0;
            any_softened |= is_softened[member];
        }
        if (!any_softened)
            continue;
        UNROLL
        for (int member = 0; member < members; member++)
            if (is_softened[member])
                add_softened_pull(&group->pull[member], offset[member], source.mass, reach[member]);
    }
}

template <int members>
SHARED void add_tile(Group *group, const Scene &scene, const Shares &shares, const Tile *tile, uint32_t count,
                     uint32_t close_count)
{
    if (shares.members == members) {
        add_distant<members>(group, shares, tile, count);
        add_close<members>(group, scene, shares, tile, close_count);
    } else if constexpr (members > 1) {
        add_tile<members - 1>(group, scene, shares, tile, count, close_count);
    }
}

template <int crew> SHARED uint32_t place_in_crew()
{
    return threadIdx.x / WARP % crew;
}

template <int crew> SHARED void await_crew()
{
    if constexpr (crew > 1)
        __syncthreads();
    else
        __syncwarp();
}

/* Leaves each lane's sums in the tile, and the number of sources. */
template <int crew>
SHARED void sum_pairs(const Scene &scene, const Pass &pass, Tile *tile, const Shares &shares, uint32_t index)
{
    const Frame frame = frame_of(scene.tree.cells[index], scene.nodes[index]);
    const List list = pass.lists[index].by_verdict[PAIRS];
    Group group;
    UNROLL
    for (uint32_t member = 0; member < MOST_MEMBERS; member++) {
        offset_between(frame.origin, tile->targets[shares.first + member].position, group.offset[member]);
        group.pull[member] = pull_none();
    }
    tile->points[TILE + lane_number()] = NO_POINT;
    if (lane_number() == 0)
        tile->frame = frame;
    for (uint32_t term = lane_number(); term < TERMS; term += WARP)
        tile->local.terms[term] = local_of(pass, index)->terms[term];

    uint32_t sources = 0;
    for (uint32_t item = place_in_crew<crew>() * WARP; item < list.count; item += crew * WARP) {
        Span span = span_of(scene, pass, list, item);
        sources += span.total;
        for (uint32_t first = 0, passed = 0; first < span.total; first += TILE) {
            uint32_t close_count = stage(tile, scene, span, first, &passed);
            add_tile<MOST_MEMBERS>(&group, scene, shares, tile, LESSER(span.total - first, (uint32_t)TILE),
                                   close_count);
        }
    }
    __syncwarp();
    UNROLL
    for (uint32_t member = 0; member < MOST_MEMBERS; member++)
        if (member < shares.members)
            tile->pulls[lane_number() * shares.members + member] = group.pull[member];
    if (lane_number() == 0)
        tile->sources = sources;
    await_crew<crew>();
}

/* Returns the number of pairs, in the crew's first warp. The others' tiles follow that one's. */
template <int crew>
SHARED uint64_t pull_on_leaf(const Scene &scene, const Pass &pass, Tile *tile, const GroupSizes &sizes,
                             uint32_t index)
{
    const Cell *leaf = &scene.tree.cells[index];
    uint32_t own = leaf->link + LESSER(lane_number(), leaf->count - 1);
    const Body body = load_whole(&scene.now.bodies[own]);
    bool active = lane_number() < leaf->count && is_active_now(&scene, own);
    unsigned ballot = __ballot_sync(ALL_LANES, active);
    uint32_t rank = lanes_before(ballot);
    const Shares shares = share_out(__popc(ballot), sizes);
    await_crew<crew>();
    if (active)
        tile->targets[rank] = body;
    if (lane_number() < MOST_MEMBERS)
        tile->targets[shares.count + lane_number()] = body;
    __syncwarp();
    sum_pairs<crew>(scene, pass, tile, shares, index);
    if (place_in_crew<crew>() > 0)
        return 0;

    uint64_t sources = 0;
    for (int mate = 0; mate < crew; mate++)
        sources += tile[mate].sources;
    if (active && is_requested(&scene, own, own)) {
        Pull total = pull_none();
        for (int mate = 0; mate < crew; mate++)
            add_parts(&total, &tile[mate].pulls[rank], shares.slices, shares.groups * shares.members);
        Scalar offset[3];
        offset_between(leaf->centre, tile->targets[rank].position, offset);
        add_local_pull(&total, offset, tile->local.terms, leaf->radius);
        store_force(&scene, own, total.along, total.depth, scene.adds_forces);
    }
    if (scene.accounts && lane_number() == 0)
        count_work(&scene, leaf, shares.count, sources, pass.lists[index].by_verdict[CELL_PARTICLE].count);
    return sources * shares.count;
}

/* A crew of several warps is a whole block. */
template <int crew> constexpr int BLOCK = crew > 1 ? crew *WARP : THREADS;

/* `tiles` has one for each warp of the block. */
template <int crew>
SHARED void pull_on_leaves(const Scene &scene, const Pass &pass, Tile *tiles, const GroupSizes &sizes)
{
    Tile *tile = &tiles[threadIdx.x / WARP];
    uint64_t count = 0;
    if constexpr (crew > 1) {
        for (uint32_t place = blockIdx.x; place < pass.counters->added[QUEUE_HUGE_LEAVES].value;
             place += gridDim.x)
            count += pull_on_leaf<crew>(scene, pass, tile, sizes, pass.queues[QUEUE_HUGE_LEAVES][place]);
    } else {
        for (Queue queue = QUEUE_HEAVY_LEAVES;;) {
            uint32_t leaf = dequeue(pass, queue);
            if (leaf != NOWHERE)
                count += pull_on_leaf<crew>(scene, pass, tile, sizes, leaf);
            else if (queue == QUEUE_HEAVY_LEAVES)
                queue = QUEUE_LIGHT_LEAVES;
            else
                break;
        }
    }
    add_count(&scene.status->interactions.pairs, count);
}

constexpr GroupSizes GROUP_SIZES;

#ifdef PRECISE

/* A tile grows with the order, so the runtime finds it a place. */
template <int crew>
static __global__ __launch_bounds__(BLOCK<crew>, 1) void pairs(WhimBlockScratch scratch, BY_VALUE Scene scene,
                                                               BY_VALUE Pass pass, BY_VALUE GroupSizes sizes)
{
    pull_on_leaves<crew>(scene, pass, whim_block_scratch<Tile>(scratch), sizes);
}

template <int crew> static void launch_pairs(WhimStream *stream, const Scene *scene, const Pass *pass)
{
    constexpr size_t bytes = BLOCK<crew> / WARP * sizeof(Tile);
    uint32_t blocks =
        resident_blocks<pairs<crew>>(stream, (size_t)LEAF_ROOM(scene) * WARP, BLOCK<crew>, bytes);
    whim_launch_with_scratch(stream, "pairs", pairs<crew>, blocks, BLOCK<crew>, bytes, *scene, *pass,
                             GROUP_SIZES);
}

#else

template <int crew>
static __global__
__launch_bounds__(BLOCK<crew>, 6 * THREADS / BLOCK<crew>) void pairs(BY_VALUE Scene scene, BY_VALUE Pass pass,
                                                                     BY_VALUE GroupSizes sizes)
{
    __shared__ Tile tiles[BLOCK<crew> / WARP];
    pull_on_leaves<crew>(scene, pass, tiles, sizes);
}

template <int crew> static void launch_pairs(WhimStream *stream, const Scene *scene, const Pass *pass)
{
    uint32_t blocks = resident_blocks<pairs<crew>>(stream, (size_t)LEAF_ROOM(scene) * WARP, BLOCK<crew>);
    launch<pairs<crew>, BLOCK<crew>>(stream, "pairs", blocks, *scene, *pass, GROUP_SIZES);
}

#endif

void FOR_GRADE(cuda_launch_near)(WhimStream *stream, const Scene *scene, const Pass *pass)
{
    launch_pairs<LARGE_CREW>(stream, scene, pass);
    launch_pairs<1>(stream, scene, pass);
}
