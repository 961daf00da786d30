#include "ic/plummer.h"

#include <math.h>

/* Leaves out 0.015% of the mass, whose stray particles would set the size of the tree. */
#define OUTER_RADIUS 100.0

/* The SplitMix64 generator of Steele, Lea and Flood. */
static uint64_t next_bits(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* Between 0 and 1, and never either. */
static double next_uniform(uint64_t *state)
{
    return ((double)(next_bits(state) >> 12) + 0.5) * 0x1p-52;
}

static void point_anywhere(uint64_t *state, double length, double vector[3])
{
    double height = 2 * next_uniform(state) - 1;
    double angle = 2 * M_PI * next_uniform(state);
    double across = length * sqrt(1 - height * height);
    vector[0] = across * cos(angle);
    vector[1] = across * sin(angle);
    vector[2] = length * height;
}

/* The speed over the escape speed, q, has the density q^2 (1 - q^2)^(7/2), which stays below 0.0923. */
static double draw_escape_fraction(uint64_t *state)
{
    for (;;) {
        double q = next_uniform(state);
        double bound = 1 - q * q;
        if (0.0923 * next_uniform(state) < q * q * bound * bound * bound * sqrt(bound))
            return q;
    }
}

void plummer_draw(uint64_t seed, uint64_t id, double position[3], double velocity[3])
{
    uint64_t mixed = next_bits(&seed) + id;
    uint64_t state = next_bits(&mixed);
    /* The mass within r is s^3, where s = r / sqrt(1 + r^2). */
    double s = cbrt(next_uniform(&state)) * OUTER_RADIUS / sqrt(1 + OUTER_RADIUS * OUTER_RADIUS);
    double depth = sqrt(1 - s * s); /* minus the potential */
    point_anywhere(&state, s / depth, position);
    point_anywhere(&state, draw_escape_fraction(&state) * sqrt(2 * depth), velocity);
}

double plummer_softening(uint64_t count)
{
    return 0.5 / cbrt(fmax((double)count, 1));
}
