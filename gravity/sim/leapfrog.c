#include "sim/leapfrog.h"

#include "domain/decomposition.h"
#include "sim/schedule.h"

static bool check_finite(const Tally *tally, Failure *failure)
{
    return !tally->non_finite ||
           FAIL(failure,
                "a position or a force has become infinite or NaN; "
                "look for very close pairs with no softening (dSoft), or very distant or fast particles");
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

static bool evaluate(Leapfrog *leapfrog, const Kick *kick, Failure *failure)
{
    /* Accuracy is set from the last forces. Where many have since fallen steeply, the new ones set it anew.
     */
    enum { ACTIVE_PER_MISJUDGED = 200, MOST_TRIES = 8 };
    const Tally *tally = &leapfrog->tally;
    for (int tries = 0; tries == 0 || tally->misjudged > tally->active / ACTIVE_PER_MISJUDGED; tries++) {
        if (tries == MOST_TRIES)
            return FAIL(failure, "the forces do not settle to within dForceTolerance");
        leapfrog->tally = system_evaluate(leapfrog->system, kick, leapfrog->rule, leapfrog->tolerance);
        if (!check_finite(tally, failure))
            return false;
    }
    if (leapfrog->tally.deepest_rung > DEEPEST_RUNG)
        return FAIL(failure,
                    "a particle needs a step shorter than dDelta / 2^%d, the deepest rung; "
                    "lower dDelta, or raise dEta or the softening (dSoft)",
                    DEEPEST_RUNG);
    return true;
}

bool leapfrog_start(Leapfrog *leapfrog, Failure *failure)
{
    const Kick no_kick = {0};
    Tally bounds = system_drift(leapfrog->system, &no_kick, 0);
    if (!check_finite(&bounds, failure))
        return false;
    system_decompose(leapfrog->system, &bounds, false);
    /* The tolerance is relative to each particle's last force, so there must first be a rough one. */
    Tally rough = system_evaluate(leapfrog->system, &no_kick, (RungRule){leapfrog->rule.big_step, 0}, 0);
    return check_finite(&rough, failure) && evaluate(leapfrog, &no_kick, failure);
}

bool leapfrog_big_step(Leapfrog *leapfrog, Failure *failure)
{
    System *system = leapfrog->system;
    double big_step = leapfrog->rule.big_step;
    Kick kick = half_kick(0, big_step);
    for (Tick tick = 0; tick < TICKS_PER_BIG_STEP;) {
        Tick end = next_tick(tick, leapfrog->tally.deepest_rung);
        Tally bounds = system_drift(system, &kick, duration_between(tick, end, big_step));
        if (!check_finite(&bounds, failure) || !check_growth(&bounds, failure))
            return false;
        tick = end;
        if (tick == TICKS_PER_BIG_STEP || !cube_holds(&system->cube, &bounds))
            system_decompose(system, &bounds, tick == TICKS_PER_BIG_STEP);
        kick = half_kick(tick, big_step);
        if (!evaluate(leapfrog, &kick, failure))
            return false;
        /* The deepest particles are among the active ones, so the schedule would slip without any. */
        if (leapfrog->tally.deepest_rung < kick.active_rung)
            whim_abort("no particle was active on rung %u", kick.active_rung);
    }
    return true;
}
