/* whimgrav ic zeldovich: a periodic piece of the early universe, in first-order perturbation theory. */
#include "ic/field.h"
#include "ic/generator.h"
#include "ic/spectrum.h"
#include "io/memory.h"

#include <gsl/gsl_integration.h>
#include <math.h>
#include <stdio.h>

constexpr double DEFAULT_SIGMA8 = 0.81;
constexpr double DEFAULT_INDEX = 0.965;

typedef struct {
    Generator generator;
    /* From the command line; NaN until given. */
    uint64_t side;
    const char *table;
    double box, redshift, little_h, matter, lambda, baryons, sigma8, spectral_index;

    DisplacementField field;
    double growth_rate; /* a velocity over its displacement */
    float mass;
} Universe;

static void draw_displaced(const void *model, uint64_t id, Record *record)
{
    const Universe *universe = model;
    double displacement[3];
    displacement_of(&universe->field, id, record->position, displacement);
    for (int axis = 0; axis < 3; axis++) {
        double position = record->position[axis] + displacement[axis];
        record->position[axis] = position - floor(position + 0.5);
        record->velocity[axis] = universe->growth_rate * displacement[axis];
    }
    record->traits.mass = universe->mass;
}

/* In the root of a, where it is smooth. */
static double growth_integrand(double root, void *cosmology)
{
    return 2 * root / pow(cosmology_epoch(cosmology, root * root).rate, 3);
}

typedef struct {
    double factor, rate; /* D, and dD/dt over D */
} Growth;

/* With only matter, curvature and Lambda, D is H times the integral of da / (a H)^3 (Heath 1977). */
static Growth growth_at(Cosmology cosmology, double a)
{
    gsl_integration_glfixed_table *nodes = gsl_integration_glfixed_table_alloc(128);
    double integral =
        gsl_integration_glfixed(&(gsl_function){growth_integrand, &cosmology}, 0, sqrt(a), nodes);
    gsl_integration_glfixed_table_free(nodes);
    double rate = cosmology_epoch(&cosmology, a).rate;
    double curvature = 1 - cosmology.matter - cosmology.lambda;
    double slope = (a / (rate * integral) - 1.5 * cosmology.matter / a - curvature) / (rate * rate);
    return (Growth){rate / a * integral, slope * cosmology.hubble * rate / a};
}

/* The box and the critical density are 1, as ChaNGa's users have them. */
static Frame frame_of(const Universe *universe)
{
    double side = universe->box * 1000 / universe->little_h;
    double hubble = sqrt(8 * M_PI / 3);
    double density = pow(universe->little_h * HUBBLE_UNIT / hubble, 2) / NEWTON_CONSTANT;
    return (Frame){.kiloparsecs = side,
                   .solar_masses = density * pow(side * KILOPARSEC, 3) / SOLAR_MASS,
                   .box = {1, 1, 1},
                   .periodic = true,
                   .comoving = true,
                   .hubble = hubble,
                   .matter = universe->matter,
                   .lambda = isnan(universe->lambda) ? 1 - universe->matter : universe->lambda,
                   .baryons = universe->baryons};
}

static bool check_coverage(const Universe *universe, const Spectrum *spectrum, Failure *failure)
{
    uint64_t most_cycles = (universe->side - 1) / 2;
    double least = 2 * M_PI / universe->box;
    double most = least * sqrt(3) * (double)most_cycles;
    if (!isnan(universe->sigma8)) {
        least = fmin(least, 0.01);
        most = fmax(most, 2);
    }
    double first = spectrum->rows[0].wavenumber;
    double last = spectrum->rows[spectrum->count - 1].wavenumber;
    return (first <= least && last >= most) ||
           FAIL(failure, "%s: covers k from %g to %g h/Mpc, but this box%s needs %g to %g",
                universe->table ? universe->table : "the built-in spectrum", first, last,
                isnan(universe->sigma8) ? "" : " with --sigma8", least, most);
}

static bool displace_and_write(Universe *universe, const Spectrum *spectrum, Failure *failure)
{
    Generator *generator = &universe->generator;
    Cosmology cosmology = frame_cosmology(&generator->header.frame);
    Growth growth = growth_at(cosmology, generator->header.time);
    double scale = growth.factor / growth_at(cosmology, 1).factor;
    if (!(scale > 0) || isnan(cosmology_age(&cosmology, 1)))
        return FAIL(failure, "with this --omega and --lambda, no big bang leads to the present");
    double own_sigma8 = spectrum_sigma8(spectrum);
    double sigma8 = isnan(universe->sigma8) ? own_sigma8 : universe->sigma8;
    if (!isfinite(own_sigma8) || (own_sigma8 == 0 && sigma8 > 0))
        return FAIL(failure, "the spectrum's own sigma8 is %g, so it cannot be used", own_sigma8);
    scale *= sigma8 == own_sigma8 ? 1 : sigma8 / own_sigma8;

    size_t shells = 3 * (universe->side / 2) * (universe->side / 2) + 1;
    double *contrasts = allocate(shells, sizeof *contrasts);
    for (size_t i = 1; i < shells; i++)
        contrasts[i] = scale * sqrt(spectrum_power(spectrum, 2 * M_PI * sqrt((double)i) / universe->box) /
                                    pow(universe->box, 3));
    universe->field.side = (int)universe->side;
    universe->field.seed = generator->seed;
    universe->field.rms_contrasts = contrasts;
    universe->growth_rate = growth.rate;
    displacements_realise(&universe->field);
    bool ok = generator_write(generator, "a displaced lattice", 0.04 / (double)universe->side, failure);
    if (ok)
        printf("It grows to sigma8 = %.4g at z = 0\n", sigma8);
    displacements_free(&universe->field);
    free(contrasts);
    return ok;
}

static bool make_universe(Universe *universe, Failure *failure)
{
    Generator *generator = &universe->generator;
    uint64_t count = universe->side * universe->side * universe->side;
    double needed = 3 * sizeof(float) * (double)count;
    double memory = host_memory();
    if (needed > memory)
        return FAIL(failure, "this --grid needs %.0f GB of memory, but the host has %.0f", needed / 1e9,
                    memory / 1e9);
    if (universe->table && !isnan(universe->spectral_index))
        return FAIL(failure, "--index is for the built-in spectrum, not for --power");
    if (universe->baryons > universe->matter)
        return FAIL(failure, "--baryons is %g, but must be at most --omega", universe->baryons);
    generator->header = (SnapshotHeader){
        .time = 1 / (1 + universe->redshift), .counts = {[FAMILY_DARK] = count}, .frame = frame_of(universe)};
    generator->destination.suggestions = "dRedTo = 0\nnSteps = 128\niOutInterval = 32\ndEta = 0.175\n";
    generator->draw = draw_displaced;
    generator->model = universe;
    universe->mass = (float)(universe->matter / (double)count);
    Spectrum spectrum;
    if (!universe->table) {
        spectrum =
            spectrum_fitted(&generator->header.frame,
                            isnan(universe->spectral_index) ? DEFAULT_INDEX : universe->spectral_index);
        universe->sigma8 = isnan(universe->sigma8) ? DEFAULT_SIGMA8 : universe->sigma8;
    }
    bool ok = (!universe->table || spectrum_read(&spectrum, universe->table, failure)) &&
              check_coverage(universe, &spectrum, failure) &&
              displace_and_write(universe, &spectrum, failure);
    free(spectrum.rows);
    return ok;
}

bool zeldovich_main(int argc, char **argv, Failure *failure)
{
    Universe universe = {.generator.destination.has_frame = true,
                         .redshift = 49,
                         .little_h = 0.68,
                         .matter = 0.31,
                         .lambda = NAN,
                         .baryons = 0.049,
                         .sigma8 = NAN,
                         .spectral_index = NAN};
    const Option options[] = {
        {"--grid", "N", "particles along each side", .count = &universe.side, .least = 1, .most = 8192,
         .required = true},
        {"--box", "L", "the side, in Mpc/h", .number = &universe.box, .least = 1e-6, .most = 1e6,
         .required = true},
        {"--power", "TABLE", "rows of k in h/Mpc and the linear P(k) at z = 0 in (Mpc/h)^3",
         .text = &universe.table},
        {"--redshift", "Z", "of the snapshot (default 49)", .number = &universe.redshift, .most = 1e6},
        {"--omega", "OMEGA", "of all matter (default 0.31)", .number = &universe.matter, .least = 0.01,
         .most = 10},
        {"--lambda", "OMEGA", "of the cosmological constant (default: flat)", .number = &universe.lambda,
         .least = -10, .most = 10},
        {"--baryons", "OMEGA", "shapes the built-in spectrum (default 0.049)", .number = &universe.baryons,
         .most = 10},
        {"--hubble", "H", "H0 in 100 km/s/Mpc (default 0.68)", .number = &universe.little_h, .least = 0.1,
         .most = 2},
        {"--sigma8", "S", "scales the spectrum (default: the table's own, or 0.81)",
         .number = &universe.sigma8, .most = 100},
        {"--index", "NS", "of the built-in spectrum (default 0.965)", .number = &universe.spectral_index,
         .least = -2, .most = 3},
        {"--fixed", nullptr, "give each wave its rms amplitude", .flag = &universe.field.fixes_amplitudes},
        {},
    };
    const Usage usage = {
        "ic zeldovich", "--grid N --box L -o FILE [OPTION ...]",
        "Writes a periodic box of dark matter in the Zel'dovich approximation. The side and the critical\n"
        "density are 1. Without --power, the spectrum is Eisenstein and Hu's fit without oscillations.\n"
        "The default softening is 1/25 of the spacing.\n",
        .options = options};
    return generator_parse(&universe.generator, &usage, argc, argv, failure) &&
           (universe.generator.helped || make_universe(&universe, failure));
}
