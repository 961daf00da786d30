#include "sim/system.h"

#include "domain/balance.h"
#include "domain/decomposition.h"
#include "domain/result.h"
#include "io/memory.h"
#include "sim/precision.h"

static Tally take_report(System *system, WhimFuture *future)
{
    Report report;
    take_result(future, &report, sizeof report);
    Effort *effort = &system->effort;
    interactions_add(&effort->interactions, &report.interactions);
    traffic_add(&effort->traffic, &report.traffic);
    effort->allocations += report.allocations;
    effort->summed_seconds += report.summed_seconds;
    effort->requests += report.requests;
    effort->launches += report.launches;
    effort->work += report.work;
    effort->occupied += report.busiest_work * (uint64_t)system->crew.size;
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        effort->phase_seconds[phase] += report.seconds[phase];
    return report.tally;
}

void system_deliver(System *system, Units units, double energy_factor)
{
    WhimFuture *delivered = whim_future();
    whim_broadcast(system->pieces, piece_deliver,
                   &(PieceDeliver){system->engines, units, energy_factor, whim_fulfil(delivered)},
                   .data = system->crew.delegates, .size = (size_t)whim_rank_count() * sizeof(int));
    take_result(delivered, nullptr, 0);
}

bool system_start_crew(System *system, DeviceChoice device, double tolerance, Failure *failure)
{
    uint64_t readers = (uint64_t)LESSER(system->pieces.size, whim_rank_count());
    return crew_start(&system->crew, system->engines, device, tolerance, system->particle_count / readers,
                      failure);
}

void system_count_pieces(System *system)
{
    system->shares = allocate((size_t)whim_rank_count(), sizeof *system->shares);
    system->piece_ranges = allocate((size_t)system->pieces.size, sizeof *system->piece_ranges);
    if (system->crew.size == whim_rank_count())
        count_pieces_at_home(system->pieces, system->shares);
    else
        crew_deal_pieces(&system->crew, (size_t)system->pieces.size, system->shares);
}

bool system_start(System *system, DeviceChoice device, double tolerance, int64_t piece_count,
                  uint64_t particle_count, Failure *failure)
{
    *system = (System){.particle_count = particle_count, .expansion = 1};
    system->engines = whim_node_group(Engine);
    system->pieces = whim_array(TreePiece, piece_count);
    if (!system_start_crew(system, device, tolerance, failure))
        return false;
    system_count_pieces(system);
    return true;
}

void system_free(System *system)
{
    crew_free(&system->crew);
    free(system->shares);
    free(system->piece_ranges);
    free(system->ledgers);
}

static Units units_of_files(const System *system)
{
    Units units = system->units;
    units.velocity /= system->expansion * system->expansion;
    return units;
}

double system_side(const System *system, int axis)
{
    return system->gas.count ? system->gas.period[axis] / system->units.length : system->period;
}

static GasRule present_gas_rule(const System *system)
{
    GasRule rule = system->gas;
    for (int axis = 0; axis < 3; axis++)
        rule.period[axis] /= system->units.length;
    rule.expansion = system->expansion;
    rule.hubble = system->hubble;
    return rule;
}

/* Wrapping would hide a box of the wrong size. Inputs from 0 to the period are common enough. */
static bool check_box(const Tally *bounds, const double sides[3], const char *path, Failure *failure)
{
    for (int axis = 0; axis < 3 && sides[axis] > 0; axis++)
        if (bounds->low[axis] < -1.5 * sides[axis] || bounds->high[axis] > 1.5 * sides[axis])
            return FAIL(failure, "%s: %c runs from %g to %g, more than a box outside the box of dPeriod = %g",
                        path, 'x' + axis, bounds->low[axis], bounds->high[axis], sides[axis]);
    return true;
}

static Units choose_units(const System *system, const Survey *survey, double side)
{
    double size = side > 0 ? side : fmax(bounds_extent(&survey->bounds), survey->largest_softening);
    if (!system->gas.lacks_gravity)
        return units_for(size, survey->total_mass);
    double speed2 = fmax(survey->largest_speed2, survey->highest_temperature * system->energy_per_degree);
    return units_without_gravity(size, survey->total_mass, speed2);
}

/* The host holds what was read, and the engine's two arrays unless the device does. A run needs more, so
 * this refuses only what could never fit, before the kernel kills the job without a word. */
static bool check_memory(const System *system, const SnapshotSource *source, Failure *failure)
{
    constexpr double READ = sizeof(Particle) + sizeof(Traits);
    constexpr double ARRAYS = 2 * sizeof(Particle);
    double share = (double)snapshot_count(&source->header) / system->crew.size;
    for (int rank = 0; rank < whim_rank_count(); rank++) {
        const EngineGreeting *greeting = &system->crew.greetings[rank];
        double need = share * (READ + (share * ARRAYS > greeting->device_memory ? ARRAYS : 0));
        if (crew_has(&system->crew, rank) && need > greeting->host_memory)
            return FAIL(failure,
                        "%s: process %d needs over %.0f GB of memory for its particles, but its host has "
                        "%.0f; use more hosts",
                        source->path, rank, need / 1e9, greeting->host_memory / 1e9);
    }
    return true;
}

bool system_load(System *system, const SnapshotSource *source, Failure *failure)
{
    if (!check_memory(system, source, failure))
        return false;
    Survey survey;
    WhimFuture *read = whim_future();
    whim_broadcast(system->pieces, piece_read, &(PieceRead){*source, whim_fulfil(read)});
    take_result(read, &survey, sizeof survey);
    if (failure_is_set(&survey.failure))
        return FAIL(failure, "%s", survey.failure.text);
    const double cube[3] = {system->period, system->period, system->period};
    const double *sides = system->gas.count ? system->gas.period : cube;
    if (!check_box(&survey.bounds, sides, source->path, failure))
        return false;
    system->units = choose_units(system, &survey, longest_side(sides));
    system->period /= system->units.length;
    system->largest_softening = survey.largest_softening / system->units.length;
    system->total_mass = survey.total_mass / system->units.mass;
    system->outlook = outlook_for(system->period, system->total_mass, system->particle_count);
    GasRule gas = present_gas_rule(system);
    system_deliver(system, units_of_files(system),
                   system->energy_per_degree / (system->units.potential * energy_scale(&gas)));
    return true;
}

Tally system_drift(System *system, EngineDrift drift)
{
    WhimFuture *drifted = whim_future();
    drift.conditions.period = system->period;
    drift.conditions.gas = present_gas_rule(system);
    drift.done = whim_fulfil(drifted);
    whim_broadcast(system->engines, engine_drift, &drift);
    return take_report(system, drifted);
}

/* Cuts the curve into pieces. Returns the prepared samples, which the caller frees. */
static WorkSample *cut_pieces(System *system, size_t *count)
{
    WhimFuture *sampled = whim_future();
    whim_broadcast(system->engines, engine_sample, &(EngineSample){system->cube, whim_fulfil(sampled)});
    const WorkSample *gathered = whim_wait(sampled);
    *count = whim_future_size(sampled) / sizeof *gathered;
    WorkSample *samples = duplicate(gathered, *count, sizeof *samples);
    whim_future_free(sampled);
    prepare_samples(samples, *count);
    split_curve(samples, *count, BY_EVALUATIONS, system->piece_ranges, (size_t)system->pieces.size);
    return samples;
}

static void move_pieces(System *system, const WorkSample *samples, size_t count)
{
    double *loads = allocate((size_t)system->pieces.size, sizeof *loads);
    weigh_ranges(samples, count, system->piece_ranges, (size_t)system->pieces.size, loads);
    system->effort.moved_pieces += balance_pieces(system->pieces, loads, system->shares);
    free(loads);
}

static void exchange_particles(System *system)
{
    size_t rank_count = (size_t)whim_rank_count();
    fit_to_shares(system->piece_ranges, system->shares, rank_count);
    system->has_new_ranges = true;
    WhimFuture *exchanged = whim_future();
    whim_broadcast(system->engines, engine_exchange, &(EngineExchange){whim_fulfil(exchanged)},
                   .data = system->shares, .size = rank_count * sizeof *system->shares);
    take_report(system, exchanged);
}

void system_decompose(System *system, const Tally *bounds, bool is_sync_point)
{
    double began = whim_seconds();
    Cube cube = system->period > 0 ? cube_of_box(system->period) : cube_around(bounds);
    /* With one engine the ranges only share out the writing, and stay good enough for some steps. */
    constexpr int LONGEST_REUSE = 16;
    if (system->crew.size == 1 && cubes_equal(&cube, &system->cube) && ++system->range_reuses < LONGEST_REUSE)
        return;
    system->range_reuses = 0;
    system->cube = cube;
    size_t count;
    WorkSample *samples = cut_pieces(system, &count);
    if (is_sync_point && system->crew.size > 1 && system->crew.size == whim_rank_count())
        move_pieces(system, samples, count);
    share_curve(samples, count, system->shares, (size_t)whim_rank_count());
    free(samples);
    exchange_particles(system);
    system->effort.decomposition_seconds += whim_seconds() - began;
}

void system_decompose_again(System *system, const Ledger *ledgers)
{
    size_t count;
    WorkSample *samples = cut_pieces(system, &count);
    share_curve(samples, count, system->shares, (size_t)whim_rank_count());
    free(samples);
    uint64_t end = 0;
    for (int rank = 0; ledgers && rank < whim_rank_count(); rank++) {
        system->shares[rank].range = crew_has(&system->crew, rank) ? ledgers++->range : (KeyRange){end, end};
        end = system->shares[rank].range.end;
    }
    exchange_particles(system);
}

static void have_pieces_ask_for_forces(System *system)
{
    size_t count = system->has_new_ranges ? (size_t)system->pieces.size : 0;
    Assignment *assignments = whim_buffer_alloc(count * sizeof *assignments);
    for (size_t rank = 0, piece = 0; piece < count; rank++)
        for (size_t end = piece + system->shares[rank].piece_count; piece < end; piece++)
            assignments[piece] = (Assignment){system->piece_ranges[piece], (int64_t)rank};
    whim_broadcast(system->pieces, piece_evaluate, &(PieceEvaluate){system->has_new_ranges},
                   .buffer = assignments, .size = count * sizeof *assignments);
    system->has_new_ranges = false;
}

Tally system_evaluate(System *system, const Kick *kick, RungRule rungs, double tolerance)
{
    have_pieces_ask_for_forces(system);
    WhimFuture *evaluated = whim_future();
    whim_broadcast(system->engines, engine_evaluate,
                   &(EngineEvaluate){*kick, rungs, tolerance, kick->active_rung == 0, system->outlook,
                                     whim_fulfil(evaluated)});
    Tally tally = take_report(system, evaluated);
    system->effort.raised += is_raised(&system->outlook);
    outlook_revise(&system->outlook, system->period, kick, &tally);
    system->effort.evaluations++;
    system->effort.active += tally.active;
    system->effort.deepest_rung = GREATER(system->effort.deepest_rung, tally.deepest_rung);
    return tally;
}

static bool fill_draft(System *system, const SnapshotTarget *target, Failure *failure)
{
    WhimFuture *written = whim_future();
    whim_broadcast(system->pieces, piece_write, &(PieceWrite){*target, whim_fulfil(written)});
    take_result(written, failure, sizeof *failure);
    return !failure_is_set(failure);
}

bool system_write(System *system, SnapshotDraft *draft, const char *path, SnapshotHeader header,
                  const OutputStyle *style, Failure *failure)
{
    const Cube *cube = &system->cube;
    for (int axis = 0; axis < 3; axis++) {
        double farthest = fmax(-cube->corner[axis], cube->corner[axis] + 1 / cube->per_side);
        header.reach = fmax(header.reach, farthest * system->units.length);
    }
    GasRule gas = present_gas_rule(system);
    return snapshot_begin(draft, path, &header, style, failure) &&
           (fill_draft(system,
                       &(SnapshotTarget){*draft, units_of_files(system), gas, energy_scale(&gas),
                                         system->energy_per_degree},
                       failure) ||
            snapshot_finish(draft, false, failure));
}
