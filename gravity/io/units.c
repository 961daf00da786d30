#include "io/units.h"

#include "math/portable.h"

/* The n for which 4^n is nearest: with even powers of two, the square root in the unit of time is exact. */
static int power_of_four_near(double value)
{
    /* Keeps every derived unit within the range of a double. */
    const int largest = 150;
    if (value <= 0)
        return 0;
    double power = floor((logb(value) + 1) / 2);
    return (int)LESSER(GREATER(power, -largest), largest);
}

Units units_for(double size, double total_mass)
{
    int length = power_of_four_near(size);
    int mass = power_of_four_near(total_mass);
    return (Units){
        .length = ldexp(1, 2 * length),
        .mass = ldexp(1, 2 * mass),
        .time = ldexp(1, 3 * length - mass),
        .velocity = ldexp(1, mass - length),
        .acceleration = ldexp(1, 2 * mass - 4 * length),
        .potential = ldexp(1, 2 * mass - 2 * length),
    };
}

Units units_without_gravity(double size, double total_mass, double speed2)
{
    Units units = units_for(size, speed2 > 0 ? speed2 * (size > 0 ? size : 1) : total_mass);
    units.mass = units_for(size, total_mass).mass;
    return units;
}
