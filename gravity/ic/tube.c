/* whimgrav ic tube: Sod's shock tube, and its mirror image to close the periodic box. */
#include "ic/gas.h"

#include <inttypes.h>

/* Of the dense half, in cells. The thin half has twice the spacing. */
typedef struct {
    uint64_t length, width;
} Tube;

static void draw_parcel(const void *model, uint64_t id, Record *record)
{
    const Tube *tube = model;
    uint64_t dense_count = 2 * tube->length * tube->width * tube->width;
    double spacing = 1 / (double)tube->length;
    double wall = -(double)tube->width * spacing / 2;
    if (id < dense_count) {
        place_on_lattice(record, id, tube->width, spacing, (double[]){-1, wall, wall});
        fill_with_gas(record, pow(spacing, 3) / 2, 1, 1);
    } else {
        place_on_lattice(record, id - dense_count, tube->width / 2, 2 * spacing, (double[]){0, wall, wall});
        fill_with_gas(record, pow(spacing, 3) / 2, 0.125, 0.1);
    }
}

bool tube_main(int argc, char **argv, Failure *failure)
{
    Tube tube = {.width = 8};
    const Option options[] = {
        {"--grid", "N", "cells of two particles along the dense half; even", .count = &tube.length,
         .least = 2, .most = 1 << 20, .required = true},
        {"--width", "N", "and across it; even (default 8)", .count = &tube.width, .least = 2, .most = 256},
        {},
    };
    const Usage usage = {
        "ic tube", "--grid N -o FILE [OPTION ...]",
        "Writes Sod's shock tube in a periodic box. The density and the pressure are 1 from\n"
        "x = -1 to 0, and 0.125 and 0.1 from 0 to 1.\n",
        .options = options};
    Generator generator = {.destination.needs_suggestions = true, .draw = draw_parcel, .model = &tube};
    if (!generator_parse(&generator, &usage, argc, argv, failure))
        return false;
    if (generator.helped)
        return true;
    if (tube.length % 2 || tube.width % 2)
        return FAIL(failure, "--grid is %" PRIu64 " and --width is %" PRIu64 ", but both must be even",
                    tube.length, tube.width);
    double width = (double)tube.width / (double)tube.length;
    generator.header.counts[FAMILY_GAS] = tube.length * tube.width * tube.width / 4 * 9;
    generator.header.frame = (Frame){.box = {2, width, width}, .periodic = true};
    generator.destination.suggestions = "bDoGravity = 0\nbEpsAccStep = 0\ndDelta = 0.02\nnSteps = 10\n";
    return generator_write(&generator, "a shock tube", 0.1 / (double)tube.length, failure);
}
