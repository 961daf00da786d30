#include "io/ages.h"

#include "io/memory.h"

#include <gsl/gsl_spline.h>
#include <math.h>

enum { KNOTS = 400 };

/* Each logarithm as a function of the other. */
struct Ages {
    gsl_spline *age, *expansion;
};

Ages *ages_create(const Cosmology *cosmology, double expansion)
{
    double expansions[KNOTS];
    double ages[KNOTS];
    /* A spline is least exact at its ends, so go on past the present if the universe does. */
    size_t count = 0;
    for (; count < KNOTS; count++) {
        expansions[count] = log(expansion) + 0.03 * ((double)count - (KNOTS - 20));
        ages[count] = log(cosmology_age(cosmology, exp(expansions[count])));
        if (!isfinite(ages[count]) || (count && !(ages[count] > ages[count - 1])))
            break;
    }
    if (count <= KNOTS - 20)
        return nullptr;
    Ages *table = allocate(1, sizeof *table);
    *table = (Ages){gsl_spline_alloc(gsl_interp_cspline, count), gsl_spline_alloc(gsl_interp_cspline, count)};
    gsl_spline_init(table->age, expansions, ages, count);
    gsl_spline_init(table->expansion, ages, expansions, count);
    return table;
}

void ages_destroy(Ages *ages)
{
    if (!ages)
        return;
    gsl_spline_free(ages->age);
    gsl_spline_free(ages->expansion);
    free(ages);
}

/* Beyond the table, a power law. */
static double look_up(const gsl_spline *spline, double value)
{
    if (value == 0 || !isfinite(value))
        return value;
    double wanted = log(fabs(value));
    double within = fmin(fmax(wanted, spline->x[0]), spline->x[spline->size - 1]);
    double found = gsl_spline_eval(spline, within, nullptr);
    if (wanted != within)
        found += (wanted - within) * gsl_spline_eval_deriv(spline, within, nullptr);
    return copysign(exp(found), value);
}

double age_at(const Ages *ages, double expansion)
{
    return look_up(ages->age, expansion);
}

double expansion_at(const Ages *ages, double age)
{
    return look_up(ages->expansion, age);
}
