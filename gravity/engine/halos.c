/* Friends of friends: each process links its own particles, and one errand finds the bonds between processes.
 */
#include "cpu/cpu.h"
#include "engine/analysis.h"
#include "engine/search.h"
#include "halos/fragments.h"
#include "io/memory.h"

enum { NOTES_PER_CHUNK = 1 << 15 };

typedef struct Grouping {
    EngineLink command;
    Friends friends;
    uint32_t *numbers; /* [particles]; halos/fragments.h */
    Parcels links;
} Grouping;

static Parcel join(const Parcels *parcels)
{
    size_t size = 0, filled = 0;
    for (size_t at = 0; at < parcels->count; at++)
        size += parcels->items[at].size;
    Parcel whole = parcel_alloc(size);
    for (size_t at = 0; at < parcels->count; filled += parcels->items[at++].size)
        memcpy((char *)whole.data + filled, parcels->items[at].data, parcels->items[at].size);
    return whole;
}

static void report_fragments(Engine *self)
{
    Grouping *grouping = self->inquiry.grouping;
    const EngineLink *command = &grouping->command;
    uint32_t count;
    Fragment *fragments =
        sum_fragments(&grouping->friends, command->least_members, grouping->numbers, &count);
    Parcel links = join(&grouping->links);
    whim_contribute(self, WHIM_GATHER, fragments, count * sizeof *fragments, command->fragments);
    whim_contribute(self, WHIM_GATHER, links.data, links.size, command->links);
    whim_buffer_free(fragments);
    whim_buffer_free(links.data);
    parcels_free(&grouping->links);
}

static Parcel bond_with_visitors(Engine *self, int rank, Parcel probes)
{
    Grouping *grouping = self->inquiry.grouping;
    size_t count;
    Bond *bonds =
        friends_find_bonds(&grouping->friends, probes.data, (uint32_t)(probes.size / sizeof(Probe)), &count);
    Link *links = whim_buffer_alloc(count * sizeof *links);
    for (size_t at = 0; at < count; at++) {
        grouping->numbers[bonds[at].root] = 1;
        links[at] =
            (Link){{fragment_name(rank, bonds[at].label), fragment_name(whim_rank(), bonds[at].root)}};
    }
    parcels_add(&grouping->links, (Parcel){.data = links, .size = count * sizeof *links});
    whim_buffer_free(probes.data);
    return (Parcel){.data = bonds, .size = count * sizeof *bonds};
}

static void take_bonds(Engine *self, Parcel probes, Parcel answers)
{
    const Bond *bonds = answers.data;
    for (size_t at = 0; at < answers.size / sizeof *bonds; at++)
        self->inquiry.grouping->numbers[bonds[at].label] = 1;
    whim_buffer_free(probes.data);
    whim_buffer_free(answers.data);
}

static void link_at_home(Engine *self)
{
    static const Errand errand = {.is_one_way = true,
                                  .answer = bond_with_visitors,
                                  .take_answers = take_bonds,
                                  .finish = report_fragments};
    Grouping *grouping = self->inquiry.grouping;
    Search *search = &self->scene.search;
    grouping->friends = friends_link(&self->scene, self->cell_count, grouping->command.linking_length);
    grouping->numbers = cpu_allocate(self->scene.count * sizeof *grouping->numbers);
    self->backend->zero(self->backend, grouping->numbers, self->scene.count * sizeof *grouping->numbers);
    search->labels = (const uint32_t *)grouping->friends.parents;
    /* Visitors are chosen in single precision, and so with a margin. */
    search->fixed_reach2 = (float)fmin(grouping->friends.length2 * (1 + 4 * FLT_EPSILON) + FLT_MIN, FLT_MAX);
    engine_run(self, KERNEL_set_reach, self->scene.count);
    engine_run_errand(self, &errand);
}

WHIM_METHOD(Engine, engine_link, EngineLink)
{
    self->scene.search = (Search){};
    self->inquiry.grouping = duplicate(&(Grouping){.command = *args}, 1, sizeof(Grouping));
    engine_start_search(self, args->period, link_at_home);
}

typedef struct {
    const Grouping *grouping;
    const uint32_t *halos;
    Note *notes;
} Noting;

static void note_chunk(void *context, Chunk chunk)
{
    const Noting *noting = context;
    const Friends *friends = &noting->grouping->friends;
    for (uint32_t index = chunk.begin; index < chunk.end; index++) {
        uint32_t number = noting->grouping->numbers[parent_of(friends->parents, index)];
        noting->notes[index] = (Note){.id = friends->scene->now.motions[index].id,
                                      .halo = number == NOWHERE ? 0 : noting->halos[number]};
    }
}

WHIM_METHOD(Engine, engine_note_halos, EngineNoteHalos)
{
    Grouping *grouping = self->inquiry.grouping;
    self->inquiry.notes = parcel_alloc(self->scene.count * sizeof(Note));
    cpu_for_chunks(self->scene.count, NOTES_PER_CHUNK, note_chunk,
                   &(Noting){grouping, whim_data(args), self->inquiry.notes.data});
    friends_free(&grouping->friends);
    free(grouping->numbers);
    free(grouping);
    whim_contribute(self, WHIM_BARRIER, NULL, 0, args->done);
}
