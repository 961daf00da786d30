#include "io/frame.h"

#include <math.h>
#include <stdio.h>

double frame_speed(const Frame *frame)
{
    return sqrt(NEWTON_CONSTANT * frame->solar_masses * SOLAR_MASS / (frame->kiloparsecs * KILOPARSEC));
}

double frame_seconds(const Frame *frame)
{
    return frame->kiloparsecs * KILOPARSEC / frame_speed(frame);
}

double frame_little_h(const Frame *frame)
{
    return frame->hubble / frame_seconds(frame) / HUBBLE_UNIT;
}

double frame_gas_constant(const Frame *frame)
{
    return frame->kiloparsecs > 0 ? BOLTZMANN_PER_HYDROGEN_MASS / pow(frame_speed(frame), 2) : 1;
}

double frame_energy_per_degree(const Frame *frame)
{
    return frame->energy_per_degree != 0 ? frame->energy_per_degree : 1.5 * frame_gas_constant(frame);
}

Cosmology frame_cosmology(const Frame *frame)
{
    return (Cosmology){.comoving = frame->comoving,
                       .hubble = frame->hubble,
                       .matter = frame->matter,
                       .radiation = frame->radiation,
                       .quintessence = frame->quintessence,
                       .lambda = frame->lambda};
}

bool box_is_cube(const double sides[3])
{
    return sides[1] == sides[0] && sides[2] == sides[0];
}

double longest_side(const double sides[3])
{
    return fmax(sides[0], fmax(sides[1], sides[2]));
}

void print_box(const double sides[3])
{
    if (box_is_cube(sides))
        printf("Box:       periodic, with side %.10g\n", sides[0]);
    else
        printf("Box:       periodic, %.10g x %.10g x %.10g\n", sides[0], sides[1], sides[2]);
}

/* Some files have these in single precision. */
static bool is_unusual(double value, double usual)
{
    return value > 0 && fabs(value / usual - 1) > 1e-7;
}

int frame_parameters(const Frame *frame, FrameParameter parameters[MOST_FRAME_PARAMETERS])
{
    bool has_cosmology = frame->comoving && frame->hubble > 0;
    bool is_cube = box_is_cube(frame->box);
    const struct {
        bool is_known;
        FrameParameter parameter;
    } all[] = {
        {frame->kiloparsecs > 0, {"dKpcUnit", frame->kiloparsecs}},
        {frame->kiloparsecs > 0, {"dMsolUnit", frame->solar_masses}},
        {true, {"bPeriodic", frame->periodic}},
        {is_cube && frame->box[0] > 0, {"dPeriod", frame->box[0]}},
        {!is_cube, {"dxPeriod", frame->box[0]}},
        {!is_cube, {"dyPeriod", frame->box[1]}},
        {!is_cube, {"dzPeriod", frame->box[2]}},
        {true, {"bComove", frame->comoving}},
        {has_cosmology, {"dHubble0", frame->hubble}},
        {has_cosmology, {"dOmega0", frame->matter}},
        {has_cosmology, {"dLambda", frame->lambda}},
        {has_cosmology && frame->radiation != 0, {"dOmegaRad", frame->radiation}},
        {has_cosmology && frame->quintessence != 0, {"dQuintess", frame->quintessence}},
        {has_cosmology && frame->baryons != 0, {"dOmegab", frame->baryons}},
        {is_unusual(frame->adiabatic_index, DEFAULT_GAMMA), {"dConstGamma", frame->adiabatic_index}},
        {is_unusual(frame->molecular_weight, 1), {"dMeanMolWeight", frame->molecular_weight}},
        {is_unusual(frame->gas_constant, frame_gas_constant(frame)), {"dGasConst", frame->gas_constant}},
    };
    static_assert(sizeof all / sizeof *all <= MOST_FRAME_PARAMETERS);
    int count = 0;
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        if (all[i].is_known)
            parameters[count++] = all[i].parameter;
    return count;
}
