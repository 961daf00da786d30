#include "math/cosmology.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_integration.h>
#include <gsl/gsl_odeiv2.h>
#include <math.h>
#include <whimbrel.h>

#define PRECISION 1e-13

constexpr int MOST_INTERVALS = 1000;

/* Friedmann's equation, with quintessence of w = -1/2. */
static double rate_at(const Cosmology *cosmology, double a)
{
    double curvature =
        1 - cosmology->matter - cosmology->radiation - cosmology->quintessence - cosmology->lambda;
    return sqrt(cosmology->radiation / (a * a) + cosmology->matter / a + curvature +
                cosmology->quintessence * sqrt(a) + cosmology->lambda * a * a);
}

Epoch cosmology_epoch(const Cosmology *cosmology, double expansion)
{
    return cosmology->comoving ? (Epoch){expansion, rate_at(cosmology, expansion)} : (Epoch){1, 0};
}

/* In the root of a, the integrand is smooth at the big bang. */
static double time_per_root(double root, void *cosmology)
{
    return 2 * root / rate_at(cosmology, root * root);
}

double cosmology_age(const Cosmology *cosmology, double expansion)
{
    gsl_set_error_handler_off();
    gsl_integration_workspace *workspace = gsl_integration_workspace_alloc(MOST_INTERVALS);
    if (!workspace)
        whim_abort("out of memory");
    gsl_function integrand = {time_per_root, (void *)cosmology};
    double age;
    double error;
    int status = gsl_integration_qag(&integrand, 0, sqrt(expansion), 0, PRECISION, MOST_INTERVALS,
                                     GSL_INTEG_GAUSS41, workspace, &age, &error);
    gsl_integration_workspace_free(workspace);
    bool is_sound = status == GSL_SUCCESS && isfinite(age) && rate_at(cosmology, expansion) > 0;
    return is_sound ? age / cosmology->hubble : NAN;
}

enum { EXPANSION, RATE, MEAN_KICK, MEAN_DRIFT, UNKNOWNS };

typedef struct {
    const Cosmology *cosmology;
    double hubble_times;
} Stretch;

/* Over the fraction of the stretch, so that the shortest keep all their digits. The equation is of second
 * order, so that a closed universe can turn around. */
static int find_slopes(double fraction, const double state[], double slopes[], void *context)
{
    (void)fraction;
    const Stretch *stretch = context;
    const Cosmology *cosmology = stretch->cosmology;
    double a = state[EXPANSION];
    if (!(a > 0) || isinf(a))
        return GSL_EDOM;
    slopes[EXPANSION] = stretch->hubble_times * state[RATE];
    slopes[RATE] = stretch->hubble_times * (cosmology->lambda * a + cosmology->quintessence / (4 * sqrt(a)) -
                                            (cosmology->matter / 2 + cosmology->radiation / a) / (a * a));
    slopes[MEAN_KICK] = 1 / a;
    slopes[MEAN_DRIFT] = 1 / (a * a);
    return GSL_SUCCESS;
}

Passage cosmology_advance(const Cosmology *cosmology, Epoch from, double duration)
{
    if (!cosmology->comoving || duration == 0)
        return (Passage){from, duration, duration};
    gsl_set_error_handler_off();
    Stretch stretch = {cosmology, cosmology->hubble * duration};
    gsl_odeiv2_system equations = {find_slopes, nullptr, UNKNOWNS, &stretch};
    gsl_odeiv2_driver *solver =
        gsl_odeiv2_driver_alloc_standard_new(&equations, gsl_odeiv2_step_rk8pd, 1, 0, PRECISION, 1, 1);
    if (!solver)
        whim_abort("out of memory");
    gsl_odeiv2_driver_set_nmax(solver, 100UL * MOST_INTERVALS);
    double state[UNKNOWNS] = {from.expansion, from.rate, 0, 0};
    double fraction = 0;
    int status = gsl_odeiv2_driver_apply(solver, &fraction, 1, state);
    gsl_odeiv2_driver_free(solver);
    if (status != GSL_SUCCESS)
        return (Passage){{NAN, NAN}, NAN, NAN};
    return (Passage){
        {state[EXPANSION], state[RATE]}, duration * state[MEAN_KICK], duration * state[MEAN_DRIFT]};
}

double cosmology_mean_density(const Cosmology *cosmology)
{
    return cosmology->matter * 3 * cosmology->hubble * cosmology->hubble / (8 * M_PI);
}
