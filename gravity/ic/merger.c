/* whimgrav ic merger: two disc galaxies on a parabolic orbit in the xy plane. */
#include "ic/galaxy.h"
#include "ic/generator.h"

enum { GALAXIES = 2 };

typedef struct {
    Generator generator;
    Galaxy galaxy;
    uint64_t counts[PART_COUNT][GALAXIES]; /* in the order of the file */
    double masses[GALAXIES];               /* over the model's */
    double tilts[GALAXIES];                /* in degrees */
    double positions[GALAXIES][3], velocities[GALAXIES][3];
} Merger;

/* About x for the first galaxy and y for the second, so that equal tilts give no mirror images. */
static void tilt(double vector[3], int which, double degrees)
{
    double cosine = cos(degrees * M_PI / 180);
    double sine = sin(degrees * M_PI / 180);
    double flat = vector[1 - which];
    vector[1 - which] = flat * cosine - vector[2] * sine;
    vector[2] = flat * sine + vector[2] * cosine;
}

static void draw_member(const void *model, uint64_t id, Record *record)
{
    const Merger *merger = model;
    Random random = random_for(merger->generator.seed, id);
    int group = 0;
    for (; id >= merger->counts[group / GALAXIES][group % GALAXIES]; group++)
        id -= merger->counts[group / GALAXIES][group % GALAXIES];
    GalaxyPart part = (GalaxyPart)(group / GALAXIES);
    int which = group % GALAXIES;
    galaxy_draw(&merger->galaxy, part, &random, record);
    tilt(record->position, which, merger->tilts[which]);
    tilt(record->velocity, which, merger->tilts[which]);
    /* A smaller galaxy has the same densities. */
    double size = cbrt(merger->masses[which]);
    for (int axis = 0; axis < 3; axis++) {
        record->position[axis] = size * record->position[axis] + merger->positions[which][axis];
        record->velocity[axis] = size * record->velocity[axis] + merger->velocities[which][axis];
    }
    record->traits.mass =
        (float)(merger->masses[which] * galaxy_mass(part) / (double)merger->counts[part][which]);
}

static void share_out(Merger *merger, uint64_t count)
{
    uint64_t *families = merger->generator.header.counts;
    families[FAMILY_DARK] = count / 2;
    families[FAMILY_STAR] = count - count / 2;
    uint64_t bulges = families[FAMILY_STAR] / 5;
    const uint64_t totals[PART_COUNT] = {families[FAMILY_DARK], bulges, families[FAMILY_STAR] - bulges};
    for (GalaxyPart part = 0; part < PART_COUNT; part++) {
        merger->counts[part][1] =
            (uint64_t)ceil((double)totals[part] * merger->masses[1] / (1 + merger->masses[1]));
        merger->counts[part][0] = totals[part] - merger->counts[part][1];
    }
}

/* As for two point masses. */
static void set_on_orbit(Merger *merger, double separation, double pericentre)
{
    double total = merger->masses[0] + merger->masses[1];
    double gravity = total * (galaxy_mass(PART_HALO) + galaxy_mass(PART_BULGE) + galaxy_mass(PART_DISC));
    double inwards = sqrt(2 * gravity * (separation - pericentre)) / separation;
    double around = sqrt(2 * gravity * pericentre) / separation;
    for (int which = 0; which < GALAXIES; which++) {
        double lever = (which ? merger->masses[0] : -merger->masses[1]) / total;
        merger->positions[which][0] = lever * separation;
        merger->velocities[which][0] = -lever * inwards;
        merger->velocities[which][1] = lever * around;
    }
}

bool merger_main(int argc, char **argv, Failure *failure)
{
    Merger merger = {.masses = {1, 1}, .tilts = {15, 45}};
    Generator *generator = &merger.generator;
    uint64_t count = 0;
    double separation = 60;
    double pericentre = 8;
    const Option options[] = {
        {"-n", "N", "the number of particles, half of them stars", .count = &count, .least = 100,
         .most = MOST_GENERATED, .required = true},
        {"--ratio", "R", "the second galaxy's mass over the first's (default 1)", .number = &merger.masses[1],
         .above_least = true, .most = 1},
        {"--separation", "KPC", "at the start (default 60)", .number = &separation, .above_least = true,
         .most = 1e6},
        {"--pericentre", "KPC", "the closest approach of two point masses (default 8)", .number = &pericentre,
         .most = 1e6},
        {"--tilt1", "DEGREES", "of the first disc to the orbit (default 15)", .number = &merger.tilts[0]},
        {"--tilt2", "DEGREES", "of the second disc (default 45)", .number = &merger.tilts[1]},
        {},
    };
    const Usage usage = {
        "ic merger", "-n N -o FILE [OPTION ...]",
        "Writes two disc galaxies with bulges and dark haloes, on a parabolic orbit. The units are\n"
        "1 kpc and 1e10 solar masses, and so 4.7 million years. The default softening is\n"
        "12 / N^(1/3).\n",
        .options = options};
    generator->destination.has_frame = true;
    if (!generator_parse(generator, &usage, argc, argv, failure))
        return false;
    if (generator->helped)
        return true;
    if (pericentre > separation)
        return FAIL(failure, "--pericentre is %g, but must be at most the separation, %g", pericentre,
                    separation);
    galaxy_prepare(&merger.galaxy);
    share_out(&merger, count);
    set_on_orbit(&merger, separation, pericentre);
    generator->header.frame = (Frame){.kiloparsecs = 1, .solar_masses = 1e10};
    generator->destination.suggestions = "dDelta = 2\nnSteps = 100\ndEta = 0.2\n";
    generator->draw = draw_member;
    generator->model = &merger;
    generator->is_centred = true;
    return generator_write(generator, "a galaxy merger", 12 / cbrt((double)count), failure);
}
