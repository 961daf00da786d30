#include "sim/progress.h"

#include <inttypes.h>
#include <string.h>

static const char *plural(int64_t count, const char *ending)
{
    return count == 1 ? "" : ending;
}

static const char *device_of(const Crew *crew, int rank)
{
    return crew->greetings[crew->delegates[rank]].text;
}

static void print_devices(const Crew *crew, int rank_count)
{
    for (int first = 0, end = 0; first < rank_count; first = end) {
        while (end < rank_count && strcmp(device_of(crew, end), device_of(crew, first)) == 0)
            end++;
        printf("Device:    %s", device_of(crew, first));
        if (end - first < rank_count)
            printf(end - first == 1 ? " (process %d)" : " (processes %d to %d)", first, end - 1);
        printf("\n");
    }
    if (crew->size < rank_count)
        printf(
            "Note:      the first process on a GPU computes for all on it, so %d of %d only read and write\n",
            rank_count - crew->size, rank_count);
}

static void print_notes(const Settings *settings, const SnapshotHeader *input)
{
    if (settings->writes_snapshots && settings->output.precision < input->precision)
        printf("Note:      snapshots will be less precise than the input; see bDoublePos and bDoubleVel\n");
}

static void print_space(const Settings *settings)
{
    const Timeline *timeline = &settings->timeline;
    if (settings->gas.period[0] > 0)
        print_box(settings->gas.period);
    if (!timeline->cosmology.comoving || timeline->last_step == 0)
        return;
    double duration = (double)(timeline->last_step - timeline->first_step) * timeline->big_step;
    double end = cosmology_advance(&timeline->cosmology, timeline->first_epoch, duration).end.expansion;
    printf("Comoving:  from z = %.4f to %.4f, with dDelta = %g\n", 1 / timeline->first_epoch.expansion - 1,
           fabs(end - 1) < 1e-10 ? 0 : 1 / end - 1, timeline->big_step);
}

static void print_gravity(const Settings *settings)
{
    if (settings->gas.lacks_gravity) {
        printf("Gravity:   none\n");
        return;
    }
    printf("Tolerance: %g (99th percentile of the relative force error)", settings->tolerance);
    if (settings->late_tolerance != settings->tolerance)
        printf(", and %g from a = %g on", settings->late_tolerance, settings->late_expansion);
    printf("\n");
}

static void print_gas(const Settings *settings, const Frame *frame)
{
    const GasRule *gas = &settings->gas;
    printf("Gas:       %s, gamma = %.8g, u = %g T, %" PRIu32 " neighbours\n",
           gas->is_isothermal ? "isothermal" : "adiabatic", gas->gamma, settings->energy_per_degree,
           gas->neighbours);
    double from_units = frame_gas_constant(frame);
    if (frame->kiloparsecs > 0 && frame->gas_constant > 0 &&
        fabs(frame->gas_constant / from_units - 1) > 0.01)
        printf("Note:      dGasConst is %g; ChaNGa would take %g, from dKpcUnit and dMsolUnit\n",
               frame->gas_constant, from_units);
}

void print_banner(const Settings *settings, const SnapshotHeader *input, const System *system)
{
    int ranks = whim_rank_count();
    int workers = whim_worker_count();
    printf("whimgrav %s\n", PACKAGE_VERSION);
    print_devices(&system->crew, ranks);
    printf("Layout:    %d process%s x %d thread%s, %" PRId64 " tree piece%s\n", ranks, plural(ranks, "es"),
           workers, plural(workers, "s"), settings->piece_count, plural(settings->piece_count, "s"));
    printf("Input:     %s: %" PRIu64 " gas, %" PRIu64 " dark and %" PRIu64 " star particles, %s\n",
           settings->input_path, input->counts[FAMILY_GAS], input->counts[FAMILY_DARK],
           input->counts[FAMILY_STAR], precision_name(input->precision));
    if (*settings->restart_path)
        printf("Restart:   from step %" PRIu64 " in %s\n", settings->timeline.first_step,
               settings->restart_path);
    print_gravity(settings);
    if (settings->gas.count)
        print_gas(settings, &input->frame);
    print_space(settings);
    print_notes(settings, input);
    fflush(stdout);
}

/* Files of parameters often keep such settings from other runs, but one that was typed is meant. */
void print_idle_notes(const Params *params)
{
    static const struct {
        const char *name, *needs;
    } dependants[] = {
        {"dPeriod", "bPeriodic"},  {"dxPeriod", "bPeriodic"}, {"dyPeriod", "bPeriodic"},
        {"dzPeriod", "bPeriodic"}, {"dHubble0", "bComove"},   {"dOmega0", "bComove"},
        {"dLambda", "bComove"},    {"dRedTo", "bComove"},     {"dSoftMax", "bPhysicalSoft"},
    };
    for (size_t i = 0; i < sizeof dependants / sizeof *dependants; i++)
        if (params_get(params, dependants[i].name)->origin == ORIGIN_COMMAND_LINE &&
            !params_flag(params, dependants[i].needs))
            printf("Note:      %s has no effect without %s\n", dependants[i].name, dependants[i].needs);
}

void print_input_notes(const Settings *settings, const System *system)
{
    if (system->largest_softening == 0 && settings->acceleration_eta > 0 && settings->encounter_eta == 0 &&
        !settings->gas.lacks_gravity)
        printf("Note:      no particle has a softening, so gravity does not limit the steps; see dSoft and "
               "bGravStep\n");
    /* A periodic sum drops the mean density that the particles have, whatever the expansion assumes. */
    double expected = cosmology_mean_density(&settings->timeline.cosmology) * pow(settings->period, 3);
    double mass = system->total_mass * system->units.mass;
    if (expected > 0 && fabs(mass / expected - 1) > 0.01)
        printf("Note:      the box holds a mass of %g, but dOmega0, dHubble0 and dPeriod imply %g\n", mass,
               expected);
}

void print_spill_note(Progress *progress, const Effort *effort)
{
    if (effort->traffic.streamed > 0 && !progress->has_spilled)
        printf("Note:      the particles do not fit the GPU's memory, so they stream from the host's; steps "
               "take "
               "longer\n");
    progress->has_spilled |= effort->traffic.streamed > 0;
}

/* A system with no energy at all, as a universe nearly has, is measured against the size of the parts. */
static double energy_error(const Settings *settings, const Progress *progress)
{
    const Energies *now = &progress->latest;
    double total = progress->initial.total;
    bool is_by_parts = total == 0 || settings->timeline.cosmology.comoving;
    double scale = is_by_parts ? now->kinetic + fabs(now->potential) + scaled_thermal(now) : fabs(total);
    return scale > 0 ? fabs(now->total - total) / scale : 0;
}

void print_step(const Settings *settings, const Progress *progress, const Effort *effort)
{
    const Timeline *timeline = &settings->timeline;
    printf("Step %" PRIu64 "/%" PRIu64 "  time %-8.6g  ", progress->step, timeline->last_step,
           timeline_time(timeline, progress->step));
    if (timeline->cosmology.comoving)
        printf("redshift %-7.4f", 1 / progress->latest.expansion - 1);
    else
        printf("energy %.8g", progress->latest.total);
    printf("  error %.1e  deepest rung %" PRIu32 "  %.3f s", energy_error(settings, progress),
           effort->deepest_rung, progress->step_seconds);
    double left = ceil(progress->pace * (double)(timeline->last_step - progress->step));
    if (left > 0)
        printf("  %.0f:%02.0f:%02.0f left", floor(left / 3600), floor(fmod(left, 3600) / 60), fmod(left, 60));
    printf("\n");
    fflush(stdout);
}

void print_stop(const Settings *settings, uint64_t step, const char *cause)
{
    printf("Stopped by %s after step %" PRIu64, cause, step);
    if (settings->writes_snapshots && step < settings->timeline.last_step)
        printf("; go on with --restart %s", checkpoint_path(settings).text);
    printf("\n");
}

void print_summary(const Settings *settings, const Progress *progress, double seconds)
{
    int64_t steps = (int64_t)(progress->step - settings->timeline.first_step);
    printf("Done: %" PRId64 " step%s in %.2f s, relative energy error %.2e\n", steps, plural(steps, "s"),
           seconds, energy_error(settings, progress));
}

static double ratio(uint64_t amount, uint64_t per)
{
    return per ? (double)amount / (double)per : 0;
}

static void print_effort(const Effort *effort)
{
    static const char *const phase_names[PHASE_COUNT] = {
        [PHASE_DRIFT] = "drift",     [PHASE_SORT] = "sort",       [PHASE_TREE] = "tree",
        [PHASE_MOMENTS] = "moments", [PHASE_REMOTE] = "remote",   [PHASE_WALK] = "walk",
        [PHASE_FAR] = "far",         [PHASE_NEAR] = "near",       [PHASE_KICK] = "kick",
        [PHASE_NEAREST] = "nearest", [PHASE_DENSITY] = "density", [PHASE_PRESSURE] = "pressure",
    };
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        printf(" %s=%.6f", phase_names[phase], effort->phase_seconds[phase]);
    printf(" decomposition=%.6f evaluations=%" PRIu64 " active=%" PRIu64
           " pairs=%.1f cell_cell=%.2f cell_particle=%.2f requests_per_launch=%.2f",
           effort->decomposition_seconds, effort->evaluations, effort->active,
           ratio(effort->interactions.pairs, effort->active),
           ratio(effort->interactions.cell_cell, effort->active),
           ratio(effort->interactions.cell_particle, effort->active),
           ratio(effort->requests, effort->launches));
    printf(" raised=%" PRIu64 " imbalance=%.3f moved=%" PRIu64, effort->raised,
           ratio(effort->occupied, effort->work), effort->moved_pieces);
    const Traffic *traffic = &effort->traffic;
    printf(" summed=%.6f work=%" PRIu64 " allocations=%" PRIu64, effort->summed_seconds, effort->work,
           effort->allocations);
    printf(" sent_particles=%" PRIu64 " sent_outlines=%" PRIu64 " sent_trees=%" PRIu64 " device_data=%" PRIu64
           " streamed=%" PRIu64,
           traffic->particles, traffic->outlines, traffic->trees, traffic->device_data, traffic->streamed);
}

void print_timing(const Settings *settings, const char *kind, uint64_t step, double seconds,
                  const Effort *effort)
{
    if (!settings->prints_timings)
        return;
    printf("timing %s step=%" PRIu64 " seconds=%.6f", kind, step, seconds);
    if (effort)
        print_effort(effort);
    printf("\n");
}
