#include "sim/schedule.h"

uint32_t active_rung(Tick tick)
{
    return DEEPEST_RUNG - (uint32_t)__builtin_ctzll(tick | TICKS_PER_BIG_STEP);
}

Tick next_tick(Tick tick, uint32_t deepest_rung)
{
    return tick + (TICKS_PER_BIG_STEP >> deepest_rung);
}

double duration_between(Tick from, Tick to, double big_step)
{
    return big_step * ldexp((double)(to - from), -DEEPEST_RUNG);
}

Kick half_kick(Tick tick, double big_step)
{
    Kick kick = {.active_rung = active_rung(tick)};
    for (int rung = 0; rung < RUNG_COUNT; rung++)
        kick.duration[rung] = ldexp(big_step, -rung - 1);
    return kick;
}
