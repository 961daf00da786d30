/* whimgrav ic uniform: random points in a sphere or a cube. */
#include "ic/generator.h"
#include "math/random.h"

enum { SPHERE, CUBE };

typedef struct {
    Generator generator;
    uint64_t count;
    int shape;
    double dispersion;
} Uniform;

static void draw_point(const void *model, uint64_t id, Record *record)
{
    const Uniform *uniform = model;
    Random random = random_for(uniform->generator.seed, id);
    if (uniform->shape == SPHERE)
        point_anywhere(&random, cbrt(next_uniform(&random)), record->position);
    for (int axis = 0; uniform->shape == CUBE && axis < 3; axis++)
        record->position[axis] = next_uniform(&random) - 0.5;
    for (int axis = 0; uniform->dispersion > 0 && axis < 3; axis++)
        record->velocity[axis] = uniform->dispersion * next_gaussian(&random);
    record->traits.mass = (float)(1 / (double)uniform->count);
}

bool uniform_main(int argc, char **argv, Failure *failure)
{
    Uniform uniform = {};
    Generator *generator = &uniform.generator;
    const Option options[] = {
        COUNT_OPTION(&uniform.count),
        {"--shape", "sphere|cube", "of radius 1 (default), or of side 1", .choice = &uniform.shape},
        {"--dispersion", "S", "of each component of the velocity (default 0)", .number = &uniform.dispersion,
         .most = 1e30},
        {},
    };
    const Usage usage = {"ic uniform", "-n N -o FILE [OPTION ...]",
                         "Scatters particles evenly about the origin. G and the total mass are 1.\n"
                         "The default softening is a tenth of their spacing.\n",
                         .options = options};
    if (!generator_parse(generator, &usage, argc, argv, failure))
        return false;
    generator->header.counts[FAMILY_DARK] = uniform.count;
    generator->draw = draw_point;
    generator->model = &uniform;
    double spacing = cbrt((uniform.shape == SPHERE ? 4 * M_PI / 3 : 1) / fmax((double)uniform.count, 1));
    return generator->helped ||
           generator_write(generator, uniform.shape == SPHERE ? "a uniform sphere" : "a uniform cube",
                           spacing / 10, failure);
}
