#include "sim/leapfrog.h"

#include "domain/decomposition.h"
#include "sim/precision.h"
#include "sim/schedule.h"
#include "sim/stowage.h"

static const char *gas_advice(const System *system)
{
    return system->gas.count
               ? "; look too for very hot gas, or for nSmooth gas particles at one point, which "
                 "need dhMinOverSoft"
               : "";
}

static bool check_finite(const System *system, const Tally *tally, Failure *failure)
{
    return !tally->non_finite ||
           FAIL(failure,
                "a position or a force has become infinite or NaN; "
                "look for very close pairs with no softening (dSoft), or very distant or fast particles%s",
                gas_advice(system));
}

/* The units fit the input. Far beyond its size, mass / distance^3 would underflow single precision. */
static bool check_growth(const Tally *bounds, Failure *failure)
{
    const double largest_extent = 1e10;
    return bounds_extent(bounds) <= largest_extent ||
           FAIL(failure,
                "the system has grown to about %g times the input's size, too much for single precision; "
                "look for very fast particles, or continue from a snapshot with iStartStep",
                largest_extent);
}

static BigStep next_big_step(const Leapfrog *leapfrog)
{
    const Timeline *timeline = &leapfrog->settings->timeline;
    double unit = leapfrog->system->units.time;
    BigStep step = {timeline->cosmology, leapfrog->epoch, timeline->big_step / unit};
    step.cosmology.hubble *= unit;
    return step;
}

static SofteningRule softening_at(const Leapfrog *leapfrog, double expansion)
{
    const Settings *settings = leapfrog->settings;
    const System *system = leapfrog->system;
    if (settings->softening_factor_cap > 0)
        return (SofteningRule){(float)system->largest_softening,
                               (float)fmin(1 / expansion, settings->softening_factor_cap), FLT_MAX};
    if (settings->softening_cap > 0)
        return (SofteningRule){(float)system->largest_softening, (float)(1 / expansion),
                               (float)(settings->softening_cap / system->units.length)};
    return (SofteningRule){0, 1, FLT_MAX};
}

/* A softened pair must have no second image within its reach, which is the sum of two lengths. */
static bool check_softening(const System *system, const SofteningRule *rule, Failure *failure)
{
    double largest = fmin(system->largest_softening * rule->factor, rule->cap);
    /* A kernel over very many images would take for ever. */
    double least_smoothing = system->gas.least_smoothing * largest;
    for (int axis = 0; axis < 3 && system_side(system, axis) > 0; axis++)
        if (least_smoothing > system_side(system, axis))
            return FAIL(failure, "dhMinOverSoft makes a smoothing length of %g, more than a side of the box",
                        least_smoothing * system->units.length);
    return system->period == 0 || largest <= system->period / 4 ||
           FAIL(failure, "a softening of %g is more than a quarter of the box; see dSoft and dPeriod",
                largest * system->units.length);
}

static double hubble_at(const BigStep *step, Epoch epoch)
{
    return step->cosmology.comoving ? step->cosmology.hubble * epoch.rate / epoch.expansion : 0;
}

/* Kicks, and drifts from one tick to another. */
static bool drift_to(Leapfrog *leapfrog, const BigStep *step, const Kick *kick, Tick from, Tick to,
                     Tally *bounds, Failure *failure)
{
    System *system = leapfrog->system;
    Epoch end = epoch_at(step, to);
    system->expansion = end.expansion;
    system->hubble = hubble_at(step, end);
    Conditions conditions = {.softening = softening_at(leapfrog, system->expansion)};
    if (system->period == 0 && !system->gas.lacks_gravity)
        conditions.background = 4 * M_PI / 3 * cosmology_mean_density(&step->cosmology);
    if (!check_softening(system, &conditions.softening, failure))
        return false;
    Passage passage = passage_between(step, from, to);
    *bounds = system_drift(system, (EngineDrift){.kick = *kick,
                                                 .duration = passage.drift,
                                                 .kick_duration = passage.kick,
                                                 .conditions = conditions,
                                                 .ends_big_step = active_rung(to) == 0});
    return check_finite(system, bounds, failure) && check_growth(bounds, failure);
}

static bool evaluate(Leapfrog *leapfrog, const BigStep *step, const Kick *kick, Failure *failure)
{
    const Settings *settings = leapfrog->settings;
    double a = leapfrog->system->expansion;
    RungRule rule = {step->length, settings->acceleration_eta * a * sqrt(a),
                     settings->encounter_eta * a * sqrt(a)};
    double tolerance = a >= settings->late_expansion ? settings->late_tolerance : settings->tolerance;
    /* Accuracy is set from the last forces. Where many have since fallen steeply, the new ones set it anew.
     */
    constexpr int MOST_TRIES = 8;
    const Tally *tally = &leapfrog->tally;
    for (int tries = 0; tries == 0 || tally->misjudged > tally->active / ACTIVE_PER_MISJUDGED; tries++) {
        if (tries == MOST_TRIES)
            return FAIL(failure, "the forces do not settle to within dForceTolerance");
        leapfrog->tally = system_evaluate(leapfrog->system, kick, rule, tolerance);
        if (!check_finite(leapfrog->system, tally, failure))
            return false;
    }
    if (leapfrog->tally.deepest_rung > DEEPEST_RUNG)
        return FAIL(failure,
                    "a particle needs a step shorter than dDelta / 2^%d, the deepest rung; "
                    "lower dDelta, or raise dEta or the softening (dSoft)%s",
                    DEEPEST_RUNG, gas_advice(leapfrog->system));
    return true;
}

bool leapfrog_start(Leapfrog *leapfrog, Failure *failure)
{
    const Kick no_kick = {};
    BigStep step = next_big_step(leapfrog);
    Tally bounds;
    if (!drift_to(leapfrog, &step, &no_kick, 0, 0, &bounds, failure))
        return false;
    system_decompose(leapfrog->system, &bounds, false);
    /* The tolerance is relative to each particle's last force, so there must first be a rough one. */
    Tally rough = system_evaluate(leapfrog->system, &no_kick, (RungRule){}, 0);
    return check_finite(leapfrog->system, &rough, failure) && evaluate(leapfrog, &step, &no_kick, failure);
}

bool leapfrog_resume(Leapfrog *leapfrog, Failure *failure)
{
    BigStep step = next_big_step(leapfrog);
    leapfrog->system->hubble = hubble_at(&step, leapfrog->epoch);
    system_resume(leapfrog->system, leapfrog->settings->tolerance);
    if (!leapfrog->settings->needs_new_rungs)
        return true;
    const Kick no_kick = {};
    Tally bounds;
    return drift_to(leapfrog, &step, &no_kick, 0, 0, &bounds, failure) &&
           evaluate(leapfrog, &step, &no_kick, failure);
}

/* Rounding would otherwise leave the last snapshot a hair away from dRedTo. */
static void arrive(Leapfrog *leapfrog, Epoch epoch)
{
    double final = leapfrog->settings->timeline.final_expansion;
    if (fabs(epoch.expansion - final) < 1e-10 * final)
        epoch.expansion = final;
    leapfrog->epoch = epoch;
    leapfrog->system->expansion = epoch.expansion;
}

bool leapfrog_big_step(Leapfrog *leapfrog, Failure *failure)
{
    System *system = leapfrog->system;
    BigStep step = next_big_step(leapfrog);
    for (Tick tick = 0; tick < TICKS_PER_BIG_STEP;) {
        uint32_t deepest_rung = leapfrog->tally.deepest_rung;
        Kick kick = half_kick(&step, tick, OPENING, deepest_rung);
        Tick end = next_tick(tick, deepest_rung);
        Tally bounds;
        if (!drift_to(leapfrog, &step, &kick, tick, end, &bounds, failure))
            return false;
        tick = end;
        if (tick == TICKS_PER_BIG_STEP || (system->period == 0 && !cube_holds(&system->cube, &bounds)))
            system_decompose(system, &bounds, tick == TICKS_PER_BIG_STEP);
        kick = half_kick(&step, tick, CLOSING, deepest_rung);
        if (!evaluate(leapfrog, &step, &kick, failure))
            return false;
        /* The deepest particles are among the active ones, so the schedule would slip without any. */
        if (leapfrog->tally.deepest_rung < kick.active_rung)
            whim_abort("no particle was active on rung %u", kick.active_rung);
    }
    arrive(leapfrog, epoch_at(&step, TICKS_PER_BIG_STEP));
    return true;
}
