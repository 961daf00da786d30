/* What all kinds of initial conditions share: some options, and writing particles drawn one by one. */
#ifndef GRAVITY_IC_GENERATOR_H
#define GRAVITY_IC_GENERATOR_H

#include "tools/destination.h"
#include "tools/tools.h"

/* Gets a record of zeros. Several threads call it, and may ask for an id more than once. */
typedef void Draw(const void *model, uint64_t id, Record *record);

typedef struct {
    /* From the command line. */
    bool helped;
    Destination destination;
    uint64_t seed;
    double softening; /* negative unless given */
    /* For the kind to fill in. */
    SnapshotHeader header;
    Draw *draw;
    const void *model;
    bool is_centred; /* puts the centre of mass at rest at the origin */
} Generator;

/* As many as tipsy can count. */
constexpr double MOST_GENERATED = 0x1p40 - 1;
#define COUNT_OPTION(place) \
    {"-n", "N", "the number of particles", .count = (place), .most = MOST_GENERATED, .required = true}

/* Adds the shared options to the kind's, and checks the output's name. The generator starts as zeros, but for
 * its destination's two switches. */
bool generator_parse(Generator *generator, const Usage *usage, int argc, char **argv, Failure *failure);
/* Uses `softening` unless the user gave another. `title` is like "a Plummer sphere". */
bool generator_write(Generator *generator, const char *title, double softening, Failure *failure);

ToolMain plummer_main, uniform_main, merger_main, zeldovich_main, collapse_main, tube_main, blast_main;

#endif
