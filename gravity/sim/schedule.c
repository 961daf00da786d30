#include "sim/schedule.h"

uint32_t active_rung(Tick tick)
{
    return DEEPEST_RUNG - (uint32_t)__builtin_ctzll(tick | TICKS_PER_BIG_STEP);
}

Tick next_tick(Tick tick, uint32_t deepest_rung)
{
    return tick + (TICKS_PER_BIG_STEP >> deepest_rung);
}

static double duration_of(const BigStep *step, Tick ticks)
{
    return step->length * ldexp((double)ticks, -DEEPEST_RUNG);
}

Epoch epoch_at(const BigStep *step, Tick tick)
{
    return cosmology_advance(&step->cosmology, step->start, duration_of(step, tick)).end;
}

Passage passage_between(const BigStep *step, Tick from, Tick to)
{
    return cosmology_advance(&step->cosmology, epoch_at(step, from), duration_of(step, to - from));
}

Kick half_kick(const BigStep *step, Tick tick, Half half, uint32_t deepest_rung)
{
    Kick kick = {.active_rung = active_rung(tick)};
    Epoch now = epoch_at(step, tick);
    for (int rung = (int)kick.active_rung; rung <= (int)deepest_rung; rung++)
        kick.duration[rung] =
            half * cosmology_advance(&step->cosmology, now, half * ldexp(step->length, -rung - 1)).kick;
    return kick;
}
