#include "sim/driver.h"

#include "sim/agreement.h"
#include "sim/analysis.h"
#include "sim/checkpoint.h"
#include "sim/gas_settings.h"
#include "sim/restart.h"
#include "sim/stop.h"
#include "sim/stowage.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

static bool load(Run *run, Failure *failure)
{
    const Settings *settings = &run->settings;
    double began = whim_seconds();
    run->system.period = settings->period;
    run->system.expansion = settings->timeline.first_epoch.expansion;
    run->input.evolves_gas = settings->gas.count > 0;
    if (!system_load(&run->system, &run->input, failure))
        return false;
    print_input_notes(settings, &run->system);
    run->load_seconds = whim_seconds() - began;
    print_timing(settings, "read", settings->timeline.first_step, run->load_seconds, nullptr);
    run->leapfrog.epoch = settings->timeline.first_epoch;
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
    run->system.effort = (Effort){};
    Failure cause;
    if (!(is_first ? leapfrog_start : leapfrog_big_step)(&run->leapfrog, &cause))
        return FAIL(failure, "%s, step %" PRIu64 ": %s", run->settings.input_path, step, cause.text);
    progress->step = step;
    progress->step_seconds = whim_seconds() - began;
    progress->latest = energies_of(&run->leapfrog.tally, &run->system.units, run->system.expansion,
                                   is_first ? nullptr : &progress->latest);
    if (is_first)
        progress->initial = progress->latest;
    update_pace(run, is_first);
    print_spill_note(progress, &run->system.effort);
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

/* A checkpoint must wait for this too, or a restart could skip a snapshot that was lost. */
static bool await_snapshot(Run *run, Failure *failure)
{
    if (!run->finisher)
        return true;
    double began = whim_seconds();
    bool ok = finisher_wait(run->finisher, failure);
    run->finisher = nullptr;
    print_timing(&run->settings, "flush", run->progress.step, whim_seconds() - began, nullptr);
    return ok;
}

static bool write_snapshot(Run *run, uint64_t step, Failure *failure)
{
    const Settings *settings = &run->settings;
    if (settings->neighbours > 0)
        measure_densities(run, step);
    if (!await_snapshot(run, failure))
        return false;
    double began = whim_seconds();
    SnapshotHeader header = run->input.header;
    header.time = settings->timeline.cosmology.comoving ? run->system.expansion
                                                        : timeline_time(&settings->timeline, step);
    Path path = snapshot_path(settings, step, format_suffix(settings->output.format));
    SnapshotDraft draft;
    if (!outputs_check_step(settings, run->command->param_path, step, failure) ||
        !system_write(&run->system, &draft, path.text, header, &settings->output, failure))
        return false;
    print_timing(settings, "write", step, whim_seconds() - began, nullptr);
    run->finisher = finisher_start(&draft);
    return true;
}

static bool write_log_row(Run *run, Failure *failure)
{
    return energy_log_row(&run->log, timeline_time(&run->settings.timeline, run->progress.step),
                          &run->progress.latest, run->progress.step_seconds, failure);
}

static bool record_step(Run *run, uint64_t step, Failure *failure)
{
    return (!has_log_row(&run->settings, step) || write_log_row(run, failure)) &&
           (!has_snapshot(&run->settings, step) || write_snapshot(run, step, failure));
}

static bool start(Run *run, Failure *failure)
{
    return load(run, failure) && reach_step(run, run->settings.timeline.first_step, failure);
}

static bool resume(Run *run, Failure *failure)
{
    if (!leapfrog_resume(&run->leapfrog, failure))
        return false;
    run->last_reached = whim_seconds();
    run->load_seconds = run->last_reached - run->began;
    print_timing(&run->settings, "restart", run->progress.step, run->load_seconds, nullptr);
    return true;
}

/* The checkpoint comes first: the run did not foresee this snapshot, whose name may be taken. */
static bool stop(Run *run, StopCause cause, Failure *failure)
{
    const Settings *settings = &run->settings;
    uint64_t step = run->progress.step;
    if (!await_snapshot(run, failure) || (settings->writes_snapshots && !checkpoint_write(run, failure)))
        return false;
    if (cause == STOP_FILE && unlink(STOP_FILE_NAME) != 0 && errno != ENOENT)
        return FAIL_ERRNO(failure, STOP_FILE_NAME, "remove");
    if (cause == STOP_FILE && settings->writes_snapshots && !has_snapshot(settings, step) &&
        !(write_snapshot(run, step, failure) && await_snapshot(run, failure)))
        return false;
    print_stop(settings, step, stop_cause_name(cause));
    return true;
}

static bool take_steps(Run *run, Failure *failure)
{
    const Timeline *timeline = &run->settings.timeline;
    for (uint64_t step = timeline->first_step + 1; step <= timeline->last_step; step++) {
        if (!reach_step(run, step, failure) || !record_step(run, step, failure))
            return false;
        StopCause cause = stop_cause(run);
        if (cause != STOP_NONE)
            return stop(run, cause, failure);
        if (!checkpoint_is_due(run))
            continue;
        if (!await_snapshot(run, failure))
            return false;
        /* Ending the run would lose just what the checkpoint was to keep. */
        Failure warning;
        if (!checkpoint_write(run, &warning))
            fprintf(stderr, "whimgrav: warning: %s\n", warning.text);
    }
    return true;
}

static bool evolve(Run *run, Failure *failure)
{
    const Settings *settings = &run->settings;
    bool restarts = run->command->wants_restart;
    print_banner(settings, &run->input.header, &run->system);
    if (format_holds_frame(run->input.header.format))
        print_frame(&run->input);
    print_idle_notes(run->params);
    run->system.gas = settings->gas;
    run->system.energy_per_degree = settings->energy_per_degree;
    run->leapfrog.system = &run->system;
    run->leapfrog.settings = settings;
    if (!(restarts ? resume : start)(run, failure))
        return false;
    if (may_checkpoint(settings))
        stop_catch_signals(&run->system);
    /* The log opens last: a run that cannot start leaves nothing that would block the next try. */
    if (!energy_log_open(&run->log, settings, run->command, run->params, failure))
        return false;
    outputs_remove_drafts(settings);
    bool ok = restarts ? settings->appends_to_log || write_log_row(run, failure)
                       : record_step(run, settings->timeline.first_step, failure);
    if (!energy_log_close(&run->log, ok && take_steps(run, failure) && await_snapshot(run, failure), failure))
        return false;
    print_summary(settings, &run->progress, whim_seconds() - run->began);
    return true;
}

static bool prepare(Run *run, Failure *failure)
{
    Settings *settings = &run->settings;
    const char *param_path = run->command->param_path;
    /* The first resolving finds the input, which may have parameters to add. */
    if (!settings_resolve(settings, run->params, param_path, whim_rank_count(), failure) ||
        !snapshot_open(&run->input, settings->input_path, failure) ||
        !agree_on_input(&run->input, run->params, failure) ||
        !settings_resolve(settings, run->params, param_path, whim_rank_count(), failure))
        return false;
    memcpy(settings->input_path, run->input.path, sizeof settings->input_path);
    return timeline_start(&settings->timeline, run->params, run->input.header.time, failure);
}

static bool start_system(Run *run, Failure *failure)
{
    const Settings *settings = &run->settings;
    double tolerance = fmin(settings->tolerance, settings->late_tolerance);
    if (run->command->wants_restart)
        return system_restart(&run->system, run->command->device, tolerance, settings->piece_count, failure);
    return system_start(&run->system, run->command->device, tolerance, settings->piece_count,
                        snapshot_count(&run->input.header), failure);
}

static bool carry_out(Run *run, Failure *failure)
{
    Settings *settings = &run->settings;
    bool restarts = run->command->wants_restart;
    if (!(restarts ? restart_prepare : prepare)(run, failure))
        return false;
    if (restarts && settings->timeline.first_step == settings->timeline.last_step) {
        printf("Done: the run in %s has reached its last step, %" PRIu64 "; raise nSteps to go on\n",
               settings->restart_path, settings->timeline.last_step);
        return true;
    }
    return settings_resolve_gas(settings, run->params, &run->input, failure) &&
           settings_check_input(settings, &run->input.header, whim_rank_count(), failure) &&
           (!settings->writes_snapshots || snapshot_check(&run->input.header, &settings->output, failure)) &&
           settings_list_outputs(settings, failure) &&
           outputs_check(settings, run->command->param_path, failure) && start_system(run, failure) &&
           evolve(run, failure);
}

bool simulate(const CommandLine *command, Params *params, Failure *failure)
{
    Run run = {.command = command, .params = params, .began = whim_seconds()};
    bool ok = carry_out(&run, failure);
    finisher_wait(run.finisher, &(Failure){});
    system_free(&run.system);
    settings_free(&run.settings);
    return ok;
}
