#include "sim/driver.h"

#include "sim/analysis.h"
#include "sim/leapfrog.h"
#include "sim/progress.h"

#include <inttypes.h>

typedef struct {
    Settings settings;
    const char *param_path;
    SnapshotSource input;
    System system;
    Leapfrog leapfrog;
    EnergyLog log;
    Progress progress;
    double began, last_reached;
} Run;

static bool load(Run *run, Failure *failure)
{
    const Settings *settings = &run->settings;
    double began = whim_seconds();
    run->input.replaces_softening = settings->replaces_softening;
    run->input.softening = settings->softening;
    run->system.period = settings->period;
    run->system.expansion = settings->timeline.first_epoch.expansion;
    if (!system_load(&run->system, &run->input, failure))
        return false;
    print_mass_note(settings, &run->system);
    print_timing(settings, "read", settings->timeline.first_step, whim_seconds() - began, NULL);
    run->leapfrog =
        (Leapfrog){.system = &run->system, .settings = settings, .epoch = settings->timeline.first_epoch};
    return true;
}

/* Steps slow down as structure grows, so the recent ones count most. */
static void update_pace(Run *run, bool is_first)
{
    const double weight = 0.1;
    double now = whim_seconds();
    double *pace = &run->progress.pace;
    if (!is_first)
        *pace += (*pace > 0 ? weight : 1) * (now - run->last_reached - *pace);
    run->last_reached = now;
}

/* Brings the particles, with their forces, to the end of a step. For the first that takes no motion. */
static bool reach_step(Run *run, uint64_t step, Failure *failure)
{
    Progress *progress = &run->progress;
    bool is_first = step == run->settings.timeline.first_step;
    double began = whim_seconds();
    run->system.effort = (Effort){0};
    Failure cause;
    if (!(is_first ? leapfrog_start : leapfrog_big_step)(&run->leapfrog, &cause))
        return FAIL(failure, "%s, step %" PRIu64 ": %s", run->settings.input_path, step, cause.text);
    progress->step = step;
    progress->step_seconds = whim_seconds() - began;
    progress->latest = energies_of(&run->leapfrog.tally, &run->system.units, run->system.expansion,
                                   is_first ? NULL : &progress->latest);
    if (is_first)
        progress->initial = progress->latest;
    update_pace(run, is_first);
    print_timing(&run->settings, is_first ? "first" : "step", step, progress->step_seconds,
                 &run->system.effort);
    print_step(&run->settings, progress, &run->system.effort);
    return true;
}

static void measure_densities(Run *run, uint64_t step)
{
    double began = whim_seconds();
    if (!system_measure_densities(&run->system, snapshot_count(&run->input.header), run->settings.neighbours))
        printf("Note:      in these units some densities or smoothing lengths are beyond single precision; "
               "they are written as 0 or %g\n",
               FLT_MAX);
    print_timing(&run->settings, "densities", step, whim_seconds() - began, nullptr);
}

static bool write_snapshot(Run *run, uint64_t step, Failure *failure)
{
    const Settings *settings = &run->settings;
    if (settings->neighbours > 0)
        measure_densities(run, step);
    double began = whim_seconds();
    SnapshotHeader header = run->input.header;
    header.time = settings->timeline.cosmology.comoving ? run->system.expansion
                                                        : timeline_time(&settings->timeline, step);
    Path path = snapshot_path(settings, step, format_suffix(settings->output.format));
    if (!outputs_check_step(settings, run->param_path, step, failure) ||
        !system_write(&run->system, path.text, &header, &settings->output, failure))
        return false;
    print_timing(settings, "write", step, whim_seconds() - began, NULL);
    printf("Wrote %s\n", path.text);
    return true;
}

static bool record_step(Run *run, uint64_t step, Failure *failure)
{
    if (has_log_row(&run->settings, step) &&
        !energy_log_row(&run->log, timeline_time(&run->settings.timeline, step), &run->progress.latest,
                        run->progress.step_seconds, failure))
        return false;
    return !has_snapshot(&run->settings, step) || write_snapshot(run, step, failure);
}

static bool evolve(Run *run, const CommandLine *command, const Params *params, Failure *failure)
{
    const Settings *settings = &run->settings;
    print_banner(settings, &run->input.header, &run->system);
    /* The log opens last: a run that cannot start leaves nothing that would block the next try. */
    if (!load(run, failure) || !reach_step(run, settings->timeline.first_step, failure) ||
        !energy_log_open(&run->log, settings, command, params, failure))
        return false;
    bool ok = record_step(run, settings->timeline.first_step, failure);
    for (uint64_t step = settings->timeline.first_step + 1; ok && step <= settings->timeline.last_step;
         step++)
        ok = reach_step(run, step, failure) && record_step(run, step, failure);
    if (!energy_log_close(&run->log, ok, failure))
        return false;
    print_summary(settings, &run->progress, whim_seconds() - run->began);
    return true;
}

static bool prepare(Run *run, const Params *params, Failure *failure)
{
    Settings *settings = &run->settings;
    return settings_resolve(settings, params, run->param_path, whim_rank_count(), failure) &&
           snapshot_open(&run->input, settings->input_path, failure) &&
           settings_check_input(settings, &run->input.header, whim_rank_count(), failure) &&
           timeline_start(&settings->timeline, params, run->input.header.time, failure) &&
           settings_list_outputs(settings, failure) && outputs_check(settings, run->param_path, failure);
}

bool simulate(const CommandLine *command, const Params *params, Failure *failure)
{
    Run run = {.param_path = command->param_path, .began = whim_seconds()};
    const Settings *settings = &run.settings;
    bool ok = prepare(&run, params, failure) &&
              system_start(&run.system, command->device, fmin(settings->tolerance, settings->late_tolerance),
                           settings->piece_count, failure) &&
              evolve(&run, command, params, failure);
    system_free(&run.system);
    settings_free(&run.settings);
    return ok;
}
