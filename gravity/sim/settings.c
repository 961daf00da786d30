#include "sim/settings.h"

#include "domain/piece.h"
#include "sim/agreement.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_TOLERANCE 1e-3

enum { PIECES_PER_PROCESS = 8, LONGEST_SUFFIX = 64 };

/* A relative name is looked for in the working directory, as ChaNGa does, then beside the file that gave it.
 */
static bool resolve_input(Settings *settings, const Params *params, const char *param_path, Failure *failure)
{
    const ParamValue *name = params_get(params, "achInFile");
    if (!name->text)
        return FAIL(failure, "no input: set achInFile or give -I FILE; see whimgrav --help");
    const char *slash = name->origin == ORIGIN_FILE && param_path ? strrchr(param_path, '/') : nullptr;
    if (slash && *name->text != '/' && access(name->text, F_OK) != 0) {
        int length = snprintf(settings->input_path, PATH_MAX, "%.*s/%s", (int)(slash - param_path),
                              param_path, name->text);
        if (length < PATH_MAX && access(settings->input_path, F_OK) == 0)
            return true;
    }
    return snprintf(settings->input_path, PATH_MAX, "%s", name->text) < PATH_MAX ||
           FAIL(failure, "achInFile is too long");
}

static bool resolve_box(Settings *settings, const Params *params, Failure *failure)
{
    double *sides = settings->gas.period;
    if (!params_box(params, sides, failure))
        return false;
    if (settings->gas.lacks_gravity)
        return true;
    if (!box_is_cube(sides))
        return FAIL(
            failure,
            "with gravity a periodic box must be a cube, but dPeriod, dxPeriod, dyPeriod and dzPeriod "
            "make it %g x %g x %g",
            sides[0], sides[1], sides[2]);
    settings->period = sides[0];
    return settings->period == 0 || params_flag(params, "bEwald") ||
           FAIL(failure,
                "bEwald = 0 is not supported: periodic forces always include every image of the box");
}

static bool resolve_rungs(Settings *settings, const Params *params, Failure *failure)
{
    bool by_acceleration = params_flag(params, "bEpsAccStep");
    bool by_encounters = params_flag(params, "bGravStep") && !settings->gas.lacks_gravity;
    if (params_count(params, "nSteps") == 0 || !(by_acceleration || by_encounters))
        return true;
    double eta = params_number(params, "dEta");
    settings->acceleration_eta = by_acceleration ? eta : 0;
    settings->encounter_eta = by_encounters ? eta : 0;
    return eta > 0 || FAIL(failure, "dEta must be above 0; for steps of one length, set bEpsAccStep = 0");
}

static bool resolve_softening(Settings *settings, const Params *params, Failure *failure)
{
    if (!params_flag(params, "bPhysicalSoft") || !params_flag(params, "bComove"))
        return true;
    double cap = params_number(params, "dSoftMax");
    *(params_flag(params, "bSoftMaxMul") ? &settings->softening_factor_cap : &settings->softening_cap) = cap;
    return cap > 0 ||
           FAIL(failure, "bPhysicalSoft needs dSoftMax, which limits the comoving softening early on");
}

static double tolerance_for_angle(double theta)
{
    return fmax(TIGHTEST_TOLERANCE, fmin(DEFAULT_TOLERANCE * pow(theta / 0.7, 5), LOOSEST_TOLERANCE));
}

static bool resolve_tolerance(Settings *settings, const Params *params, Failure *failure)
{
    bool is_given = params_given(params, "dForceTolerance");
    settings->tolerance = is_given ? params_number(params, "dForceTolerance") : DEFAULT_TOLERANCE;
    if (settings->tolerance < TIGHTEST_TOLERANCE || settings->tolerance > LOOSEST_TOLERANCE)
        return FAIL(failure, "dForceTolerance = %g is outside what the solver can honour, %g to %g",
                    settings->tolerance, TIGHTEST_TOLERANCE, LOOSEST_TOLERANCE);
    /* In a periodic box, the default is better than ChaNGa at any usual angle. */
    bool follows_angle = !is_given && settings->period == 0;
    if (follows_angle)
        settings->tolerance = tolerance_for_angle(params_number(params, "dTheta"));
    bool switches = follows_angle && params_flag(params, "bComove") && params_given(params, "dTheta2");
    settings->late_tolerance =
        switches ? tolerance_for_angle(params_number(params, "dTheta2")) : settings->tolerance;
    settings->late_expansion = params_number(params, "daSwitchTheta");
    return true;
}

static bool resolve_pieces(Settings *settings, const Params *params, int rank_count, Failure *failure)
{
    settings->piece_count = LESSER(PIECES_PER_PROCESS * (int64_t)rank_count, MOST_PIECES);
    if (params_given(params, "nTreePieces"))
        settings->piece_count = (int64_t)params_count(params, "nTreePieces");
    if (settings->piece_count < 1 || settings->piece_count > MOST_PIECES)
        return FAIL(failure, "nTreePieces = %" PRId64 " must be from 1 to %d", settings->piece_count,
                    MOST_PIECES);
    return true;
}

static bool resolve_outputs(Settings *settings, const Params *params, Failure *failure)
{
    settings->output_prefix = params_get(params, "achOutName")->text;
    settings->snapshot_interval = params_count(params, "iOutInterval");
    settings->log_interval = params_count(params, "iLogInterval");
    settings->writes_snapshots = !params_flag(params, "bBenchmark");
    if (params_flag(params, "bDoAccOutput") || params_count(params, "nSteps") == 0)
        settings->output.arrays |= FIELD_BIT(FIELD_ACCELERATION);
    settings->output.binary_arrays = params_count(params, "iBinaryOutput") != 0;
    settings->overwrites = params_flag(params, "bOverwrite");
    settings->appends_to_log = params_count(params, "iStartStep") > 0;
    settings->checkpoint_interval = settings->writes_snapshots ? params_count(params, "iCheckInterval") : 0;
    settings->rations_checkpoints = !params_given(params, "iCheckInterval");
    settings->wall_seconds = 60 * params_number(params, "iWallRunTime");
    settings->prints_timings = params_flag(params, "bBenchmark") || params_count(params, "iVerbosity") > 0;
    settings->output.precision =
        params_flag(params, "bDoublePos") ? PRECISION_DOUBLE_POSITIONS : PRECISION_SINGLE;
    if (params_flag(params, "bDoubleVel")) {
        if (settings->output.precision == PRECISION_SINGLE)
            return FAIL(
                failure,
                "bDoubleVel needs bDoublePos: readers would take the file for one of double positions");
        settings->output.precision = PRECISION_DOUBLE;
    }
    return strlen(settings->output_prefix) < PATH_MAX - LONGEST_SUFFIX ||
           FAIL(failure, "achOutName is too long");
}

static bool resolve_format(OutputStyle *output, const Params *params, Failure *failure)
{
    output->arrays |= (params_flag(params, "bDoIOrderOutput") ? FIELD_BIT(FIELD_LABEL) : 0) |
                      (params_flag(params, "bDoSoftOutput") ? FIELD_BIT(FIELD_SOFTENING) : 0);
    output->format =
        params_count(params, "iBinaryOutput") == NCHILADA_FORMAT ? FORMAT_NCHILADA : FORMAT_TIPSY;
    return !params_given(params, "achOutFormat") ||
           format_named(params_get(params, "achOutFormat")->text, "achOutFormat", &output->format, failure);
}

bool params_neighbours(const Params *params, uint32_t *neighbours, Failure *failure)
{
    uint64_t count = params_count(params, "nSmooth");
    *neighbours = (uint32_t)count;
    return (count >= 2 && count <= MOST_NEIGHBOURS) ||
           FAIL(failure, "nSmooth = %" PRIu64 " must be from 2 to %d", count, MOST_NEIGHBOURS);
}

static bool resolve_densities(Settings *settings, const Params *params, Failure *failure)
{
    bool has_densities = params_flag(params, "bDoDensity");
    bool has_lengths =
        params_flag(params, "bDohOutput") || (has_densities && params_count(params, "nSteps") == 0);
    if (!has_densities && !has_lengths)
        return true;
    settings->output.arrays |=
        (has_densities ? FIELD_BIT(FIELD_DENSITY) : 0) | (has_lengths ? FIELD_BIT(FIELD_SMOOTHING) : 0);
    return params_neighbours(params, &settings->neighbours, failure);
}

bool settings_resolve(Settings *settings, const Params *params, const char *param_path, int rank_count,
                      Failure *failure)
{
    *settings = (Settings){.gas.lacks_gravity = !params_flag(params, "bDoGravity")};
    return params_check_pinned(params, PARAM_PINNED, failure) &&
           resolve_input(settings, params, param_path, failure) && resolve_box(settings, params, failure) &&
           resolve_rungs(settings, params, failure) && resolve_softening(settings, params, failure) &&
           resolve_tolerance(settings, params, failure) &&
           resolve_pieces(settings, params, rank_count, failure) &&
           resolve_outputs(settings, params, failure) && resolve_format(&settings->output, params, failure) &&
           resolve_densities(settings, params, failure);
}

bool settings_list_outputs(Settings *settings, Failure *failure)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s.red", settings->output_prefix);
    return !settings->writes_snapshots || settings->timeline.last_step == 0 ||
           output_times_read(&settings->listed_snapshots, path, &settings->timeline, failure);
}

void settings_free(Settings *settings)
{
    free(settings->listed_snapshots.steps);
}

bool settings_check_input(const Settings *settings, const SnapshotHeader *input, int rank_count,
                          Failure *failure)
{
    uint64_t ranks_in_use = (uint64_t)LESSER(rank_count, settings->piece_count);
    if (snapshot_count(input) > ranks_in_use * MOST_PARTICLES_PER_PROCESS)
        return FAIL(failure,
                    "%s: holds %" PRIu64 " particles, but a process takes at most %" PRIu64 "; use more",
                    settings->input_path, snapshot_count(input), MOST_PARTICLES_PER_PROCESS);
    return true;
}

static bool is_reached(const Timeline *timeline, uint64_t step)
{
    return step > timeline->first_step && step <= timeline->last_step;
}

static bool is_due(const Timeline *timeline, uint64_t interval, uint64_t step)
{
    return step == timeline->last_step || (is_reached(timeline, step) && interval && step % interval == 0);
}

bool may_checkpoint(const Settings *settings)
{
    return settings->writes_snapshots && settings->timeline.last_step > 0;
}

bool has_snapshot(const Settings *settings, uint64_t step)
{
    const Timeline *timeline = &settings->timeline;
    return settings->writes_snapshots &&
           (is_due(timeline, settings->snapshot_interval, step) ||
            (is_reached(timeline, step) && is_listed(&settings->listed_snapshots, step)));
}

bool has_log_row(const Settings *settings, uint64_t step)
{
    return step == settings->timeline.first_step || is_due(&settings->timeline, settings->log_interval, step);
}
