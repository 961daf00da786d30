/* whimgrav ic blast: Sedov's point explosion in a periodic box, with the side, the density and the energy all
 * 1. */
#include "ic/gas.h"

typedef struct {
    uint64_t side; /* in particles */
    double ambient_pressure;
} Blast;

/* Of the energy, for the particle at the origin and its 26 neighbours. */
static double share_at(const double position[3], double spacing)
{
    double share = 1;
    for (int axis = 0; axis < 3; axis++) {
        double steps = round(fabs(position[axis]) / spacing);
        share *= steps == 0 ? 0.5 : steps == 1 ? 0.25 : 0;
    }
    return share;
}

static void draw_parcel(const void *model, uint64_t id, Record *record)
{
    const Blast *blast = model;
    double spacing = 1 / (double)blast->side;
    double mass = pow(spacing, 3);
    double corner = -(floor((double)blast->side / 2) + 0.5) * spacing;
    place_on_lattice(record, id, blast->side, spacing, (double[]){corner, corner, corner});
    fill_with_gas(record, mass, 1,
                  blast->ambient_pressure + share_at(record->position, spacing) / mass / 1.5);
}

bool blast_main(int argc, char **argv, Failure *failure)
{
    Blast blast = {.ambient_pressure = 1e-5};
    const Option options[] = {
        {"--grid", "N", "particles along each side", .count = &blast.side, .least = 3, .most = 8192,
         .required = true},
        {"--pressure", "P", "of the gas around (default 1e-5)", .number = &blast.ambient_pressure,
         .most = 1e30},
        {},
    };
    const Usage usage = {
        "ic blast", "--grid N -o FILE [OPTION ...]",
        "Writes Sedov's blast wave: a periodic box of cold gas, with 27 hot particles in the\n"
        "middle. The side, the density and the added energy are 1.\n",
        .options = options};
    Generator generator = {.destination.needs_suggestions = true, .draw = draw_parcel, .model = &blast};
    if (!generator_parse(&generator, &usage, argc, argv, failure))
        return false;
    generator.header.counts[FAMILY_GAS] = blast.side * blast.side * blast.side;
    generator.header.frame = (Frame){.box = {1, 1, 1}, .periodic = true};
    generator.destination.suggestions = "bDoGravity = 0\ndDelta = 0.005\nnSteps = 10\n";
    return generator.helped || generator_write(&generator, "a blast wave", 0.1 / (double)blast.side, failure);
}
