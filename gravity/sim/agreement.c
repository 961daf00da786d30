#include "sim/agreement.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *const axes[] = {"dxPeriod", "dyPeriod", "dzPeriod"};

bool params_box(const Params *params, double sides[3], Failure *failure)
{
    bool is_periodic = params_flag(params, "bPeriodic");
    for (int axis = 0; axis < 3; axis++)
        sides[axis] = is_periodic
                          ? params_number(params, params_given(params, axes[axis]) ? axes[axis] : "dPeriod")
                          : 0;
    return !is_periodic || (sides[0] > 0 && sides[1] > 0 && sides[2] > 0) ||
           FAIL(failure,
                "a periodic box needs three sides above 0, but dPeriod, dxPeriod, dyPeriod and dzPeriod make "
                "it %g x %g x %g",
                sides[0], sides[1], sides[2]);
}

static double given_or(const Params *params, const char *name, double fallback)
{
    return params_given(params, name) ? params_number(params, name) : fallback;
}

static bool has_units(const Params *params)
{
    return params_number(params, "dKpcUnit") > 0 && params_number(params, "dMsolUnit") > 0;
}

/* A user may prefer other Omegas, but another of these would misread the particles. */
static bool check_same(const SnapshotSource *input, const Params *params, FrameParameter found,
                       Failure *failure)
{
    double given = params_number(params, found.name);
    bool must_agree =
        strcmp(found.name, "bComove") == 0 || strcmp(found.name, "dHubble0") == 0 ||
        (strstr(found.name, "Period") && found.name[0] == 'd' && params_flag(params, "bPeriodic"));
    if (!must_agree || fabs(given - found.value) <= 1e-3 * found.value)
        return true;
    failure_set(failure, "%s: has %s = %.7g, but the parameters say %.7g; leave that out", input->path,
                found.name, found.value, given);
    if (found.name[0] == 'd')
        failure_append(failure, ", or set dKpcUnit and dMsolUnit to the units of the parameters");
    return false;
}

static bool adopt_frame(SnapshotSource *input, Params *params, Failure *failure)
{
    if (has_units(params))
        header_change_units(&input->header, params_number(params, "dKpcUnit"),
                            params_number(params, "dMsolUnit"));
    else if (params_given(params, "dKpcUnit") || params_given(params, "dMsolUnit"))
        return FAIL(failure,
                    "%s: has units of its own; to change them, set both dKpcUnit and dMsolUnit above 0",
                    input->path);
    for (int axis = 0; axis < 3 && input->header.frame.periodic; axis++)
        if (params_given(params, axes[axis]) &&
            !check_same(input, params, (FrameParameter){axes[axis], input->header.frame.box[axis]}, failure))
            return false;
    FrameParameter found[MOST_FRAME_PARAMETERS];
    int count = frame_parameters(&input->header.frame, found);
    for (int i = 0; i < count; i++) {
        char text[32];
        snprintf(text, sizeof text, "%.17g", found[i].value);
        Failure cause;
        if (params_given(params, found[i].name)) {
            if (!check_same(input, params, found[i], failure))
                return false;
        } else if (!params_set(params, found[i].name, text, ORIGIN_FILE, &cause)) {
            return FAIL(failure, "%s: %s", input->path, cause.text);
        }
    }
    return true;
}

/* Tipsy would lose the units and the particles' numbers. */
static bool adopt_style(const SnapshotHeader *header, Params *params, Failure *failure)
{
    bool has_format =
        params_given(params, "achOutFormat") || params_count(params, "iBinaryOutput") == NCHILADA_FORMAT;
    if (!has_format && !params_set(params, "achOutFormat", format_name(header->format), ORIGIN_FILE, failure))
        return false;
    return params_given(params, "bDoublePos") || params_given(params, "bDoubleVel") ||
           (params_set(params, "bDoublePos", is_double(header->precision, FIELD_POSITION) ? "1" : "0",
                       ORIGIN_FILE, failure) &&
            params_set(params, "bDoubleVel", is_double(header->precision, FIELD_VELOCITY) ? "1" : "0",
                       ORIGIN_FILE, failure));
}

static bool resolve_gas(Frame *frame, const Params *params, Failure *failure)
{
    bool is_given = params_given(params, "dGasConst") || params_given(params, "dConstGamma") ||
                    params_given(params, "dMeanMolWeight");
    if (!is_given)
        return true;
    frame->adiabatic_index = given_or(params, "dConstGamma", 0);
    frame->molecular_weight = given_or(params, "dMeanMolWeight", 0);
    frame->gas_constant = given_or(params, "dGasConst", 0);
    frame->energy_per_degree = given_or(params, "dGasConst", frame_gas_constant(frame)) /
                               (given_or(params, "dConstGamma", DEFAULT_GAMMA) - 1) /
                               given_or(params, "dMeanMolWeight", 1);
    return (frame->energy_per_degree > 0 && isfinite(frame->energy_per_degree)) ||
           FAIL(failure, "dGasConst and dMeanMolWeight must be above 0, and dConstGamma above 1");
}

bool follow_parameters(SnapshotHeader *header, const Params *params, Failure *failure)
{
    Frame *frame = &header->frame;
    *frame = (Frame){
        .kiloparsecs = has_units(params) ? params_number(params, "dKpcUnit") : 0,
        .solar_masses = has_units(params) ? params_number(params, "dMsolUnit") : 0,
        .energy_per_degree = frame->energy_per_degree,
        .box = {frame->box[0], frame->box[1], frame->box[2]},
        .periodic = params_flag(params, "bPeriodic"),
        .comoving = params_flag(params, "bComove"),
    };
    if (frame->periodic && !params_box(params, frame->box, failure))
        return false;
    if (frame->comoving) {
        frame->hubble = params_number(params, "dHubble0");
        frame->matter = params_number(params, "dOmega0");
        frame->lambda = params_number(params, "dLambda");
        frame->radiation = params_number(params, "dOmegaRad");
        frame->quintessence = params_number(params, "dQuintess");
        frame->baryons = params_number(params, "dOmegab");
    }
    return header->counts[FAMILY_GAS] == 0 || resolve_gas(frame, params, failure);
}

bool agree_on_input(SnapshotSource *input, Params *params, Failure *failure)
{
    input->replaces_softening = params_given(params, "dSoft");
    input->softening = (float)params_number(params, "dSoft");
    if (isinf(input->softening))
        return FAIL(failure, "dSoft is too large for single precision");
    if (format_holds_frame(input->header.format) &&
        !(adopt_frame(input, params, failure) && adopt_style(&input->header, params, failure)))
        return false;
    if (!follow_parameters(&input->header, params, failure))
        return false;
    if (!input->lacks_softening || input->replaces_softening || !params_flag(params, "bDoGravity"))
        return true;
    failure_set(failure, "%s: does not give every particle a softening length; set dSoft", input->path);
    if (input->header.frame.kiloparsecs > 0)
        failure_append(failure, ", in units of %.7g kpc", input->header.frame.kiloparsecs);
    return false;
}
