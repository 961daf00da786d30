#include "sim/restart.h"

#include "sim/agreement.h"
#include "sim/checkpoint.h"
#include "sim/gas_settings.h"

#include <string.h>
#include <unistd.h>

/* They say what the particles are, not how to follow them. */
static const char *const fixed_names[] = {
    "achInFile", "iStartStep", "dSoft",     "bPhysicalSoft", "dSoftMax",  "bSoftMaxMul", "bPeriodic",
    "dPeriod",   "dxPeriod",   "dyPeriod",  "dzPeriod",      "bComove",   "dHubble0",    "dOmega0",
    "dLambda",   "dOmegaRad",  "dQuintess", "dKpcUnit",      "dMsolUnit", "bDoGravity",  nullptr,
};
static const char *const fixed_gas_names[] = {"dConstGamma",    "dMeanMolWeight", "dGasConst",
                                              "bGasIsothermal", "iGasModel",      nullptr};

static const char *const rung_names[] = {"dEta", "bEpsAccStep", "bGravStep", nullptr};
static const char *const gas_rung_names[] = {"bSphStep",   "dEtaCourant", "dEtauDot",      "dConstAlpha",
                                             "dConstBeta", "nSmooth",     "dhMinOverSoft", nullptr};

/* ChaNGa's job scripts name NAME.chk0 or NAME.chk1. Here NAME.chk holds both. */
static bool find_directory(Path *directory, const Run *run, Failure *failure)
{
    const char *given = run->command->restart_path;
    char *text = directory->text;
    int length =
        given ? snprintf(text, PATH_MAX, "%s", given)
              : snprintf(text, PATH_MAX, "%s" CHECKPOINT_SUFFIX, params_get(run->params, "achOutName")->text);
    if (length >= PATH_MAX)
        return FAIL(failure, "the name of the checkpoint is too long");
    const char *dot = strrchr(text, '.');
    if (dot && (strcmp(dot, CHECKPOINT_SUFFIX "0") == 0 || strcmp(dot, CHECKPOINT_SUFFIX "1") == 0)) {
        Path both = *directory;
        both.text[length - 1] = '\0';
        if (access(both.text, F_OK) == 0)
            *directory = both;
    }
    return true;
}

/* The first of the names, which end with nullptr, whose value has changed; or nullptr. */
static const char *first_changed(const char *const *names, const Params *params, const Params *stored)
{
    while (*names && !params_differ(params, stored, *names))
        names++;
    return *names;
}

static bool check_fixed(const Params *params, const Params *stored, const SnapshotHeader *input,
                        Failure *failure)
{
    const char *name = first_changed(fixed_names, params, stored);
    if (evolves_gas(params, input) != evolves_gas(stored, input))
        name = "bDoGas";
    if (!name && evolves_gas(params, input))
        name = first_changed(fixed_gas_names, params, stored);
    if (!name)
        return true;
    const char *before = params_get(stored, name)->text;
    return FAIL(failure,
                "%s cannot change in a restart: it was %s, and is now %s; "
                "start from a snapshot with iStartStep instead",
                name, before ? before : "not set", params_get(params, name)->text);
}

/* A log that goes on from the checkpoint shows that the files beside it are this run's. Any other may be that
 * of a later run, which took this one's name but has not replaced its checkpoint yet. */
static bool claim_outputs(Run *run, bool is_forced, Failure *failure)
{
    Settings *settings = &run->settings;
    Path log = log_path(settings);
    settings->appends_to_log = energy_log_holds(&log, &run->log.mark);
    if (settings->appends_to_log) {
        settings->overwrites = true;
        return true;
    }
    run->log.mark = (LogMark){};
    return is_forced || access(log.text, F_OK) != 0 ||
           FAIL(failure,
                "%s: is not the log of the run in %s; choose another achOutName, or give +overwrite on the "
                "command line",
                log.text, settings->restart_path);
}

static bool resolve(Run *run, const Path *directory, const Params *stored, Failure *failure)
{
    Settings *settings = &run->settings;
    Params *params = run->params;
    bool is_forced =
        params_get(params, "bOverwrite")->origin == ORIGIN_COMMAND_LINE && params_flag(params, "bOverwrite");
    params_inherit(params, stored);
    Timeline timeline = settings->timeline;
    double old_step = timeline.big_step;
    if (!check_fixed(params, stored, &run->input.header, failure) ||
        !follow_parameters(&run->input.header, params, failure) ||
        !timeline_resume(&timeline, params, stored, run->progress.step, run->leapfrog.epoch, failure) ||
        !settings_resolve(settings, params, run->command->param_path, whim_rank_count(), failure))
        return false;
    settings->timeline = timeline;
    memcpy(settings->restart_path, directory->text, sizeof settings->restart_path);
    settings->needs_new_rungs =
        timeline.big_step != old_step || first_changed(rung_names, params, stored) ||
        (evolves_gas(params, &run->input.header) && first_changed(gas_rung_names, params, stored));
    return claim_outputs(run, is_forced, failure);
}

bool restart_prepare(Run *run, Failure *failure)
{
    Path directory;
    Params *stored = params_create();
    bool ok = find_directory(&directory, run, failure) &&
              checkpoint_read(run, directory.text, stored, failure) &&
              resolve(run, &directory, stored, failure);
    params_destroy(stored);
    return ok;
}
