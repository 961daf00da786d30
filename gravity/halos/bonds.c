/* Which of this process's groups the particles of another are friends with. */
#include "cpu/cpu.h"
#include "halos/friends.h"
#include "halos/gaps.h"

#include <stdlib.h>
#include <string.h>

enum { VISITORS_PER_CHUNK = 2048, REMEMBERED_BITS = 10 };

typedef struct {
    Bond *items;
    size_t count, capacity;
} Bonds;

typedef struct {
    const Friends *friends;
    const Probe *visitors;
    Bonds *found; /* [chunks] */
} Reception;

/* Visitors come in runs from one group. Remembering the last bonds spares them the walk into a dense core. */
typedef struct {
    const Friends *friends;
    Bonds *found;
    double position[3];
    uint32_t label;
    Bond remembered[1 << REMEMBERED_BITS];
} Visit;

static Bond bond_with(const Visit *visit, uint32_t particle)
{
    return (Bond){visit->label, parent_of(visit->friends->parents, particle)};
}

static Bond *memory_of(Visit *visit, Bond bond)
{
    const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
    return &visit->remembered[((uint64_t)bond.label << 32 | bond.root) * golden >> (64 - REMEMBERED_BITS)];
}

static bool is_known(Visit *visit, Bond bond)
{
    return memcmp(memory_of(visit, bond), &bond, sizeof bond) == 0;
}

static void add_bond(Visit *visit, Bond bond)
{
    Bonds *found = visit->found;
    if (is_known(visit, bond))
        return;
    if (found->count == found->capacity) {
        found->capacity = 2 * found->capacity + 64;
        Bond *grown = reallocarray(found->items, found->capacity, sizeof bond);
        if (!grown)
            whim_abort("out of memory for %zu links between processes", found->capacity);
        found->items = grown;
    }
    found->items[found->count++] = *memory_of(visit, bond) = bond;
}

static void visit_cell(Visit *visit, uint32_t cell)
{
    const Friends *friends = visit->friends;
    const Box *box = &friends->scene->search.boxes[cell];
    uint32_t delegate = friends->delegates[cell];
    if (least_between2(visit->position, visit->position, box) > friends->length2 ||
        (delegate != NOWHERE && is_known(visit, bond_with(visit, delegate))))
        return;
    for (uint32_t child = 0; box->count == 0 && child < 2; child++)
        visit_cell(visit, box->link + child);
    for (uint32_t index = box->link; index < box->link + distinct_count(box); index++)
        if (between_points2(visit->position, friends->scene->now.bodies[index].position) <= friends->length2)
            add_bond(visit, bond_with(visit, index));
}

static void receive_chunk(void *context, Chunk chunk)
{
    const Reception *reception = context;
    const Friends *friends = reception->friends;
    Visit visit = {.friends = friends, .found = &reception->found[chunk.number]};
    *visit.found = (Bonds){};
    memset(visit.remembered, 0xff, sizeof visit.remembered);
    for (uint32_t at = chunk.begin; at < chunk.end; at++)
        for (int image = 0; image < friends->shift_count; image++) {
            visit.label = reception->visitors[at].label;
            move_point(reception->visitors[at].position, friends->shifts[image], visit.position);
            visit_cell(&visit, 0);
        }
}

Bond *friends_find_bonds(const Friends *friends, const Probe *visitors, uint32_t visitor_count,
                         size_t *bond_count)
{
    uint32_t chunks = chunk_count(visitor_count, VISITORS_PER_CHUNK);
    Reception reception = {friends, visitors, cpu_allocate(chunks * sizeof(Bonds))};
    cpu_for_chunks(visitor_count, VISITORS_PER_CHUNK, receive_chunk, &reception);
    *bond_count = 0;
    for (uint32_t chunk = 0; chunk < chunks; chunk++)
        *bond_count += reception.found[chunk].count;
    Bond *bonds = whim_buffer_alloc(*bond_count * sizeof *bonds), *next = bonds;
    for (uint32_t chunk = 0; chunk < chunks; chunk++) {
        for (size_t at = 0; at < reception.found[chunk].count; at++)
            *next++ = reception.found[chunk].items[at];
        free(reception.found[chunk].items);
    }
    free(reception.found);
    return bonds;
}
