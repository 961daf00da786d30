#include "sim/settings.h"

#include "domain/piece.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { PIECES_PER_PROCESS = 8, CHANGA_CHECK_INTERVAL = 10, NCHILADA_FORMAT = 6, LONGEST_SUFFIX = 64 };

static uint64_t count_of(const Params *params, const char *name)
{
    return (uint64_t)params_number(params, name);
}

/* A relative name is looked for in the working directory, as ChaNGa does, then beside the file that gave it.
 */
static bool resolve_input(Settings *settings, const Params *params, const char *param_path, Failure *failure)
{
    const ParamValue *name = params_get(params, "achInFile");
    if (!name->text)
        return FAIL(failure, "no input: set achInFile or give -I FILE; see whimgrav --help");
    const char *slash = name->origin == ORIGIN_FILE && param_path ? strrchr(param_path, '/') : NULL;
    if (slash && *name->text != '/' && access(name->text, F_OK) != 0) {
        int length = snprintf(settings->input_path, PATH_MAX, "%.*s/%s", (int)(slash - param_path),
                              param_path, name->text);
        if (length < PATH_MAX && access(settings->input_path, F_OK) == 0)
            return true;
    }
    return snprintf(settings->input_path, PATH_MAX, "%s", name->text) < PATH_MAX ||
           FAIL(failure, "achInFile is too long");
}

static bool resolve_steps(Settings *settings, const Params *params, Failure *failure)
{
    settings->last_step = count_of(params, "nSteps");
    if (settings->last_step == 0)
        return true;
    settings->first_step = count_of(params, "iStartStep");
    settings->big_step = params_number(params, "dDelta");
    if (settings->first_step >= settings->last_step)
        return FAIL(failure,
                    "nSteps = %" PRIu64 " is not above iStartStep = %" PRIu64
                    "; nSteps is the number of the last step, not a count",
                    settings->last_step, settings->first_step);
    if (settings->big_step == 0)
        return FAIL(failure,
                    "dDelta, the length of a big step, must be above 0; nSteps = 0 only computes forces");
    if (!params_flag(params, "bEpsAccStep"))
        return true;
    settings->eta = params_number(params, "dEta");
    return settings->eta > 0 ||
           FAIL(failure, "dEta must be above 0; for steps of one length, set bEpsAccStep = 0");
}

static bool resolve_forces(Settings *settings, const Params *params, Failure *failure)
{
    settings->replaces_softening = params_given(params, "dSoft");
    settings->softening = (float)params_number(params, "dSoft");
    if (isinf(settings->softening))
        return FAIL(failure, "dSoft is too large for single precision");
    if (params_given(params, "dForceTolerance")) {
        settings->tolerance = params_number(params, "dForceTolerance");
        if (settings->tolerance < TIGHTEST_TOLERANCE || settings->tolerance > LOOSEST_TOLERANCE)
            return FAIL(failure, "dForceTolerance = %g is outside what the solver can honour, %g to %g",
                        settings->tolerance, TIGHTEST_TOLERANCE, LOOSEST_TOLERANCE);
        return true;
    }
    double theta = params_number(params, "dTheta");
    settings->tolerance = fmax(TIGHTEST_TOLERANCE, fmin(1e-3 * pow(theta / 0.7, 5), LOOSEST_TOLERANCE));
    return true;
}

static bool resolve_pieces(Settings *settings, const Params *params, int rank_count, Failure *failure)
{
    settings->piece_count = LESSER(PIECES_PER_PROCESS * (int64_t)rank_count, MOST_PIECES);
    if (params_given(params, "nTreePieces"))
        settings->piece_count = (int64_t)count_of(params, "nTreePieces");
    if (settings->piece_count < 1 || settings->piece_count > MOST_PIECES)
        return FAIL(failure, "nTreePieces = %" PRId64 " must be from 1 to %d", settings->piece_count,
                    MOST_PIECES);
    return true;
}

static bool resolve_outputs(Settings *settings, const Params *params, Failure *failure)
{
    settings->output_prefix = params_get(params, "achOutName")->text;
    settings->snapshot_interval = count_of(params, "iOutInterval");
    settings->log_interval = count_of(params, "iLogInterval");
    settings->writes_snapshots = !params_flag(params, "bBenchmark");
    settings->writes_accelerations = params_flag(params, "bDoAccOutput") || settings->last_step == 0;
    settings->binary_arrays = count_of(params, "iBinaryOutput") != 0;
    settings->overwrites = params_flag(params, "bOverwrite");
    settings->appends_to_log = count_of(params, "iStartStep") > 0;
    settings->prints_timings = params_flag(params, "bBenchmark") || count_of(params, "iVerbosity") > 0;
    settings->omits_densities = settings->writes_snapshots && !params_given(params, "bDoDensity");
    settings->precision = params_flag(params, "bDoublePos") ? TIPSY_DOUBLE_POSITIONS : TIPSY_SINGLE;
    if (params_flag(params, "bDoubleVel")) {
        if (settings->precision == TIPSY_SINGLE)
            return FAIL(
                failure,
                "bDoubleVel needs bDoublePos: readers would take the file for one of double positions");
        settings->precision = TIPSY_DOUBLE;
    }
    if (count_of(params, "iBinaryOutput") == NCHILADA_FORMAT)
        return FAIL(failure, "not implemented yet: iBinaryOutput = %d (NChilada files)", NCHILADA_FORMAT);
    return strlen(settings->output_prefix) < PATH_MAX - LONGEST_SUFFIX ||
           FAIL(failure, "achOutName is too long");
}

static bool resolve_checkpoints(Settings *settings, const Params *params, Failure *failure)
{
    bool given = params_given(params, "iCheckInterval");
    uint64_t interval = given ? count_of(params, "iCheckInterval") : CHANGA_CHECK_INTERVAL;
    settings->omits_checkpoints = settings->writes_snapshots && interval &&
                                  settings->last_step / interval > settings->first_step / interval;
    if (given && settings->omits_checkpoints)
        return FAIL(failure, "not implemented yet: iCheckInterval = %" PRIu64 " (checkpoints); set it to 0",
                    interval);
    return true;
}

bool settings_resolve(Settings *settings, const Params *params, const char *param_path, int rank_count,
                      Failure *failure)
{
    *settings =
        (Settings){.ignores_gas_physics = params_given(params, "bDoGas") && !params_flag(params, "bDoGas")};
    return params_check_pinned(params, failure) && resolve_input(settings, params, param_path, failure) &&
           resolve_steps(settings, params, failure) && resolve_forces(settings, params, failure) &&
           resolve_pieces(settings, params, rank_count, failure) &&
           resolve_outputs(settings, params, failure) && resolve_checkpoints(settings, params, failure);
}

bool settings_check_input(const Settings *settings, const TipsyHeader *input, int rank_count,
                          Failure *failure)
{
    if (input->counts[FAMILY_GAS] && !settings->ignores_gas_physics)
        return FAIL(failure,
                    "%s: holds %" PRIu64 " gas particles, and gas physics (bDoGas) is not implemented yet; "
                    "set bDoGas = 0 to treat them as collisionless",
                    settings->input_path, input->counts[FAMILY_GAS]);
    uint64_t ranks_in_use = (uint64_t)LESSER(rank_count, settings->piece_count);
    if (tipsy_count(input) > ranks_in_use * MOST_PARTICLES_PER_PROCESS)
        return FAIL(failure,
                    "%s: holds %" PRIu64 " particles, but a process takes at most %" PRIu64 "; use more",
                    settings->input_path, tipsy_count(input), MOST_PARTICLES_PER_PROCESS);
    return true;
}

static bool is_due(const Settings *settings, uint64_t interval, uint64_t step)
{
    return step == settings->last_step ||
           (step > settings->first_step && step < settings->last_step && interval && step % interval == 0);
}

bool has_snapshot(const Settings *settings, uint64_t step)
{
    return settings->writes_snapshots && is_due(settings, settings->snapshot_interval, step);
}

bool has_log_row(const Settings *settings, uint64_t step)
{
    return step == settings->first_step || is_due(settings, settings->log_interval, step);
}
