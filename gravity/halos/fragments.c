#include "halos/fragments.h"

#include "cpu/cpu.h"

#include <stdlib.h>
#include <string.h>

/* One thread sums a fragment unless it is a giant. */
enum { FRAGMENTS_PER_CHUNK = 16, LEAST_GIANT = 1 << 15, MEMBERS_PER_BLOCK = 2048 };

typedef struct {
    const Scene *scene;
    uint32_t *members; /* fragment after fragment */
    uint32_t *ends;    /* [fragments] */
    Fragment *fragments;
    int rank;
} Roll;

typedef struct {
    const Scene *scene;
    const uint32_t *members;
    uint32_t count;
    uint64_t slabs[3]; /* of the whole fragment, so that all of a giant's blocks have one seam */
    Halo *blocks;
} Members;

SHARED Halo particle_as_part(const void *context, size_t at)
{
    const Members *list = context;
    const Body *body = &list->scene->now.bodies[list->members[at]];
    const Motion *motion = &list->scene->now.motions[list->members[at]];
    Halo part = {.members = 1, .least_id = motion->id, .mass = body->mass};
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        part.position[axis] = body->position[axis];
        part.velocity[axis] = motion->velocity[axis];
        part.slabs[axis] =
            list->slabs[axis] | slab_of(body->position[axis], list->scene->search.period[axis]);
    }
    return part;
}

static inline Halo block_as_part(const void *blocks, size_t at)
{
    return ((const Halo *)blocks)[at];
}

static Halo sum_members(Members list)
{
    return halo_of_parts(list.count, particle_as_part, &list, list.scene->search.period);
}

static void sum_block(void *context, Chunk chunk)
{
    Members block = *(const Members *)context;
    block.members += chunk.begin;
    block.count = chunk.end - chunk.begin;
    block.blocks[chunk.number] = sum_members(block);
}

/* In a box, the first round finds the slabs. */
static Halo sum_giant(Members list)
{
    uint32_t block_count = chunk_count(list.count, MEMBERS_PER_BLOCK);
    list.blocks = cpu_allocate(block_count * sizeof(Halo));
    for (;;) {
        cpu_for_chunks(list.count, MEMBERS_PER_BLOCK, sum_block, &list);
        Halo sums = halo_of_parts(block_count, block_as_part, list.blocks, list.scene->search.period);
        if (memcmp(list.slabs, sums.slabs, sizeof sums.slabs) == 0) {
            free(list.blocks);
            return sums;
        }
        memcpy(list.slabs, sums.slabs, sizeof sums.slabs);
    }
}

static Members members_of(const Roll *roll, uint32_t number)
{
    uint32_t begin = number > 0 ? roll->ends[number - 1] : 0;
    return (Members){
        .scene = roll->scene, .members = roll->members + begin, .count = roll->ends[number] - begin};
}

static void sum_chunk(void *context, Chunk chunk)
{
    const Roll *roll = context;
    for (uint32_t number = chunk.begin; number < chunk.end; number++) {
        Members list = members_of(roll, number);
        roll->fragments[number].name = fragment_name(roll->rank, list.members[0]);
        if (list.count < LEAST_GIANT)
            roll->fragments[number].sums = sum_members(list);
    }
}

Fragment *sum_fragments(const Friends *friends, uint64_t least_members, uint32_t *numbers, uint32_t *count)
{
    const Scene *scene = friends->scene;
    Roll roll = {.scene = scene,
                 .rank = whim_rank(),
                 .members = cpu_allocate(scene->count * sizeof(uint32_t)),
                 .ends = cpu_allocate(scene->count * sizeof(uint32_t))};
    /* First the sizes. A root comes before its members. */
    const uint32_t bonded = UINT32_C(1) << 31;
    for (uint32_t index = 0; index < scene->count; index++) {
        numbers[index] = numbers[index] ? bonded : 0;
        numbers[parent_of(friends->parents, index)]++;
    }
    uint32_t listed = 0, members = 0;
    for (uint32_t index = 0; index < scene->count; index++) {
        uint32_t tally = numbers[index];
        numbers[index] = NOWHERE;
        if (tally >= bonded || tally >= least_members) {
            numbers[index] = listed;
            roll.ends[listed++] = members;
            members += tally & ~bonded;
        }
        uint32_t number = numbers[parent_of(friends->parents, index)];
        if (number != NOWHERE)
            roll.members[roll.ends[number]++] = index;
    }
    roll.fragments = whim_buffer_alloc(listed * sizeof(Fragment));
    cpu_for_chunks(listed, FRAGMENTS_PER_CHUNK, sum_chunk, &roll);
    for (uint32_t number = 0; number < listed; number++)
        if (members_of(&roll, number).count >= LEAST_GIANT)
            roll.fragments[number].sums = sum_giant(members_of(&roll, number));
    free(roll.members);
    free(roll.ends);
    *count = listed;
    return roll.fragments;
}
