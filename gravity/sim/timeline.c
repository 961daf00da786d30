#include "sim/timeline.h"

#include <inttypes.h>
#include <math.h>

double timeline_time(const Timeline *timeline, uint64_t step)
{
    return timeline->origin_time + (double)(step - timeline->origin_step) * timeline->big_step;
}

double timeline_step_reaching(const Timeline *timeline, double time)
{
    const double slack = 1e-6;
    return (double)timeline->origin_step + ceil((time - timeline->origin_time) / timeline->big_step - slack);
}

static bool resolve_cosmology(Cosmology *cosmology, const Params *params, Failure *failure)
{
    *cosmology = (Cosmology){};
    if (!params_flag(params, "bComove"))
        return true;
    *cosmology = (Cosmology){
        .comoving = true,
        .hubble = params_number(params, "dHubble0"),
        .matter = params_number(params, "dOmega0"),
        .radiation = params_number(params, "dOmegaRad"),
        .quintessence = params_number(params, "dQuintess"),
        .lambda = params_number(params, "dLambda"),
    };
    return cosmology->hubble > 0 ||
           FAIL(failure, "bComove needs dHubble0, which is 2.894405 where the critical density is 1");
}

static bool place_input(Timeline *timeline, double header_time, Failure *failure)
{
    timeline->first_epoch = cosmology_epoch(&timeline->cosmology, header_time);
    timeline->origin_time = header_time;
    if (!timeline->cosmology.comoving)
        return true;
    if (!(header_time > 0))
        return FAIL(failure, "the input's time is %g, but with bComove it must be the expansion factor",
                    header_time);
    timeline->origin_time = cosmology_age(&timeline->cosmology, header_time);
    return !isnan(timeline->origin_time) ||
           FAIL(
               failure,
               "with this dOmega0, dLambda, dOmegaRad and dQuintess, no big bang leads to the input's a = %g",
               header_time);
}

/* dRedTo sets one of dDelta and nSteps from the other: from the step's length if `keeps_length`. */
static bool aim_at_redshift(Timeline *timeline, const Params *params, bool keeps_length, Failure *failure)
{
    double redshift = params_number(params, "dRedTo");
    timeline->final_expansion = 1 / (1 + redshift);
    double end = cosmology_age(&timeline->cosmology, timeline->final_expansion);
    if (isnan(end))
        return FAIL(failure, "this universe never reaches dRedTo = %g", redshift);
    if (timeline->final_expansion <= timeline->first_epoch.expansion)
        return FAIL(failure, "dRedTo = %g is not below the redshift at the start, %g", redshift,
                    1 / timeline->first_epoch.expansion - 1);
    if (!keeps_length) {
        timeline->big_step =
            (end - timeline->origin_time) / ((double)timeline->last_step - (double)timeline->origin_step);
        return true;
    }
    double step = fmax(timeline_step_reaching(timeline, end), (double)timeline->first_step + 1);
    if (step > LARGEST_COUNT)
        return FAIL(failure, "dDelta = %g is too short to reach dRedTo", timeline->big_step);
    timeline->last_step = (uint64_t)step;
    return true;
}

static bool check_steps(const Timeline *timeline, Failure *failure)
{
    if (timeline->first_step >= timeline->last_step)
        return FAIL(failure,
                    "nSteps = %" PRIu64 " is not above iStartStep = %" PRIu64
                    "; nSteps is the number of the last step, not a count",
                    timeline->last_step, timeline->first_step);
    if (timeline->big_step == 0)
        return FAIL(failure,
                    "dDelta, the length of a big step, must be above 0%s; nSteps = 0 only computes forces",
                    timeline->cosmology.comoving ? ", or follow from dRedTo" : "");
    double duration = (double)(timeline->last_step - timeline->first_step) * timeline->big_step;
    return !isnan(cosmology_advance(&timeline->cosmology, timeline->first_epoch, duration).end.expansion) ||
           FAIL(failure,
                "this universe collapses, or grows without bound, before step %" PRIu64
                "; lower nSteps or dDelta",
                timeline->last_step);
}

bool timeline_start(Timeline *timeline, const Params *params, double header_time, Failure *failure)
{
    *timeline = (Timeline){.last_step = params_count(params, "nSteps")};
    if (!resolve_cosmology(&timeline->cosmology, params, failure) ||
        !place_input(timeline, header_time, failure))
        return false;
    if (timeline->last_step == 0)
        return true;
    timeline->input_step = timeline->first_step = timeline->origin_step = params_count(params, "iStartStep");
    timeline->big_step = params_number(params, "dDelta");
    /* If the two come from the same place, they leave nothing for dRedTo to decide. */
    ParamOrigin length = timeline->big_step > 0 ? params_get(params, "dDelta")->origin : ORIGIN_NONE;
    ParamOrigin count = params_get(params, "nSteps")->origin;
    if (timeline->cosmology.comoving && params_given(params, "dRedTo") && length != count &&
        !aim_at_redshift(timeline, params, length > count, failure))
        return false;
    return check_steps(timeline, failure);
}

/* A new nSteps alone keeps the length of a step, so that a run can be extended. */
bool timeline_resume(Timeline *timeline, const Params *params, const Params *before, uint64_t step,
                     Epoch epoch, Failure *failure)
{
    if (!resolve_cosmology(&timeline->cosmology, params, failure))
        return false;
    timeline->first_step = step;
    timeline->first_epoch = epoch;
    bool new_count = params_differ(params, before, "nSteps");
    bool new_length = params_differ(params, before, "dDelta");
    bool new_aim = timeline->cosmology.comoving && params_differ(params, before, "dRedTo");
    if (new_length || (new_aim && new_count)) {
        timeline->origin_time = timeline_time(timeline, step);
        timeline->origin_step = step;
    }
    if (new_length)
        timeline->big_step = params_number(params, "dDelta");
    if (new_count)
        timeline->last_step = params_count(params, "nSteps");
    if (timeline->last_step < step)
        return FAIL(failure, "nSteps = %" PRIu64 " is below the checkpoint's step, %" PRIu64,
                    timeline->last_step, step);
    bool aims = new_count
                    ? new_aim && !new_length
                    : new_aim || (new_length && timeline->final_expansion > 0 && timeline->last_step > step);
    if (aims && !aim_at_redshift(timeline, params, !new_count, failure))
        return false;
    return timeline->last_step == step || check_steps(timeline, failure);
}
