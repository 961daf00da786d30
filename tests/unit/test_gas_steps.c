/* One gas particle through the leapfrog's kernels, for more substeps than a whole run in a test can afford.
 */
#include "sph/particles.h"
#include "suite.h"

/* The particle takes big steps, while others make it drift in thousands of parts. Neighbours see its velocity
 * through the prediction, which must still be right when it needs short steps itself. */
START_TEST(predictions_keep_no_rounding_from_earlier_steps)
{
    constexpr int STEPS = 100;
    constexpr int SUBSTEPS = 1 << 14;
    const double step = 0.003;
    Body body = {.mass = 1}, site;
    Motion motion = {};
    Force gravity = {.acceleration = {1}};
    Gas gas = {.energy = 1};
    Fluid predicted;
    Scene scene = {
        .now = {&body, &motion, &gravity},
        .ranges = &(KeyRange){0, KEY_END},
        .range_count = 1,
        .kick = {.duration = {step / 2}},
        .opening_kick = {.duration = {step / 2}},
        .search.reaches2 = &(float){},
        .gas = {.rule.count = 1, .kick_duration = step / SUBSTEPS, .now = &gas, .sites = &site},
    };
    scene.gas.fluids = &predicted;
    Tally bounds = tally_empty();
    for (int substep = 0; substep < STEPS * SUBSTEPS; substep++) {
        scene.opening_kick.active_rung = substep % SUBSTEPS > 0;
        scene.owes_kick = substep > 0 && substep % SUBSTEPS == 0;
        open_step_with_gas(&scene, 0, &bounds);
    }
    close_step_with_gas(&scene, 0);
    predict_gas(&scene, 0);
    ck_assert_double_eq_tol(motion.velocity[0], STEPS * step, 1e-12);
    ck_assert_float_eq(predicted.velocity[0], (float)motion.velocity[0]);
}

int main(void)
{
    TCase *tests = tcase_create("steps");
    tcase_add_test(tests, predictions_keep_no_rounding_from_earlier_steps);
    Suite *suite = suite_create("gas");
    suite_add_tcase(suite, tests);
    return run_suite(suite);
}
