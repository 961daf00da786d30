/* whimgrav ic blast: Sedov's point explosion in a periodic box, with the side, the density and the energy all
 * 1. */
#include "ic/gas.h"

typedef struct {
    uint64_t side; /* in cells */
    double ambient_pressure;
    double total_weight;
} Blast;

/* The hot particles must outnumber a particle's neighbours, or they take the density of the shell around them
 * and never cool. This many cells hold 65. */
constexpr double HOT_RADIUS = 2.1;
constexpr uint64_t LEAST_SIDE = 5;

/* With a particle at the origin. Returns the particle's weight in sharing out the energy. */
static double place(Record *record, uint64_t id, uint64_t side, double spacing)
{
    double corner = -(floor((double)side / 2) + 0.25) * spacing;
    place_on_lattice(record, id, side, spacing, (double[]){corner, corner, corner});
    const double *x = record->position;
    double inside = 1 - (x[0] * x[0] + x[1] * x[1] + x[2] * x[2]) / pow(HOT_RADIUS * spacing, 2);
    return fmax(inside, 0);
}

static void draw_parcel(const void *model, uint64_t id, Record *record)
{
    const Blast *blast = model;
    double spacing = 1 / (double)blast->side;
    double mass = pow(spacing, 3) / 2;
    double energy = place(record, id, blast->side, spacing) / blast->total_weight;
    fill_with_gas(record, mass, 1, blast->ambient_pressure + energy / mass / 1.5);
}

bool blast_main(int argc, char **argv, Failure *failure)
{
    Blast blast = {.ambient_pressure = 1e-5};
    const Option options[] = {
        {"--grid", "N", "cells of two particles along each side", .count = &blast.side, .least = LEAST_SIDE,
         .most = 4096, .required = true},
        {"--pressure", "P", "of the gas around (default 1e-5)", .number = &blast.ambient_pressure,
         .most = 1e30},
        {},
    };
    const Usage usage = {
        "ic blast", "--grid N -o FILE [OPTION ...]",
        "Writes Sedov's blast wave: a periodic box of cold gas, with 65 hot particles in the\n"
        "middle. The side, the density and the added energy are 1.\n",
        .options = options};
    Generator generator = {.destination.needs_suggestions = true, .draw = draw_parcel, .model = &blast};
    if (!generator_parse(&generator, &usage, argc, argv, failure))
        return false;
    for (uint64_t id = 0; id < 2 * LEAST_SIDE * LEAST_SIDE * LEAST_SIDE; id++)
        blast.total_weight += place(&(Record){}, id, LEAST_SIDE, 1);
    generator.header.counts[FAMILY_GAS] = 2 * blast.side * blast.side * blast.side;
    generator.header.frame = (Frame){.box = {1, 1, 1}, .periodic = true};
    generator.destination.suggestions = "bDoGravity = 0\nbEpsAccStep = 0\ndDelta = 0.005\nnSteps = 10\n";
    return generator.helped || generator_write(&generator, "a blast wave", 0.1 / (double)blast.side, failure);
}
