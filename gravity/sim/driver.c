#include "sim/driver.h"

#include "sim/leapfrog.h"
#include "sim/progress.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    Settings settings;
    const char *param_path;
    TipsyHeader input;
    System system;
    Leapfrog leapfrog;
    EnergyLog log;
    Energies initial, latest;
    double began, step_seconds;
} Run;

static double time_at(const Run *run, uint64_t step)
{
    return run->input.time + (double)(step - run->settings.first_step) * run->settings.big_step;
}

static bool load(Run *run, Failure *failure)
{
    const Settings *settings = &run->settings;
    double began = whim_seconds();
    SnapshotSource source = {.header = run->input,
                             .replaces_softening = settings->replaces_softening,
                             .softening = settings->softening};
    memcpy(source.path, settings->input_path, sizeof source.path);
    if (!system_load(&run->system, &source, failure))
        return false;
    print_timing(settings, "read", settings->first_step, whim_seconds() - began, NULL);
    run->leapfrog = (Leapfrog){
        .system = &run->system,
        .rule = {settings->big_step / run->system.units.time, settings->eta},
        .tolerance = settings->tolerance,
    };
    return true;
}

/* Brings the particles, with their forces, to the end of a step. For the first that takes no motion. */
static bool reach_step(Run *run, uint64_t step, Failure *failure)
{
    bool is_first = step == run->settings.first_step;
    double began = whim_seconds();
    run->system.effort = (Effort){0};
    Failure cause;
    if (!(is_first ? leapfrog_start : leapfrog_big_step)(&run->leapfrog, &cause))
        return FAIL(failure, "%s, step %" PRIu64 ": %s", run->settings.input_path, step, cause.text);
    run->step_seconds = whim_seconds() - began;
    run->latest = energies_of(&run->leapfrog.tally, &run->system.units);
    if (is_first)
        run->initial = run->latest;
    print_timing(&run->settings, is_first ? "first" : "step", step, run->step_seconds, &run->system.effort);
    print_step(&run->settings, step, time_at(run, step), &run->latest, &run->initial, &run->system.effort,
               run->step_seconds);
    return true;
}

static bool write_snapshot(Run *run, uint64_t step, Failure *failure)
{
    const Settings *settings = &run->settings;
    double began = whim_seconds();
    TipsyHeader header = run->input;
    header.time = time_at(run, step);
    header.precision = settings->precision;
    Path path = snapshot_path(settings, step, "");
    Path accelerations = snapshot_path(settings, step, ACCELERATION_SUFFIX);
    if (!outputs_check_step(settings, run->param_path, step, failure) ||
        !system_write(&run->system, &header, path.text,
                      settings->writes_accelerations ? accelerations.text : NULL, settings->binary_arrays,
                      failure))
        return false;
    print_timing(settings, "write", step, whim_seconds() - began, NULL);
    printf("Wrote %s\n", path.text);
    return true;
}

static bool record_step(Run *run, uint64_t step, Failure *failure)
{
    if (has_log_row(&run->settings, step) &&
        !energy_log_row(&run->log, time_at(run, step), &run->latest, run->step_seconds, failure))
        return false;
    return !has_snapshot(&run->settings, step) || write_snapshot(run, step, failure);
}

static bool evolve(Run *run, const CommandLine *command, const Params *params, Failure *failure)
{
    const Settings *settings = &run->settings;
    print_banner(settings, &run->input, &run->system);
    /* The log opens last: a run that cannot start leaves nothing that would block the next try. */
    if (!load(run, failure) || !reach_step(run, settings->first_step, failure) ||
        !energy_log_open(&run->log, settings, command, params, failure))
        return false;
    bool ok = record_step(run, settings->first_step, failure);
    for (uint64_t step = settings->first_step + 1; ok && step <= settings->last_step; step++)
        ok = reach_step(run, step, failure) && record_step(run, step, failure);
    if (!energy_log_close(&run->log, ok, failure))
        return false;
    print_summary(settings, &run->latest, &run->initial, whim_seconds() - run->began);
    return true;
}

bool simulate(const CommandLine *command, const Params *params, Failure *failure)
{
    Run run = {.param_path = command->param_path, .began = whim_seconds()};
    if (!settings_resolve(&run.settings, params, command->param_path, whim_rank_count(), failure) ||
        !tipsy_read_header(run.settings.input_path, &run.input, failure) ||
        !settings_check_input(&run.settings, &run.input, whim_rank_count(), failure) ||
        !outputs_check(&run.settings, command->param_path, failure))
        return false;
    bool ok = system_start(&run.system, command->device, run.settings.tolerance, run.settings.piece_count,
                           failure) &&
              evolve(&run, command, params, failure);
    system_free(&run.system);
    return ok;
}
