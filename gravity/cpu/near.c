/* Pairs on vectors. Sources fill the lanes, so neither small leaves nor inactive particles waste any. */
#include "cpu/vector.h"

#include "cpu/interact.h"
#include "math/pair.h"

/* The pair loop reads two vectors ahead, past a last one that may be partly filled. */
enum { TILE = 1024, PADDING = 3 * LANES, TILE_ROOM = TILE + LEAF_CAPACITY + PADDING };

/* Sources as offsets from the target leaf's centre; a tile fits the first-level cache. */
typedef struct __attribute__((aligned(64))) {
    Scalar offset[3][TILE_ROOM], mass[TILE_ROOM], softening[TILE_ROOM];
    Scalar close2[TILE_ROOM]; /* a pair within this squared distance may be softened or blurred */
    uint32_t body[TILE_ROOM];
    uint32_t count;
} Tile;

typedef Scalar Scalar4 __attribute__((vector_size(4 * sizeof(Scalar))));
typedef double Double4 __attribute__((vector_size(32)));
typedef uint32_t Index4 __attribute__((vector_size(16)));

/* Goes by fours; what it writes past the leaf's end is overwritten by the next leaf or the padding. */
static void stage_leaf(Tile *tile, const Body *bodies, const Cell *source, const double centre[3])
{
    uint32_t first = source->link, last = first + source->count - 1;
    for (uint32_t body = first, place = tile->count; body <= last; body += 4, place += 4) {
        const Body *a = &bodies[body], *b = &bodies[LESSER(body + 1, last)];
        const Body *c = &bodies[LESSER(body + 2, last)], *d = &bodies[LESSER(body + 3, last)];
        UNROLL
        for (int axis = 0; axis < 3; axis++) {
            Double4 position = {a->position[axis], b->position[axis], c->position[axis], d->position[axis]};
            Scalar4 offset = __builtin_convertvector(position - centre[axis], Scalar4);
            memcpy(&tile->offset[axis][place], &offset, sizeof offset);
        }
        Scalar4 mass = {a->mass, b->mass, c->mass, d->mass};
        Scalar4 softening = {a->softening, b->softening, c->softening, d->softening};
        Index4 index = (Index4){0, 1, 2, 3} + body;
        memcpy(&tile->mass[place], &mass, sizeof mass);
        memcpy(&tile->softening[place], &softening, sizeof softening);
        memcpy(&tile->body[place], &index, sizeof index);
    }
    tile->count += source->count;
}

static void seal_tile(Tile *tile, const Cell *leaf)
{
    const Scalar far_away = 1e15F;
    for (uint32_t place = tile->count; place < tile->count + PADDING; place++) {
        tile->offset[0][place] = tile->offset[1][place] = tile->offset[2][place] = far_away;
        tile->mass[place] = tile->softening[place] = 0;
    }
    for (uint32_t place = 0; place < tile->count + PADDING - LANES; place += LANES) {
        Real close = close_distance(real_load(&tile->softening[place]), leaf->softening, leaf->radius);
        Real close2 = close * close;
        memcpy(&tile->close2[place], &close2, sizeof close2);
    }
}

SHARED void sharpen(Real offset[3], unsigned lanes, const Body *target, const Body *bodies,
                    const uint32_t *body_of_lane)
{
    Scalar sharp[3][LANES];
    memcpy(sharp, offset, sizeof sharp);
    bool changed = false;
    for (; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        const Body *source = &bodies[body_of_lane[lane]];
        if (source == target)
            continue;
        Scalar exact[3];
        offset_between(target->position, source->position, exact);
        for (int axis = 0; axis < 3; axis++)
            sharp[axis][lane] = exact[axis];
        changed = true;
    }
    if (changed)
        memcpy(offset, sharp, sizeof sharp);
}

SHARED void offsets_at(const Tile *tile, size_t place, const Scalar from[3], Real offset[3])
{
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        offset[axis] = real_load(&tile->offset[axis][place]) - from[axis];
}

SHARED Real distance2_at(const Tile *tile, size_t place, const Scalar from[3])
{
    Real offset[3];
    offsets_at(tile, place, from, offset);
    return real_norm2(offset);
}

/* Adds the plain pairs, and notes which vectors hold others; returns how many do. A pair's arithmetic is one
 * long chain, so each turn works on three vectors at different stages of it. */
static size_t add_distant(Pull *total, const Tile *tile, const Scalar from[3], uint32_t *close_places)
{
    const Scalar target[3] = {from[0], from[1], from[2]};
    size_t close_count = 0;
    Pull pull = pull_none();
    Real ahead2 = distance2_at(tile, 0, target), inverse = real_rsqrt(ahead2);
    unsigned close = lanes_at_most(ahead2, real_load(tile->close2));
    ahead2 = distance2_at(tile, LANES, target);
    for (size_t place = 0, end = tile->count; place < end; place += LANES) {
        if (__builtin_expect(close != 0, 0)) {
            close_places[close_count++] = (uint32_t)place;
        } else {
            Real offset[3];
            offsets_at(tile, place, target, offset);
            add_newtonian_pull(&pull, offset, inverse, real_load(&tile->mass[place]));
        }
        close = lanes_at_most(ahead2, real_load(&tile->close2[place + LANES]));
        inverse = real_rsqrt(ahead2);
        ahead2 = distance2_at(tile, place + 2 * LANES, target);
    }
    *total = pull;
    return close_count;
}

static Pull pull_of_tile(const Scene *scene, const Tile *tile, const Targets *targets, uint32_t target)
{
    const Scalar from[3] = {targets->offset[0][target], targets->offset[1][target],
                            targets->offset[2][target]};
    uint32_t close_places[TILE_ROOM / LANES];
    Pull pull;
    size_t close_count = add_distant(&pull, tile, from, close_places);

    const Body *body = &scene->now.bodies[targets->index[target]];
    Scalar blur = blur_distance(targets->leaf->radius);
    for (size_t note = 0; note < close_count; note++) {
        size_t place = close_places[note];
        Real offset[3];
        offsets_at(tile, place, from, offset);
        unsigned blurred = lanes_at_most(real_norm2(offset), real_from(blur * blur));
        if (blurred)
            sharpen(offset, blurred, body, scene->sources.bodies, &tile->body[place]);
        add_softened_pull(&pull, offset, real_load(&tile->mass[place]),
                          real_load(&tile->softening[place]) + body->softening);
    }
    return pull;
}

static void apply_tile(const Scene *scene, const Tile *tile, Targets *targets)
{
    enum { AT_ONCE = LANES / 4 }; /* targets whose four sums fill a vector */
    for (uint32_t first = 0; first < targets->count; first += AT_ONCE) {
        Pull pulls[AT_ONCE];
        for (uint32_t next = 0; next < AT_ONCE; next++)
            pulls[next] = first + next < targets->count ? pull_of_tile(scene, tile, targets, first + next)
                                                        : pull_none();
        Real rows[LANES], sums;
        memcpy(rows, pulls, sizeof rows);
        memcpy(&sums, &targets->sum[first], sizeof sums);
        sums += sum_rows(rows);
        memcpy(&targets->sum[first], &sums, sizeof sums);
    }
}

uint64_t FOR_VARIANT(cpu_pull_near)(const Scene *scene, Targets *targets, const List *sources)
{
    const Cell leaf = *targets->leaf;
    uint64_t bodies = 0;
    Tile tile;
    for (size_t item = 0; item < sources->count;) {
        for (tile.count = 0; item < sources->count && tile.count < TILE; item++)
            stage_leaf(&tile, scene->sources.bodies, &scene->sources.cells[sources->items[item]],
                       leaf.centre);
        seal_tile(&tile, &leaf);
        apply_tile(scene, &tile, targets);
        bodies += tile.count;
    }
    return bodies;
}
