/* What combinations of parameters come to. */
#include "sim_suites.h"

#include "sim/gas_settings.h"
#include "sim/param_file.h"

#include <math.h>
#include <stdio.h>

static Settings settings;
static Failure failure;

static bool resolve(const char *lines)
{
    char text[256];
    int size = snprintf(text, sizeof text, "achInFile = a\ndDelta = 1\n%s", lines);
    Params *params = params_create();
    ck_assert(param_file_parse(params, "a.param", text, (size_t)size, &failure));
    bool ok = settings_resolve(&settings, params, NULL, 3, &failure) &&
              timeline_start(&settings.timeline, params, 0.05, &failure) &&
              settings_resolve_gas(&settings, params,
                                   &(SnapshotSource){.header.counts = {[FAMILY_GAS] = 100}}, &failure);
    params_destroy(params);
    return ok;
}

START_TEST(theta_stands_for_a_tolerance)
{
    ck_assert(resolve(""));
    ck_assert_double_eq(settings.tolerance, 1e-3);
    ck_assert(resolve("dTheta = 0.35"));
    ck_assert_double_eq_tol(settings.tolerance, 1e-3 / 32, 1e-15);
    ck_assert(resolve("dTheta = 2"));
    ck_assert_double_eq(settings.tolerance, 1e-2);
    ck_assert(resolve("dTheta = 0.01"));
    ck_assert_double_eq(settings.tolerance, 1e-7);
    ck_assert(resolve("dTheta = 0.01\ndForceTolerance = 2e-4"));
    ck_assert_double_eq(settings.tolerance, 2e-4);
}

static const struct {
    const char *lines, *message;
} conflicts[] = {
    {"dForceTolerance = 0.5", "dForceTolerance = 0.5"},
    {"dForceTolerance = 0", "dForceTolerance = 0"},
    {"dDelta = 0", "dDelta"},
    {"dEta = 0", "dEta"},
    {"nSteps = 5\niStartStep = 5", "iStartStep = 5"},
    {"nTreePieces = 0", "nTreePieces = 0"},
    {"nTreePieces = 1e6", "nTreePieces = 1000000"},
    {"bDoubleVel = 1", "bDoublePos"},
    {"bComove = 1", "dHubble0"},
    {"bComove = 1\ndHubble0 = 1\ndRedTo = 30", "not below the redshift at the start"},
    {"bComove = 1\ndHubble0 = 1\ndOmega0 = 0.01\ndLambda = 3", "no big bang"},
    {"bComove = 1\ndHubble0 = 1\nbPhysicalSoft = 1", "dSoftMax"},
    {"bDoGas = 0\nbDoGravity = 0", "no forces"},
    {"bGasIsothermal = 1\niGasModel = 0", "both adiabatic and isothermal"},
    {"iGasModel = 2", "iGasModel = 2 (cooling"},
    {"bFeedBack = 1", "bFeedBack = 1"},
    {"iViscosityLimiter = 2", "iViscosityLimiter = 2"},
    {"dConstGamma = 1", "dConstGamma"},
    {"dConstAlpha = -1", "dConstAlpha = -1"},
    {"dEtaCourant = 0", "dEtaCourant"},
    {"nSmooth = 1\nbDoDensity = 0", "nSmooth = 1"},
    {"bDoGravity = 0\nbPeriodic = 1\ndyPeriod = 0", "1 x 0 x 1"},
};

START_TEST(conflicts_are_refused_by_name)
{
    ck_assert(!resolve(conflicts[_i].lines));
    ASSERT_HOLDS(failure.text, conflicts[_i].message);
}

START_TEST(gas_has_changas_defaults)
{
    const GasRule *gas = &settings.gas;
    ck_assert(resolve(""));
    ck_assert(gas->count == 100 && gas->neighbours == 32 && !gas->is_isothermal && gas->has_balsara);
    ck_assert(gas->alpha == 1 && gas->beta == 2 && gas->courant_eta == 0.4F && gas->energy_eta == 0.25F);
    ck_assert(gas->gamma == 5.0 / 3 && gas->least_smoothing == 0 && settings.energy_per_degree == 1.5);
    ck_assert(resolve("iGasModel = 1\nbViscosityLimiter = 0\nbSphStep = 0\nnSmooth = 128"));
    ck_assert(gas->is_isothermal && !gas->has_balsara && gas->courant_eta == 0 && gas->neighbours == 100);
}

/* With matter alone and H0 = 2/3, t = a^1.5. */
START_TEST(the_last_redshift_sets_whichever_is_missing)
{
    const double span = 1 - pow(0.05, 1.5);
    const Timeline *timeline = &settings.timeline;
#define TO_TODAY "bComove = 1\ndHubble0 = 0.6666666666666666\ndRedTo = 0\n"
    ck_assert(resolve(TO_TODAY "dDelta = 0\nnSteps = 12\niStartStep = 2"));
    ck_assert_double_eq_tol(timeline->big_step, span / 10, 1e-13);
    ck_assert(resolve(TO_TODAY "dDelta = 0.3") && timeline->last_step == 4 && timeline->big_step == 0.3);
    ck_assert(resolve(TO_TODAY "dDelta = 0.3\nnSteps = 2") && timeline->last_step == 2 &&
              timeline->big_step == 0.3);
}

static unsigned steps_with(bool (*has)(const Settings *, uint64_t))
{
    unsigned steps = 0;
    for (unsigned step = 0; step < 16; step++)
        steps |= (unsigned)has(&settings, step) << step;
    return steps;
}

START_TEST(outputs_fall_on_their_intervals_and_the_last_step)
{
    ck_assert(resolve("iStartStep = 3\nnSteps = 10\niOutInterval = 3\niLogInterval = 0"));
    ck_assert_uint_eq(steps_with(has_snapshot), 1 << 6 | 1 << 9 | 1 << 10);
    ck_assert_uint_eq(steps_with(has_log_row), 1 << 3 | 1 << 10);
    ck_assert(resolve("nSteps = 0\ndDelta = 0") && settings.output.arrays & FIELD_BIT(FIELD_ACCELERATION));
    ck_assert_uint_eq(steps_with(has_snapshot), 1);
    ck_assert(resolve("nSteps = 10\nbBenchmark = 1"));
    ck_assert_uint_eq(steps_with(has_snapshot), 0);
}

START_TEST(only_processes_with_pieces_hold_particles)
{
    SnapshotHeader input = {.counts = {[FAMILY_DARK] = 2500000000}};
    ck_assert(resolve("") && settings_check_input(&settings, &input, 3, &failure));
    ck_assert(resolve("nTreePieces = 2") && !settings_check_input(&settings, &input, 3, &failure));
    ASSERT_HOLDS(failure.text, "a process takes at most");
}

TCase *settings_tests(void)
{
    TCase *tests = tcase_create("settings");
    tcase_add_test(tests, theta_stands_for_a_tolerance);
    tcase_add_loop_test(tests, conflicts_are_refused_by_name, 0, LENGTH(conflicts));
    tcase_add_test(tests, gas_has_changas_defaults);
    tcase_add_test(tests, the_last_redshift_sets_whichever_is_missing);
    tcase_add_test(tests, outputs_fall_on_their_intervals_and_the_last_step);
    tcase_add_test(tests, only_processes_with_pieces_hold_particles);
    return tests;
}
