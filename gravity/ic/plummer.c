/* whimgrav ic plummer: a star cluster in equilibrium, with G, the mass and the scale radius all 1. */
#include "ic/generator.h"
#include "math/random.h"

/* The speed over the escape speed, q, has the density q^2 (1 - q^2)^(7/2), which stays below 0.0923. */
static double draw_escape_fraction(Random *random)
{
    for (;;) {
        double q = next_uniform(random);
        double bound = 1 - q * q;
        if (0.0923 * next_uniform(random) < q * q * bound * bound * bound * sqrt(bound))
            return q;
    }
}

static void draw_star(const void *model, uint64_t id, Record *record)
{
    /* Leaves out 0.015% of the mass, whose stray particles would set the size of the tree. */
    constexpr double outer_radius = 100;
    const Generator *generator = model;
    Random random = random_for(generator->seed, id);
    /* The mass within r is s^3, where s = r / sqrt(1 + r^2). */
    double s = cbrt(next_uniform(&random)) * outer_radius / sqrt(1 + outer_radius * outer_radius);
    double depth = sqrt(1 - s * s); /* minus the potential */
    point_anywhere(&random, s / depth, record->position);
    point_anywhere(&random, draw_escape_fraction(&random) * sqrt(2 * depth), record->velocity);
    record->traits.mass = (float)(1 / (double)snapshot_count(&generator->header));
}

bool plummer_main(int argc, char **argv, Failure *failure)
{
    uint64_t count = 0;
    const Option options[] = {COUNT_OPTION(&count), {}};
    const Usage usage = {"ic plummer", "-n N -o FILE [OPTION ...]",
                         "Writes a Plummer sphere in equilibrium. G, the mass and the scale radius are 1.\n"
                         "The default softening is 0.5 / N^(1/3).\n",
                         .options = options};
    Generator generator = {};
    if (!generator_parse(&generator, &usage, argc, argv, failure))
        return false;
    generator.header.counts[FAMILY_DARK] = count;
    generator.draw = draw_star;
    generator.model = &generator;
    generator.is_centred = true;
    /* A third of the spacing at the centre damps encounters, and hardly disturbs the equilibrium. */
    return generator.helped ||
           generator_write(&generator, "a Plummer sphere", 0.5 / cbrt(fmax((double)count, 1)), failure);
}
