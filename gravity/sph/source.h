/* The place for cooling, feedback or any other source of a particle's thermal energy. */
#ifndef GRAVITY_SPH_SOURCE_H
#define GRAVITY_SPH_SOURCE_H

#include "math/gas.h"

/* Returns du/dt, in physical terms and solver units. It is called for each active gas particle, with its new
 * density and its predicted energy u. The result joins the heating by pressure and viscosity, so the kicks
 * and the energy condition on the step cover it. */
SHARED float energy_source([[maybe_unused]] const GasRule *rule, [[maybe_unused]] const Gas *gas,
                           [[maybe_unused]] float energy)
{
    return 0;
}

#endif
