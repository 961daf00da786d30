#include "ic/galaxy.h"

#include <gsl/gsl_sf_bessel.h>

/* The spheroids have Hernquist's profile, and the disc is exponential. Each ends at `edge`. */
static const struct {
    double mass, scale, edge;
} parts[PART_COUNT] = {[PART_HALO] = {40, 16, 120}, [PART_BULGE] = {1, 0.7, 15}, [PART_DISC] = {4, 3, 21}};

constexpr double DISC_HEIGHT = 0.6; /* of a sech^2 profile */
constexpr double TOOMRE_Q = 1.5;
constexpr double INNER_RADIUS = 1e-3;

static double table_step(void)
{
    return log(parts[PART_HALO].edge / INNER_RADIUS) / (GALAXY_RADII - 1);
}

static double radius_at(double place)
{
    return INNER_RADIUS * exp(place * table_step());
}

static double look_up(const double table[GALAXY_RADII], double radius)
{
    double place = fmin(log(fmax(radius / INNER_RADIUS, 1)) / table_step(), GALAXY_RADII - 1.001);
    int below = (int)place;
    return table[below] + (place - below) * (table[below + 1] - table[below]);
}

double galaxy_mass(GalaxyPart part)
{
    return parts[part].mass;
}

/* The share of a part's mass within a radius, if it had no edge. */
static double share_within(GalaxyPart part, double radius)
{
    double x = radius / parts[part].scale;
    return part == PART_DISC ? 1 - (1 + x) * exp(-x) : x * x / ((1 + x) * (1 + x));
}

static double mass_within(GalaxyPart part, double radius)
{
    return parts[part].mass * fmin(share_within(part, radius) / share_within(part, parts[part].edge), 1);
}

/* In arbitrary units. */
static double spheroid_density(GalaxyPart part, double radius)
{
    return radius < parts[part].edge ? 1 / (radius * pow(radius + parts[part].scale, 3)) : 0;
}

static double surface_density(double radius)
{
    double scale = parts[PART_DISC].scale;
    return parts[PART_DISC].mass * exp(-radius / scale) / (2 * M_PI * scale * scale);
}

/* Integrates Jeans's equation inwards, with the disc's mass spread over spheres. */
static void support_spheroids(Galaxy *galaxy)
{
    double pressures[PART_DISC] = {};
    double depth = (parts[0].mass + parts[1].mass + parts[2].mass) / parts[PART_HALO].edge;
    for (int i = GALAXY_RADII - 1; i >= 0; i--) {
        double middle = radius_at(i - 0.5);
        double drop = 0;
        for (GalaxyPart part = 0; part < PART_COUNT; part++)
            drop += mass_within(part, middle) / middle * table_step();
        galaxy->depth[i] = depth;
        depth += drop;
        for (GalaxyPart part = 0; part < PART_DISC; part++) {
            galaxy->variances[part][i] =
                pressures[part] > 0 ? pressures[part] / spheroid_density(part, radius_at(i)) : 0;
            pressures[part] += spheroid_density(part, middle) * drop;
        }
    }
}

/* The square of the circular speed. The disc's is Freeman's, weakened for its thickness. */
static double circular_speed2(double radius)
{
    double y = radius / (2 * parts[PART_DISC].scale);
    double bessels = gsl_sf_bessel_I0_scaled(y) * gsl_sf_bessel_K0_scaled(y) -
                     gsl_sf_bessel_I1_scaled(y) * gsl_sf_bessel_K1_scaled(y);
    double thin = 2 * parts[PART_DISC].mass / parts[PART_DISC].scale * y * y * bessels;
    double lost = 2 * M_PI * M_LN2 * surface_density(radius) * radius * DISC_HEIGHT / parts[PART_DISC].scale;
    return (mass_within(PART_HALO, radius) + mass_within(PART_BULGE, radius)) / radius + thin - lost;
}

/* In the epicyclic approximation, with asymmetric drift. */
static void support_disc(Galaxy *galaxy)
{
    for (int i = 0; i < GALAXY_RADII; i++) {
        double radius = radius_at(i);
        double speed2 = circular_speed2(radius);
        double slope = log(circular_speed2(radius_at(i + 1)) / speed2) / table_step();
        double flattening = (2 + slope) / 4; /* (kappa / 2 Omega)^2 */
        double kappa = 2 * sqrt(flattening * speed2) / radius;
        double spread = TOOMRE_Q * 3.36 * surface_density(radius) / kappa;
        double drift = spread * spread * (1 - flattening - 2 * radius / parts[PART_DISC].scale);
        galaxy->radial_spread[i] = spread;
        galaxy->azimuthal_spread[i] = spread * sqrt(flattening);
        galaxy->rotation[i] = sqrt(fmax(speed2 + drift, 0));
    }
}

void galaxy_prepare(Galaxy *galaxy)
{
    support_spheroids(galaxy);
    support_disc(galaxy);
}

static void draw_in_spheroid(const Galaxy *galaxy, GalaxyPart part, Random *random, Record *record)
{
    double root = sqrt(next_uniform(random) * share_within(part, parts[part].edge));
    double radius = parts[part].scale * root / (1 - root);
    point_anywhere(random, radius, record->position);
    double spread = sqrt(look_up(galaxy->variances[part], radius));
    double most_speed2 = 0.9 * 2 * look_up(galaxy->depth, radius);
    double speed2;
    do {
        speed2 = 0;
        for (int axis = 0; axis < 3; axis++) {
            record->velocity[axis] = spread * next_gaussian(random);
            speed2 += record->velocity[axis] * record->velocity[axis];
        }
    } while (speed2 > most_speed2);
}

static void draw_in_disc(const Galaxy *galaxy, Random *random, Record *record)
{
    /* The sum of two exponential variates has the density r exp(-r). */
    double radius;
    do
        radius = -parts[PART_DISC].scale * log(next_uniform(random) * next_uniform(random));
    while (radius > parts[PART_DISC].edge);
    double angle = 2 * M_PI * next_uniform(random);
    double outwards = look_up(galaxy->radial_spread, radius) * next_gaussian(random);
    double around =
        look_up(galaxy->rotation, radius) + look_up(galaxy->azimuthal_spread, radius) * next_gaussian(random);
    record->position[0] = radius * cos(angle);
    record->position[1] = radius * sin(angle);
    record->position[2] = DISC_HEIGHT * atanh(2 * next_uniform(random) - 1);
    record->velocity[0] = outwards * cos(angle) - around * sin(angle);
    record->velocity[1] = outwards * sin(angle) + around * cos(angle);
    /* The disc holds itself up, and the spheroids press on it with a mean z^2 of (pi height)^2 / 12. */
    double pressing = (mass_within(PART_HALO, radius) + mass_within(PART_BULGE, radius)) /
                      pow(hypot(radius, DISC_HEIGHT), 3) * pow(M_PI * DISC_HEIGHT, 2) / 12;
    record->velocity[2] =
        sqrt(M_PI * surface_density(radius) * DISC_HEIGHT + pressing) * next_gaussian(random);
}

void galaxy_draw(const Galaxy *galaxy, GalaxyPart part, Random *random, Record *record)
{
    if (part == PART_DISC)
        draw_in_disc(galaxy, random, record);
    else
        draw_in_spheroid(galaxy, part, random, record);
}
