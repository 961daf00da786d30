/* The shared physics against formulas written separately, in double precision. */
#include "math/acceptance.h"
#include "math/expansion.h"
#include "math/key.h"
#include "math/pair.h"
#include "math/power.h"
#include "math/timestep.h"
#include "suite.h"

#include <check.h>
#include <stdlib.h>

enum { CLOUD = 20, SEEDS = 20 };

typedef struct {
    double position[CLOUD][3], mass[CLOUD], total;
} Cloud;

static double length(const double vector[3])
{
    return sqrt(vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2]);
}

/* Lopsided, within radius 1, and with its centre of mass at the origin. */
static Cloud random_cloud(int seed)
{
    unsigned short state[3] = {1, 2, (unsigned short)seed};
    Cloud cloud = {0};
    double centre[3] = {0};
    for (int index = 0; index < CLOUD; index++) {
        cloud.total += cloud.mass[index] = erand48(state);
        for (int axis = 0; axis < 3; axis++) {
            cloud.position[index][axis] = 0.6 * pow(erand48(state), 2);
            centre[axis] += cloud.mass[index] * cloud.position[index][axis];
        }
    }
    for (int index = 0; index < CLOUD; index++)
        for (int axis = 0; axis < 3; axis++)
            cloud.position[index][axis] -= centre[axis] / cloud.total;
    return cloud;
}

static void multipole_of(const Cloud *cloud, const double centre[3], float radius, float multipole[TERMS])
{
    clear_terms(multipole);
    for (int index = 0; index < CLOUD; index++) {
        float to_centre[3];
        for (int axis = 0; axis < 3; axis++)
            to_centre[axis] = (float)(centre[axis] - cloud->position[index][axis]) / radius;
        add_particle_to_multipole(multipole, to_centre, (float)cloud->mass[index]);
    }
}

static const double origin[3] = {0, 0, 0};

static Moments moments_of(const Cloud *cloud)
{
    float multipole[TERMS];
    multipole_of(cloud, origin, 1, multipole);
    return moments_from(multipole);
}

static void assert_pull_of_cloud(const Pull *pull, const Cloud *cloud, const double at[3], double tolerance)
{
    double along[3] = {0}, depth = 0;
    for (int index = 0; index < CLOUD; index++) {
        const double *source = cloud->position[index];
        double offset[3] = {source[0] - at[0], source[1] - at[1], source[2] - at[2]};
        depth += cloud->mass[index] / length(offset);
        for (int axis = 0; axis < 3; axis++)
            along[axis] += cloud->mass[index] * offset[axis] / pow(length(offset), 3);
    }
    ck_assert_double_eq_tol(pull->depth, depth, tolerance * depth);
    for (int axis = 0; axis < 3; axis++)
        ck_assert_double_eq_tol(pull->along[axis], along[axis], tolerance * length(along));
}

static double legendre(int order, double x)
{
    double before = 1, now = x;
    for (int k = 2; k <= order; k++) {
        double next = ((2 * k - 1) * x * now - (k - 1) * before) / k;
        before = now;
        now = next;
    }
    return now;
}

static double cosine_between(const double a[3], const double b[3])
{
    return (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) / (length(a) * length(b));
}

static double series_depth(const Cloud *cloud, const double at[3], int highest)
{
    double depth = cloud->total / length(at);
    for (int index = 0; index < CLOUD; index++)
        for (int k = 1; k <= highest; k++)
            depth += cloud->mass[index] * pow(length(cloud->position[index]), k) / pow(length(at), k + 1) *
                     legendre(k, cosine_between(at, cloud->position[index]));
    return depth;
}

/* So near that every order counts. The gradient uses up one order. */
START_TEST(multipole_is_the_legendre_series)
{
    Cloud cloud = random_cloud(_i);
    double at[3] = {0.5, -0.375, 0.625}, step = 1e-5;
    float inverse = (float)(1 / length(at)), multipole[TERMS], derivatives[TERMS], terms[POINT_TERMS] = {0};
    multipole_of(&cloud, origin, 1 / inverse, multipole);
    inverse_distance_derivatives((float[]){0.5F * inverse, -0.375F * inverse, 0.625F * inverse}, derivatives);
    add_field_to_local(terms, 1, 0, inverse, derivatives, multipole);
    Pull pull = pull_none();
    add_point_terms(&pull, terms);
    ck_assert_double_eq_tol(pull.depth, series_depth(&cloud, at, ORDER), 1e-6 * pull.depth);
    for (int axis = 0; axis < 3; axis++) {
        at[axis] += step;
        double ahead = series_depth(&cloud, at, ORDER - 1);
        at[axis] -= 2 * step;
        double behind = series_depth(&cloud, at, ORDER - 1);
        at[axis] += step;
        ck_assert_double_eq_tol(pull.along[axis], (ahead - behind) / (2 * step), 2e-6 * pull.depth);
    }
}

START_TEST(stored_multipole_matches_direct_sum)
{
    Cloud cloud = random_cloud(_i);
    Moments moments = moments_of(&cloud);
    Pull pull = pull_none();
    add_multipole_pull(&pull, (float[]){2, -1.5F, 2.5F}, &moments, 1);
    assert_pull_of_cloud(&pull, &cloud, (double[]){2, -1.5, 2.5}, 5e-6);
}

START_TEST(inherited_local_matches_direct_sum)
{
    Cloud cloud = random_cloud(_i);
    Moments moments = moments_of(&cloud);
    Cell parent = {.centre = {-3, 2, 2.5}, .radius = 0.5F},
         child = {.centre = {-2.875, 2.25, 2.5}, .radius = 0.3F};
    float above[TERMS] = {0}, local[TERMS] = {0};
    add_multipole_to_local(above, ORDER, parent.radius, (float[]){-3, 2, 2.5F}, moments.value, 1);
    inherit_local(local, &child, above, &parent);
    Pull pull = pull_none();
    add_local_pull(&pull, (float[]){0.125F, -0.125F, -0.25F}, local, child.radius);
    assert_pull_of_cloud(&pull, &cloud, (double[]){-2.75, 2.125, 2.25}, 2e-5);
}

START_TEST(shifted_multipole_is_exact)
{
    Cloud cloud = random_cloud(_i);
    float child[TERMS];
    multipole_of(&cloud, origin, 1, child);
    float shifted[TERMS] = {0}, direct[TERMS];
    rescale_multipole(child, 0.5F);
    add_child_to_multipole(shifted, child, (float[]){0.25F, -0.5F, 0.375F});
    multipole_of(&cloud, (double[]){0.5, -1, 0.75}, 2, direct);
    for (int index = 0; index < TERMS; index++)
        ck_assert_float_eq_tol(shifted[index], direct[index], 1e-5 * fabsf(direct[index]) + 1e-8);
}

START_TEST(power_matches_legendre_sum)
{
    Cloud cloud = random_cloud(_i);
    PowerForm form;
    power_form_compute(&form);
    float multipole[TERMS];
    multipole_of(&cloud, origin, 1, multipole);
    Cell cell;
    set_powers(&cell, &form, multipole);
    for (int k = 2; k <= ORDER; k += 2) {
        double square = 0;
        for (int pair = 0; pair < CLOUD * CLOUD; pair++) {
            const double *a = cloud.position[pair / CLOUD], *b = cloud.position[pair % CLOUD];
            double lengths = length(a) * length(b), cosine = cosine_between(a, b);
            square +=
                cloud.mass[pair / CLOUD] * cloud.mass[pair % CLOUD] * pow(lengths, k) * legendre(k, cosine);
        }
        double expected = tgamma(ORDER + 1) / tgamma(k + 1) / tgamma(ORDER - k + 1) * sqrt(square);
        ck_assert_double_eq_tol(cell.power[k / 2] / emphasis(k), expected, 2e-3 * expected);
    }
}

/* Integrates the cubic B-spline density in shells: the mass inside r, and the depth from the shells outside.
 */
START_TEST(softening_matches_its_density)
{
    enum { SHELLS = 200000 };
    const double reach = 0.5, distance = 0.03 * (_i + 1);
    double inside = 0, outer_depth = 0;
    for (int shell = 0; shell < SHELLS; shell++) {
        double u = 2 * (shell + 0.5) / SHELLS, radius = u * reach / 2;
        double mass = (pow(2 - u, 3) - 4 * pow(fmax(1 - u, 0), 3)) * u * u * 2 / SHELLS;
        inside += radius < distance ? mass : 0;
        outer_depth += radius < distance ? 0 : mass / radius;
    }
    Pull pull = pull_none();
    add_softened_pull(&pull, (float[]){0, (float)distance, 0}, 3, (float)reach);
    ck_assert_double_eq_tol(pull.along[1], 3 * inside / (distance * distance), 2e-4 * pull.along[1]);
    ck_assert_double_eq_tol(pull.depth, 3 * (inside / distance + outer_depth), 2e-5 * pull.depth);
}

START_TEST(coincident_particles_do_not_interact)
{
    Pull pull = pull_none();
    add_softened_pull(&pull, (float[]){0, 0, 0}, 1, (float)_i);
    ck_assert(pull.depth == 0 && norm2(pull.along) == 0);
}

static const Source crowd = {.radius = 1, .softening = 0.5F, .power = {1, 1, 1, 1, 1, 1}, .count = 1e6F};

START_TEST(acceptance_refuses_overlap)
{
    ck_assert(accepts(GRADE_STANDARD, &crowd, 100, 1, 7, ANY_ERROR, 1));
    ck_assert(!accepts(GRADE_STANDARD, &crowd, 100, 1, 8, ANY_ERROR, 1));
    ck_assert(!accepts(GRADE_STANDARD, &crowd, 400, 18.2F, 0, ANY_ERROR, 1));
    ck_assert(!accepts(GRADE_STANDARD, &(Source){0}, 0, 0, 0, ANY_ERROR, 1));
}

/* Between unit spheres ten apart. */
static bool accepts_within(Grade grade, const Source *source, float acceleration, float potential)
{
    return accepts(grade, source, 100, 1, 0, allowance_from(acceleration, potential), 1);
}

/* Each even order adds 0.1^ORDER / 10^2, and an angle of 0.2 has 0.16 of the allowance. The top power stands
 * for 10, 32 and 78 particles, which add 7.7%, 2.4% and 1%. */
START_TEST(acceptance_follows_the_grade)
{
    ck_assert(accepts_within(GRADE_STANDARD, &crowd, 2.73e-7F, 1));
    ck_assert(!accepts_within(GRADE_STANDARD, &crowd, 2.65e-7F, 1));
    ck_assert(accepts_within(GRADE_FINE, &crowd, 3.25e-9F, 1));
    ck_assert(!accepts_within(GRADE_FINE, &crowd, 3.15e-9F, 1));
    ck_assert(accepts_within(GRADE_PRECISE, &crowd, 3.84e-11F, 1));
    ck_assert(!accepts_within(GRADE_PRECISE, &crowd, 3.74e-11F, 1));
}

START_TEST(acceptance_bounds_the_potential)
{
    ck_assert(accepts_within(GRADE_STANDARD, &crowd, 1e9F, 2.73e-6F));
    ck_assert(!accepts_within(GRADE_STANDARD, &crowd, 1e9F, 2.65e-6F));
}

/* Pruning relies on this. */
START_TEST(a_point_accepts_whatever_a_nearer_one_does)
{
    Source source = crowd;
    source.softening = 0;
    source.count = (float)(1 + _i * _i);
    float limit = powf(0.5F, (float)_i), allowance = allowance_from(limit, _i % 2 ? limit : ANY_ERROR);
    for (Grade grade = 0; grade < GRADE_COUNT; grade++) {
        int changes = 0;
        bool accepted = false;
        for (int step = 0; step < 2000; step++) {
            bool now = accepts(grade, &source, powf(1.01F, (float)step), 0, 0, allowance, 1);
            changes += now != accepted;
            accepted = now;
        }
        ck_assert_int_eq(changes, 1);
    }
}

START_TEST(allowances_merge_limit_by_limit)
{
    float first = allowance_from(3, 0x1p-70F), second = allowance_from(0x1p-70F, 5);
    ck_assert_float_eq(lesser_allowance(first, second), allowance_from(0x1p-70F, 0x1p-70F));
    ck_assert_float_eq(potential_limit(second), 5);
    ck_assert_float_eq_tol(first, 3, 0.03F);
    ck_assert_float_eq(lesser_allowance(first, ANY_ERROR), first);
    ck_assert_float_eq(lesser_allowance(NOTHING_ACTIVE, second), second);
    ck_assert(lesser_allowance(NOTHING_ACTIVE, NOTHING_ACTIVE) == NOTHING_ACTIVE);
}

START_TEST(stored_moments_keep_low_orders_whole)
{
    Cloud cloud = random_cloud(_i);
    float multipole[TERMS];
    multipole_of(&cloud, origin, 1, multipole);
    Moments moments = moments_from(multipole);
    ck_assert(moments.value[0] == multipole[0]);
    for (int index = 1 + DIPOLE_TERMS; index < TERMS; index++) {
        float loss = fabsf(stored_term(moments.value, index) - multipole[index]);
        ck_assert(loss <= (index < TERMS_OF(3) ? 0 : fabsf(multipole[index]) / 256));
    }
}

START_TEST(keys_interleave_and_clamp)
{
    Cube cube = {{-1, -1, -1}, 0.5};
    ck_assert_uint_eq(morton_key(&cube, (double[]){0, -1, -0.5}, false), UINT64_C(041) << 57);
    ck_assert_uint_eq(morton_key(&cube, (double[]){-1, -1 + 0x1p-41, -1}, true), 2);
    ck_assert_uint_eq(morton_key(&cube, (double[]){-9, -9, -9}, false), 0);
    ck_assert_uint_eq(morton_key(&cube, (double[]){9, 9, 9}, false), KEY_END - 1);
}

START_TEST(rung_is_the_first_short_enough)
{
    Body body = {.softening = 1};
    Force force = {{0, 0, 4}, 0};
    ck_assert_uint_eq(wanted_rung(&body, &force, &(RungRule){1, 0.25, 0}, 0), 3);
    ck_assert_uint_eq(wanted_rung(&body, &force, &(RungRule){1, 0.24, 0}, 0), 4);
    ck_assert_uint_eq(wanted_rung(&body, &force, &(RungRule){1, 0.25, 0}, 5), 5);
    ck_assert_uint_eq(wanted_rung(&body, &force, &(RungRule){1, 0, 0}, 2), 2);
    ck_assert_uint_eq(wanted_rung(&body, &force, &(RungRule){1e20, 0.25, 0}, 0), RUNG_COUNT);
}

int main(void)
{
    TCase *tests = tcase_create("math");
    tcase_add_loop_test(tests, multipole_is_the_legendre_series, 0, SEEDS);
    tcase_add_loop_test(tests, stored_multipole_matches_direct_sum, 0, SEEDS);
    tcase_add_loop_test(tests, inherited_local_matches_direct_sum, 0, SEEDS);
    tcase_add_loop_test(tests, shifted_multipole_is_exact, 0, SEEDS);
    tcase_add_loop_test(tests, power_matches_legendre_sum, 0, SEEDS);
    tcase_add_loop_test(tests, softening_matches_its_density, 0, 20);
    tcase_add_loop_test(tests, coincident_particles_do_not_interact, 0, 2);
    tcase_add_test(tests, acceptance_refuses_overlap);
    tcase_add_test(tests, acceptance_follows_the_grade);
    tcase_add_test(tests, acceptance_bounds_the_potential);
    tcase_add_loop_test(tests, a_point_accepts_whatever_a_nearer_one_does, 0, SEEDS);
    tcase_add_test(tests, allowances_merge_limit_by_limit);
    tcase_add_loop_test(tests, stored_moments_keep_low_orders_whole, 0, SEEDS);
    tcase_add_test(tests, keys_interleave_and_clamp);
    tcase_add_test(tests, rung_is_the_first_short_enough);
    Suite *suite = suite_create("gravity");
    suite_add_tcase(suite, tests);
    return run_suite(suite);
}
