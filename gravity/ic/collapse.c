/* whimgrav ic collapse: Evrard's cold sphere of gas, with G, the mass and the radius all 1. */
#include "ic/gas.h"
#include "math/random.h"

typedef struct {
    Generator generator;
    uint64_t count;
    double shell_count;
} Sphere;

/* The particles lie on shells, which would be evenly spaced in a uniform sphere. */
static uint64_t first_on_shell(const Sphere *sphere, double shell)
{
    return (uint64_t)round((double)sphere->count * pow(shell / sphere->shell_count, 3));
}

/* Mirrors in two random planes, so that the shells' patterns do not line up. */
static void turn_at_random(Random *random, double vector[3])
{
    for (int mirror = 0; mirror < 2; mirror++) {
        double normal[3];
        point_anywhere(random, 1, normal);
        double along = normal[0] * vector[0] + normal[1] * vector[1] + normal[2] * vector[2];
        for (int axis = 0; axis < 3; axis++)
            vector[axis] -= 2 * along * normal[axis];
    }
}

static void draw_parcel(const void *model, uint64_t id, Record *record)
{
    const Sphere *sphere = model;
    double count = (double)sphere->count;
    double shell = floor(sphere->shell_count * cbrt((double)id / count));
    while (first_on_shell(sphere, shell + 1) <= id)
        shell++;
    while (first_on_shell(sphere, shell) > id)
        shell--;
    double first = (double)first_on_shell(sphere, shell), end = (double)first_on_shell(sphere, shell + 1);
    /* The mass within r is r^2. A spiral of golden angles covers the shell evenly. */
    double radius = sqrt((first + end) / 2 / count);
    double height = 2 * ((double)id - first + 0.5) / (end - first) - 1;
    double angle = M_PI * (3 - sqrt(5)) * ((double)id - first);
    double across = radius * sqrt(1 - height * height);
    record->position[0] = across * cos(angle);
    record->position[1] = across * sin(angle);
    record->position[2] = radius * height;
    Random random = random_for(sphere->generator.seed, (uint64_t)shell);
    turn_at_random(&random, record->position);
    constexpr double thermal_energy = 0.05;
    double density = 1 / (2 * M_PI * radius);
    fill_with_gas(record, 1 / count, density, density * thermal_energy / 1.5);
}

bool collapse_main(int argc, char **argv, Failure *failure)
{
    Sphere sphere = {.generator.destination.needs_suggestions = true};
    Generator *generator = &sphere.generator;
    const Option options[] = {COUNT_OPTION(&sphere.count), {}};
    const Usage usage = {
        "ic collapse", "-n N -o FILE [OPTION ...]",
        "Writes Evrard's sphere of gas at rest, with a density that goes as 1 / r and a\n"
        "thermal energy of 0.05. G, the mass and the radius are 1. The default softening is\n"
        "0.2 / N^(1/3).\n",
        .options = options};
    if (!generator_parse(generator, &usage, argc, argv, failure))
        return false;
    double per_side = cbrt(fmax((double)sphere.count, 1));
    /* The shells are then as far apart as the particles on them. */
    sphere.shell_count = ceil(per_side * cbrt(27 / (16 * M_PI)));
    generator->header.counts[FAMILY_GAS] = sphere.count;
    generator->destination.suggestions = "dDelta = 0.025\nnSteps = 32\ndEta = 0.2\n";
    generator->draw = draw_parcel;
    generator->model = &sphere;
    return generator->helped || generator_write(generator, "a sphere of gas", 0.2 / per_side, failure);
}
