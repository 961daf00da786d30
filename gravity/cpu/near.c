/* Pairs on vectors. Sources fill the lanes, so neither small leaves nor inactive particles waste any. */
#include "cpu/tile.h"

#include "cpu/interact.h"

/* A pull goes as the third power of the inverse distance. */
#define ROUGH_PULL_ERROR (3 * ROUGH_RSQRT_ERROR)

/* The errors of rough roots mostly cancel. This much of their bound may not, on average or in a clump. */
#define ROUGH_BIAS (ROUGH_PULL_ERROR / 32)
#define ROUGH_CLUMP_ERROR (2 * ROUGH_PULL_ERROR)

SHARED void offsets_at(const Points *points, size_t place, const Scalar from[3], Real offset[3])
{
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        offset[axis] = real_load(&points->offset[axis][place]) - from[axis];
}

SHARED Pull pull_of_distant(const Points *distant, const Scalar from[3], bool is_rough)
{
    Pull pull = pull_none();
    for (size_t place = 0, end = distant->count; place < end; place += LANES) {
        Real offset[3];
        offsets_at(distant, place, from, offset);
        Real distance2 = real_norm2(offset);
        add_newtonian_pull(&pull, offset, is_rough ? rough_rsqrt(distance2) : real_rsqrt(distance2),
                           real_load(&distant->mass[place]));
    }
    return pull;
}

SHARED void sharpen(Real offset[3], unsigned lanes, const Body *target, const Body *bodies,
                    const uint32_t *body_of_lane)
{
    Scalar sharp[3][LANES];
    memcpy(sharp, offset, sizeof sharp);
    for (; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        Scalar exact[3];
        offset_between(target->position, bodies[body_of_lane[lane]].position, exact);
        for (int axis = 0; axis < 3; axis++)
            sharp[axis][lane] = exact[axis];
    }
    memcpy(offset, sharp, sizeof sharp);
}

/* Most close sources are still plain for any one target. */
SHARED void add_close(Pull *pull, const Scene *scene, const Tile *tile, const Targets *targets,
                      const Scalar from[3], uint32_t index)
{
    const Points *close = &tile->close;
    const Body *body = &scene->now.bodies[index];
    uint32_t itself = scene->adds_forces ? NOWHERE : index; /* a first pass has the own bodies in place */
    Scalar blur = blur_distance(targets->leaf->radius);
    for (size_t place = 0, end = close->count; place < end; place += LANES) {
        Real offset[3], mass = real_load(&close->mass[place]), close2 = real_load(&tile->close2[place]);
        offsets_at(close, place, from, offset);
        Real distance2 = real_norm2(offset);
        unsigned others = ~lanes_holding(&close->body[place], itself);
        if (__builtin_expect((lanes_at_most(distance2, close2) & others) == 0, 1)) {
            Real inverse = real_choose(distance2 <= close2, real_from(0), real_rsqrt(distance2));
            add_newtonian_pull(pull, offset, inverse, mass);
            continue;
        }
        unsigned blurred = lanes_at_most(distance2, real_from(blur * blur)) & others;
        if (blurred)
            sharpen(offset, blurred, body, scene->sources.bodies, &close->body[place]);
        add_softened_pull(pull, offset, mass, real_load(&close->softening[place]) + body->softening);
    }
}

/* Takes the targets from `first`, as many as there are lanes. */
static void apply_tile(const Scene *scene, const Tile *tile, bool is_rough, Targets *targets, uint32_t first)
{
    Real rows[PULL_PARTS][LANES] = {0};
    for (uint32_t target = first; target < LESSER(first + LANES, targets->count); target++) {
        const Scalar from[3] = {targets->offset[0][target], targets->offset[1][target],
                                targets->offset[2][target]};
        Pull pull = is_rough ? pull_of_distant(&tile->distant, from, true)
                             : pull_of_distant(&tile->distant, from, false);
        add_close(&pull, scene, tile, targets, from, targets->index[target]);
        UNROLL
        for (int part = 0; part < PULL_PARTS; part++)
            rows[part][target - first] = part < 3 ? pull.along[part] : pull.depth;
    }
    for (int part = 0; part < PULL_PARTS; part++)
        real_store(&targets->sum[part][first], real_load(&targets->sum[part][first]) + sum_rows(rows[part]));
}

static Frame frame_of(const Cell *leaf, const Node *node, bool is_rough)
{
    Frame frame = {.leaf = leaf};
    for (int axis = 0; axis < 3; axis++) {
        double low = node->low[axis] - leaf->centre[axis], high = node->high[axis] - leaf->centre[axis];
        frame.middle[axis] = (Scalar)((low + high) / 2);
        frame.half_side[axis] = (Scalar)((high - low) / 2);
    }
    frame.gap2_per_mass = is_rough ? (Scalar)(ROUGH_CLUMP_ERROR / (node->allowance + FLT_MIN)) : 0;
    return frame;
}

uint64_t FOR_VECTORS(cpu_pull_near)(const Scene *scene, Targets *targets, const List *sources)
{
    /* A periodic box's pulls nearly cancel, and the errors of their roots would not. */
    bool is_rough = scene->error_share == 0 || (scene->error_share >= ROUGH_BIAS && scene->period == 0);
    const Frame frame = frame_of(targets->leaf, &scene->nodes[targets->leaf - scene->tree.cells], is_rough);
    uint64_t bodies = 0;
    Tile tile;
    for (size_t done = 0; done < sources->count;) {
        done += fill_tile(&tile, &frame, &scene->sources, sources->items + done, sources->count - done);
        for (uint32_t first = 0; first < targets->count; first += LANES)
            apply_tile(scene, &tile, is_rough, targets, first);
        bodies += tile.distant.count + tile.close.count;
    }
    return bodies;
}
