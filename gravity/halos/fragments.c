#include "halos/fragments.h"

#include "cpu/cpu.h"

#include <stdlib.h>

enum { FRAGMENTS_PER_CHUNK = 16 };

typedef struct {
    const Scene *scene;
    uint32_t *members; /* fragment after fragment */
    uint32_t *ends;    /* [fragments] */
    Fragment *fragments;
} Roll;

static inline Halo particle_as_part(const void *context, size_t at)
{
    const Roll *roll = context;
    const Body *body = &roll->scene->now.bodies[roll->members[at]];
    const Motion *motion = &roll->scene->now.motions[roll->members[at]];
    Halo part = {.members = 1, .least_id = motion->id, .mass = body->mass};
    for (int axis = 0; axis < 3; axis++) {
        part.position[axis] = body->position[axis];
        part.velocity[axis] = motion->velocity[axis];
        part.slabs[axis] = slab_of(body->position[axis], roll->scene->search.period[axis]);
    }
    return part;
}

static void sum_chunk(void *context, Chunk chunk)
{
    const Roll *roll = context;
    for (uint32_t number = chunk.begin; number < chunk.end; number++) {
        uint32_t begin = number > 0 ? roll->ends[number - 1] : 0;
        Roll own = {.scene = roll->scene, .members = roll->members + begin};
        roll->fragments[number].name = fragment_name(whim_rank(), own.members[0]);
        roll->fragments[number].sums =
            halo_of_parts(roll->ends[number] - begin, particle_as_part, &own, roll->scene->search.period);
    }
}

Fragment *sum_fragments(const Friends *friends, uint64_t least_members, uint32_t *numbers, uint32_t *count)
{
    const Scene *scene = friends->scene;
    Roll roll = {.scene = scene,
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
    free(roll.members);
    free(roll.ends);
    *count = listed;
    return roll.fragments;
}
