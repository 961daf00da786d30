/* What the leapfrog of kernel/integrate.h does to a gas particle, beyond what it does to all. */
#ifndef GRAVITY_MATH_GAS_STEP_H
#define GRAVITY_MATH_GAS_STEP_H

#include "math/gas.h"
#include "math/timestep.h"

SHARED Force with_pressure(const Force *gravity, const Gas *gas)
{
    Force total = *gravity;
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        total.acceleration[axis] += gas->acceleration[axis];
    return total;
}

SHARED float energy_after(const Gas *gas, float duration)
{
    float energy = gas->energy + gas->heating * duration;
    return energy < 0 ? 0 : energy;
}

SHARED void give_heat(Gas *gas, double duration)
{
    gas->energy = energy_after(gas, (float)duration);
    gas->lag -= (float)duration;
}

/* A neighbour on a much deeper rung ends a particle's step early. It takes back the part of the opening kick
 * that was for the rest of the step, and starts a shorter one at once. */
SHARED void wake_up(Motion *motion, Gas *gas, const Force *total, uint32_t active_rung)
{
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        motion->velocity[axis] += total->acceleration[axis] * (double)gas->lag;
    give_heat(gas, gas->lag);
    motion->rung = GREATER(gas->rung, active_rung);
}

/* Between its own evaluations a particle's density and reach follow the flow. */
SHARED void drift_gas(Gas *gas, double drift, double kick_duration)
{
    float strain = gas->divergence * (float)drift / 3;
    strain = LESSER(GREATER(strain, -0.5F), 0.5F);
    float growth = 1 + strain * (1 + strain / 2);
    gas->reach *= growth;
    gas->density /= growth * growth * growth;
    gas->lag += (float)kick_duration;
}

#endif
