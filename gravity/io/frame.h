/* What a snapshot's numbers mean. Tipsy leaves it to the parameter file, and HDF5 files say it themselves. */
#ifndef GRAVITY_IO_FRAME_H
#define GRAVITY_IO_FRAME_H

#include "math/cosmology.h"

/* In centimetres, grams and seconds. */
constexpr double KILOPARSEC = 3.085677581491367e21;
constexpr double SOLAR_MASS = 1.98841e33;
constexpr double NEWTON_CONSTANT = 6.6743e-8;
constexpr double KILOMETRE = 1e5;
constexpr double HUBBLE_UNIT = 100 * KILOMETRE / (1000 * KILOPARSEC); /* H0 over h */
constexpr double BOLTZMANN_PER_HYDROGEN_MASS = 1.380649e-16 / 1.67353e-24;

constexpr double DEFAULT_GAMMA = 5.0 / 3;

typedef struct {
    double kiloparsecs, solar_masses; /* the units; 0 if unknown. The unit of time makes G = 1 */
    double energy_per_degree;         /* the internal energy of gas over its temperature; 0 if unknown */
    /* What that came from. Each is 0 if it is unknown, and so has its default. */
    double adiabatic_index, molecular_weight, gas_constant;
    double box[3]; /* the sides, or 0 */
    bool periodic, comoving;
    double hubble; /* today's rate of expansion; 0 if unknown */
    double matter, lambda, radiation, quintessence, baryons;
} Frame;

/* The unit of velocity in cm/s, and that of time in seconds. */
double frame_speed(const Frame *frame);
double frame_seconds(const Frame *frame);
/* H0 over 100 km/s/Mpc. */
double frame_little_h(const Frame *frame);
/* Boltzmann's constant over the mass of hydrogen, or 1 if the units are unknown. */
double frame_gas_constant(const Frame *frame);
/* As the frame has it, or else by the defaults. */
double frame_energy_per_degree(const Frame *frame);
Cosmology frame_cosmology(const Frame *frame);

bool box_is_cube(const double sides[3]);
double longest_side(const double sides[3]);
/* The banner's line for a periodic box. */
void print_box(const double sides[3]);

/* One of the run's parameters. */
typedef struct {
    const char *name;
    double value;
} FrameParameter;

constexpr int MOST_FRAME_PARAMETERS = 17;
/* Lists those that the frame knows, and returns how many. */
int frame_parameters(const Frame *frame, FrameParameter parameters[MOST_FRAME_PARAMETERS]);

#endif
