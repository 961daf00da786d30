#include "sim/gas_settings.h"

#include <inttypes.h>

bool evolves_gas(const Params *params, const SnapshotHeader *input)
{
    return input->counts[FAMILY_GAS] > 0 &&
           (!params_given(params, "bDoGas") || params_flag(params, "bDoGas"));
}

static bool resolve_model(GasRule *rule, const Params *params, Failure *failure)
{
    enum { ADIABATIC, ISOTHERMAL };
    uint64_t model = params_count(params, "iGasModel");
    if (model > ISOTHERMAL)
        return FAIL(failure, "not implemented: iGasModel = %" PRIu64 " (cooling, and the other models)",
                    model);
    bool is_adiabatic =
        params_flag(params, "bGasAdiabatic") || (params_given(params, "iGasModel") && model == ADIABATIC);
    rule->is_isothermal = params_flag(params, "bGasIsothermal") || model == ISOTHERMAL;
    rule->gamma = params_given(params, "dConstGamma") ? params_number(params, "dConstGamma") : DEFAULT_GAMMA;
    if (!(rule->gamma > 1 && rule->gamma <= 100))
        return FAIL(failure, "dConstGamma must be above 1, and at most 100");
    return !(is_adiabatic && rule->is_isothermal) ||
           FAIL(failure,
                "bGasAdiabatic, bGasIsothermal and iGasModel make the gas both adiabatic and isothermal");
}

static bool take_factor(float *factor, const Params *params, const char *name, Failure *failure)
{
    constexpr double largest = 1e6;
    double value = params_number(params, name);
    *factor = (float)fmin(fabs(value), largest);
    return (value >= 0 && value <= largest) ||
           FAIL(failure, "%s = %g must be from 0 to %g", name, value, largest);
}

static bool resolve_viscosity(GasRule *rule, const Params *params, Failure *failure)
{
    uint64_t limiter =
        params_flag(params, "bViscosityLimiter") ? params_count(params, "iViscosityLimiter") : 0;
    if (limiter > 1)
        return FAIL(failure,
                    "not implemented: iViscosityLimiter = %" PRIu64 " (limiters other than Balsara's)",
                    limiter);
    rule->has_balsara = limiter == 1;
    return take_factor(&rule->alpha, params, "dConstAlpha", failure) &&
           take_factor(&rule->beta, params, "dConstBeta", failure);
}

static bool resolve_steps(GasRule *rule, const Params *params, Failure *failure)
{
    if (params_count(params, "nSteps") == 0 || !params_flag(params, "bSphStep"))
        return true;
    return take_factor(&rule->courant_eta, params, "dEtaCourant", failure) &&
           take_factor(&rule->energy_eta, params, "dEtauDot", failure) &&
           (rule->courant_eta > 0 ||
            FAIL(failure, "dEtaCourant must be above 0; for steps that ignore the gas, set bSphStep = 0"));
}

static bool resolve_smoothing(GasRule *rule, const Params *params, Failure *failure)
{
    if (!params_neighbours(params, &rule->neighbours, failure))
        return false;
    if (rule->period[0] == 0 && rule->count < rule->neighbours)
        rule->neighbours = (uint32_t)GREATER(rule->count, 2);
    return take_factor(&rule->least_smoothing, params, "dhMinOverSoft", failure);
}

static FieldSet gas_arrays(const Params *params)
{
    if (params_count(params, "nSteps") == 0)
        return FIELD_BIT(FIELD_GAS_DENSITY) | FIELD_BIT(FIELD_SOUND_SPEED) | FIELD_BIT(FIELD_PRESSURE) |
               FIELD_BIT(FIELD_HEATING) | FIELD_BIT(FIELD_DIVERGENCE) | FIELD_BIT(FIELD_LIMITER);
    return params_flag(params, "bDoCSound") ? FIELD_BIT(FIELD_SOUND_SPEED) : 0;
}

bool settings_resolve_gas(Settings *settings, const Params *params, const SnapshotSource *input,
                          Failure *failure)
{
    GasRule *rule = &settings->gas;
    if (!evolves_gas(params, &input->header))
        return !rule->lacks_gravity ||
               FAIL(failure, "bDoGravity = 0 leaves no forces at all, since %s",
                    input->header.counts[FAMILY_GAS] ? "bDoGas = 0" : "the input has no gas");
    if (input->lacks_temperature)
        return FAIL(failure, "%s: its gas has no temperatures or energies; bDoGas = 0 makes it collisionless",
                    input->path);
    rule->count = input->header.counts[FAMILY_GAS];
    settings->energy_per_degree = frame_energy_per_degree(&input->header.frame);
    settings->output.arrays |= gas_arrays(params);
    return params_check_pinned(params, PARAM_PINNED_WITH_GAS, failure) &&
           resolve_model(rule, params, failure) && resolve_viscosity(rule, params, failure) &&
           resolve_steps(rule, params, failure) && resolve_smoothing(rule, params, failure);
}
