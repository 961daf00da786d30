/* Every later version must read what is packed here, by system_pack, and by the pieces. Pack field by field.
 * To add one, raise the version and ask whim_stored_before; tests/data/ holds a checkpoint of each version.
 */
#include "sim/checkpoint.h"

#include "sim/stowage.h"

WHIM_DRIVER_VERSION(1);

typedef struct {
    Run *run;
    Params *params;
} Saved;

static void energies_pack(WhimPacker *packer, Energies *energies)
{
    whim_pack(packer, energies->expansion);
    whim_pack(packer, energies->total);
    whim_pack(packer, energies->kinetic);
    whim_pack(packer, energies->potential);
    whim_pack(packer, energies->virial);
    whim_pack(packer, energies->expansion_work);
    whim_pack(packer, energies->angular_momentum);
    if (!whim_stored_before(packer, 1))
        whim_pack(packer, energies->thermal);
}

static void timeline_pack(WhimPacker *packer, Timeline *timeline)
{
    whim_pack(packer, timeline->input_step);
    whim_pack(packer, timeline->last_step);
    whim_pack(packer, timeline->origin_step);
    whim_pack(packer, timeline->origin_time);
    whim_pack(packer, timeline->big_step);
    whim_pack(packer, timeline->final_expansion);
}

static void saved_pack(WhimPacker *packer, void *object)
{
    const Saved *saved = object;
    Run *run = saved->run;
    params_pack(packer, saved->params);
    snapshot_header_pack(packer, &run->input.header);
    timeline_pack(packer, &run->settings.timeline);
    system_pack(packer, &run->system);
    whim_pack(packer, run->leapfrog.epoch.expansion);
    whim_pack(packer, run->leapfrog.epoch.rate);
    whim_pack(packer, run->leapfrog.tally.deepest_rung);
    whim_pack(packer, run->progress.step);
    energies_pack(packer, &run->progress.initial);
    energies_pack(packer, &run->progress.latest);
    whim_pack(packer, run->log.mark.size);
    whim_pack(packer, run->log.mark.tail);
}

/* Ten steps can take less time than one checkpoint, so the default interval gives way. */
bool checkpoint_is_due(const Run *run)
{
    constexpr double least_work_per_checkpoint = 50;
    const Settings *settings = &run->settings;
    uint64_t step = run->progress.step;
    if (!settings->checkpoint_interval || step % settings->checkpoint_interval != 0)
        return false;
    return !settings->rations_checkpoints || step == settings->timeline.last_step ||
           whim_seconds() - run->last_checkpoint >= least_work_per_checkpoint * run->checkpoint_seconds;
}

bool checkpoint_write(Run *run, Failure *failure)
{
    double began = whim_seconds();
    if (!energy_log_mark(&run->log, failure))
        return false;
    Path directory = checkpoint_path(&run->settings);
    system_stow(&run->system);
    WhimCheckpointStatus status = whim_checkpoint(directory.text, saved_pack, &(Saved){run, run->params});
    system_unstow(&run->system);
    run->last_checkpoint = whim_seconds();
    run->checkpoint_seconds = run->last_checkpoint - began;
    if (!status.ok)
        return FAIL(failure, "no checkpoint of step %ju: %s", (uintmax_t)run->progress.step, status.message);
    print_timing(&run->settings, "checkpoint", run->progress.step, run->checkpoint_seconds, nullptr);
    printf("Saved a checkpoint in %s\n", directory.text);
    fflush(stdout);
    return true;
}

bool checkpoint_read(Run *run, const char *directory, Params *stored, Failure *failure)
{
    WhimCheckpointStatus status = whim_restore(directory, saved_pack, &(Saved){run, stored});
    if (!status.ok)
        return FAIL(failure, "cannot restart: %s", status.message);
    return status.restarted ||
           FAIL(failure, "cannot restart: %s; to go on from a snapshot, give -I SNAPSHOT -nstart STEP",
                status.message);
}
