#include "sim/analysis.h"

#include "domain/result.h"
#include "engine/analysis.h"
#include "io/memory.h"

static void hand_notes_to_pieces(const System *system, uint64_t particle_count)
{
    WhimCollection pieces = system->pieces;
    WhimCallback *receivers = allocate((size_t)pieces.size, sizeof *receivers);
    for (int64_t piece = 0; piece < pieces.size; piece++)
        receivers[piece] = whim_callback(whim_at(pieces, piece), piece_take_notes, 0);
    WhimFuture *sent = whim_future(), *taken = whim_future();
    whim_broadcast(system->engines, engine_send_notes,
                   &(EngineSendNotes){slice_of(particle_count, 0, pieces.size).stride, whim_fulfil(sent)},
                   .data = receivers, .size = (size_t)pieces.size * sizeof *receivers);
    whim_broadcast(pieces, piece_await_notes, &(PieceAwaitNotes){whim_fulfil(taken)});
    free(receivers);
    take_result(sent, nullptr, 0);
    take_result(taken, nullptr, 0);
}

bool system_measure_densities(System *system, uint64_t particle_count, uint32_t neighbours)
{
    double length = system->units.length;
    if (system_side(system, 0) == 0 && particle_count < neighbours)
        neighbours = (uint32_t)GREATER(particle_count, 2);
    WhimFuture *measured = whim_future();
    whim_broadcast(
        system->engines, engine_densities,
        &(EngineDensities){.period = {system_side(system, 0), system_side(system, 1), system_side(system, 2)},
                           .neighbours = neighbours,
                           .length_unit = length,
                           .density_unit = system->units.mass / (length * length * length),
                           .done = whim_fulfil(measured)});
    Report report;
    take_result(measured, &report, sizeof report);
    hand_notes_to_pieces(system, particle_count);
    return !report.tally.non_finite;
}

static void note_halos(const System *system, const Findings *findings, const uint32_t *numbers)
{
    WhimFuture *noted = whim_future();
    EngineNoteHalos command = {whim_fulfil(noted)};
    size_t first = 0, end = 0;
    for (int rank = 0; rank < whim_rank_count(); rank++, first = end) {
        while (end < findings->fragment_count && findings->fragments[end].name < fragment_name(rank + 1, 0))
            end++;
        whim_send(whim_at(system->engines, rank), engine_note_halos, &command, .data = numbers + first,
                  .size = (end - first) * sizeof *numbers);
    }
    take_result(noted, nullptr, 0);
}

Catalogue system_find_halos(System *system, uint64_t particle_count, double linking_length,
                            uint64_t least_members)
{
    WhimFuture *fragments = whim_future(), *links = whim_future();
    EngineLink command = {.period = {system->period, system->period, system->period},
                          .linking_length = linking_length,
                          .least_members = least_members,
                          .fragments = whim_fulfil(fragments),
                          .links = whim_fulfil(links)};
    whim_broadcast(system->engines, engine_link, &command);
    Findings findings = {.least_members = least_members, .period = command.period};
    findings.fragments = whim_wait(fragments);
    findings.links = whim_wait(links);
    findings.fragment_count = whim_future_size(fragments) / sizeof(Fragment);
    findings.link_count = whim_future_size(links) / sizeof(Link);
    Catalogue catalogue = catalogue_of(&findings);
    note_halos(system, &findings, catalogue.numbers);
    whim_future_free(fragments);
    whim_future_free(links);
    hand_notes_to_pieces(system, particle_count);
    return catalogue;
}

bool system_write_halo_numbers(System *system, const char *path, const ArrayLayout *layout, Failure *failure)
{
    PieceWriteHalos command = {.layout = *layout};
    if (!array_begin(&command.draft, path, layout, failure))
        return false;
    WhimFuture *written = whim_future();
    command.done = whim_fulfil(written);
    whim_broadcast(system->pieces, piece_write_halos, &command);
    take_result(written, failure, sizeof *failure);
    return draft_finish(&command.draft, !failure_is_set(failure), failure);
}
