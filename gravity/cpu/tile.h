/* A batch of a leaf's sources, laid out for the pair loops. Offsets are from the leaf's centre. */
#ifndef GRAVITY_CPU_TILE_H
#define GRAVITY_CPU_TILE_H

#include "cpu/gather.h"

#include "math/pair.h"

/* The distant sources fit the first-level cache. A last leaf may overshoot, and padding follows it. */
enum { TILE = 4096 / sizeof(Scalar), TILE_ROOM = TILE + LEAF_CAPACITY + 16 };

typedef struct __attribute__((aligned(64))) {
    Scalar offset[3][TILE_ROOM], mass[TILE_ROOM], softening[TILE_ROOM];
    uint32_t body[TILE_ROOM];
    uint32_t count;
} Points;

typedef struct {
    Points distant; /* plain for every particle of the leaf; only their offsets and masses are kept */
    Points close;
    Scalar close2[TILE_ROOM]; /* a pair within this squared distance may be softened or blurred */
} Tile;

/* What tells distant sources from close ones. */
typedef struct {
    const Cell *leaf;
    Scalar middle[3], half_side[3]; /* of its bounds */
    Scalar gap2_per_mass;           /* nearer than this, a source needs an exact root */
} Frame;

/* Lists the bodies of the first leaves, until the tile is full; returns how many leaves it took. */
SHARED size_t list_bodies(Points *points, const Cell *cells, const uint32_t *leaves, size_t leaf_count)
{
    size_t taken = 0;
    uint32_t count = 0;
    for (; taken < leaf_count && count < TILE; taken++) {
        const Cell *leaf = &cells[leaves[taken]];
        Indices bodies = lane_numbers() + leaf->link;
        UNROLL
        for (uint32_t first = 0; first < LEAF_CAPACITY; first += LANES, bodies += LANES)
            memcpy(&points->body[count + first], &bodies, sizeof bodies);
        count += leaf->count;
    }
    points->count = count;
    return taken;
}

SHARED void load_bodies(Points *points, const Body *bodies, const Cell *leaf)
{
    const double centre[3] = {leaf->centre[0], leaf->centre[1], leaf->centre[2]};
    size_t count = points->count;
    memset(&points->body[count], 0, sizeof(Indices));
    for (size_t place = 0; place < count; place += LANES) {
        const void *records[LANES];
        UNROLL
        for (size_t lane = 0; lane < LANES; lane++)
            records[lane] = &bodies[points->body[place + lane]];
        Heads heads = gather_heads(records, centre);
        UNROLL
        for (int axis = 0; axis < 3; axis++)
            real_store(&points->offset[axis][place], heads.offset[axis]);
        real_store(&points->mass[place], heads.size);
        real_store(&points->softening[place], heads.softening);
    }
}

/* Fills the last vector with sources that pull nothing. */
SHARED void pad(Points *points)
{
    const Real far_away = real_from(1e15F), zero = real_from(0);
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        real_store(&points->offset[axis][points->count], far_away);
    real_store(&points->mass[points->count], zero);
    real_store(&points->softening[points->count], zero);
}

SHARED Real close2_at(const Points *points, size_t place, const Cell *leaf)
{
    Real close = close_distance(real_load(&points->softening[place]), leaf->softening, leaf->radius);
    return close * close;
}

/* Returns how many places it wrote, in rising order. */
SHARED size_t find_close(const Points *points, const Frame *frame, uint32_t *places)
{
    const Cell leaf = *frame->leaf;
    size_t found = 0, count = points->count;
    for (size_t place = 0; place < count; place += LANES) {
        Real gap[3];
        UNROLL
        for (int axis = 0; axis < 3; axis++) {
            Real away = real_load(&points->offset[axis][place]) - frame->middle[axis];
            gap[axis] = real_greater(real_abs(away) - frame->half_side[axis], real_from(0));
        }
        /* Even in doubles, a rough root starts from a float. */
        Real rough2 = real_load(&points->mass[place]) * frame->gap2_per_mass + FLT_MIN;
        unsigned lanes =
            lanes_at_most(real_norm2(gap), real_greater(close2_at(points, place, &leaf), rough2));
        Indices chosen = compress(lane_numbers() + (uint32_t)place, lanes);
        memcpy(places + found, &chosen, sizeof chosen);
        found += (size_t)__builtin_popcount(lanes);
    }
    while (found > 0 && places[found - 1] >= count)
        found--;
    return found;
}

SHARED void move_point(Points *to, size_t place, const Points *from, size_t index)
{
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        to->offset[axis][place] = from->offset[axis][index];
    to->mass[place] = from->mass[index];
}

/* The last distant source fills each hole. Going down, that one is never close. */
SHARED void set_close_apart(Tile *tile, const Frame *frame)
{
    Points *distant = &tile->distant, *close = &tile->close;
    uint32_t places[TILE_ROOM], last = distant->count;
    size_t count = find_close(distant, frame, places);
    for (size_t found = count; found-- > 0;) {
        move_point(close, found, distant, places[found]);
        close->softening[found] = distant->softening[places[found]];
        close->body[found] = distant->body[places[found]];
        move_point(distant, places[found], distant, --last);
    }
    distant->count = last;
    close->count = (uint32_t)count;
    pad(distant);
    pad(close);
    memset(&close->body[count], 0, sizeof(Indices));
    for (size_t place = 0; place < count; place += LANES)
        real_store(&tile->close2[place], close2_at(close, place, frame->leaf));
}

/* Takes the first of the source leaves, and returns their number. */
SHARED size_t fill_tile(Tile *tile, const Frame *frame, const Forest *sources, const uint32_t *leaves,
                        size_t leaf_count)
{
    size_t taken = list_bodies(&tile->distant, sources->cells, leaves, leaf_count);
    load_bodies(&tile->distant, sources->bodies, frame->leaf);
    set_close_apart(tile, frame);
    return taken;
}

#endif
