/* Finds the units, the box and the cosmology of an HDF5 snapshot, wherever its maker put them. */
#include "io/gadget.h"

#include <math.h>
#include <stdio.h>

typedef struct {
    const Part *part;
    bool ok;
    Failure *failure;
} Finder;

/* The first of the attributes that is there, or NaN. They are listed like "Header/Time|Parameters/Time". */
static double find(Finder *finder, const char *places)
{
    while (*places) {
        char object[32] = "";
        char name[96] = "";
        int length = 0;
        sscanf(places, "%31[^/]/%95[^|]%n|%n", object, name, &length, &length);
        places += length;
        /* SWIFT gives a box three sides. */
        double values[3];
        int count = finder->part->hdf5->get_numbers(finder->part->handle, object, name, values, 3);
        bool is_sound = count > 0;
        for (int i = 0; i < count; i++)
            is_sound &= isfinite(values[i]);
        if (is_sound)
            return values[0];
        if (count != 0 && finder->ok)
            finder->ok =
                FAIL(finder->failure, "%s: %s/%s is not a finite number", finder->part->path, object, name);
    }
    return NAN;
}

static double find_or(Finder *finder, const char *places, double fallback)
{
    double value = find(finder, places);
    return isnan(value) ? fallback : value;
}

static void refuse(Finder *finder, const char *cause)
{
    if (finder->ok)
        finder->ok = FAIL(finder->failure, "%s: %s", finder->part->path, cause);
}

/* Sets the time, in the file's units unless it is the expansion factor. */
static void find_expansion(Finder *finder, SnapshotHeader *header)
{
    Frame *frame = &header->frame;
    frame->baryons =
        find_or(finder, "Cosmology/Omega_b|Parameters/OmegaBaryon|Header/OmegaBaryon|Header/Omega_Baryon", 0);
    /* SWIFT's massive neutrinos count as matter. */
    frame->matter = find_or(finder, "Cosmology/Omega_m|Parameters/Omega0|Header/Omega0|Header/Omega_Matter",
                            find_or(finder, "Cosmology/Omega_cdm", -frame->baryons) + frame->baryons) +
                    find_or(finder, "Cosmology/Omega_nu_0", 0);
    frame->lambda = find_or(
        finder, "Cosmology/Omega_lambda|Parameters/OmegaLambda|Header/OmegaLambda|Header/Omega_Lambda", 0);
    frame->radiation = find_or(finder, "Whimgrav/dOmegaRad|Cosmology/Omega_r|Header/Omega_Radiation", 0);
    frame->quintessence = find_or(finder, "Whimgrav/dQuintess", 0);
    header->time = find_or(finder, "Header/Time", 0);
    double redshift = find_or(finder, "Header/Redshift", 0);
    bool looks_comoving =
        redshift > 0 || (frame->matter > 0 && fabs(header->time * (1 + redshift) - 1) < 1e-6);
    frame->comoving =
        find_or(finder,
                "Cosmology/Cosmological run|Parameters/ComovingIntegrationOn|Header/ComovingIntegrationOn",
                looks_comoving) != 0;
    if (!frame->comoving) {
        *frame = (Frame){};
        return;
    }
    bool time_is_expansion =
        fabs(header->time * (1 + redshift) - 1) < 1e-6 || isnan(find(finder, "Header/Redshift"));
    header->time =
        find_or(finder, "Header/Scale-factor", time_is_expansion ? header->time : 1 / (1 + redshift));
    if (!(header->time > 1e-30 && header->time < 1e30))
        refuse(finder, "it is comoving, but has no usable expansion factor");
    if (find_or(finder, "Cosmology/w_0", -1) != -1 || find_or(finder, "Cosmology/w_a", 0) != 0)
        refuse(finder, "its dark energy is not a cosmological constant");
}

/* Sets the sides, in the file's units. */
static void find_box(Finder *finder, Frame *frame)
{
    const Part *part = finder->part;
    double side = find_or(finder, "Header/BoxSize", 0);
    bool looks_periodic = frame->comoving && side > 0;
    /* Gadget-4 has no parameter for it. */
    bool is_gadget4 = part->hdf5->has(part->handle, "Parameters", "SofteningClassOfPartType0");
    if (is_gadget4 || !looks_periodic)
        looks_periodic = part->hdf5->has(part->handle, "Config", "PERIODIC");
    frame->periodic = find_or(finder,
                              "Parameters/InitialConditions:periodic|Parameters/PeriodicBoundariesOn|"
                              "RuntimePars/PeriodicBoundariesOn",
                              looks_periodic) != 0;
    double sides[3] = {side, side, side};
    part->hdf5->get_numbers(part->handle, "Header", "BoxSize", sides, 3);
    for (int axis = 0; axis < 3; axis++)
        frame->box[axis] = frame->periodic ? sides[axis] : longest_side(sides);
    double shortest = fmin(frame->box[0], fmin(frame->box[1], frame->box[2]));
    if (shortest < 0 || (frame->periodic && shortest == 0))
        refuse(finder, "Header/BoxSize must be above 0");
}

/* Older files do not say. A comoving box shows by its mass whether the length is a kiloparsec or a thousand.
 */
static double guess_length(const Frame *frame, double total_mass)
{
    constexpr double critical_density = 2.775e-8; /* in 1e10 solar masses / h over (kpc / h)^3 */
    double volume = frame->box[0] * frame->box[1] * frame->box[2];
    bool is_dense = frame->comoving && volume > 0 && total_mass > 1e5 * critical_density * volume;
    return (is_dense ? 1000 : 1) * KILOPARSEC;
}

/* Returns today's rate of expansion in 1/s, or 0. */
static double find_gadget_units(Finder *finder, SnapshotSource *source, double total_mass)
{
    const Frame *frame = &source->header.frame;
    double length = find(finder, "Units/UnitLength_in_cm|Parameters/UnitLength_in_cm|Header/UnitLength_in_cm|"
                                 "Header/UnitLength_In_CGS");
    source->assumes_units = isnan(length);
    double h = frame->comoving ? find_or(finder, "Parameters/HubbleParam|Header/HubbleParam", 0) : 0;
    h = h > 0 ? h : 1;
    FileUnits *units = &source->hdf5.units;
    units->length = (isnan(length) ? guess_length(frame, total_mass) : length) / h;
    units->mass =
        find_or(finder,
                "Units/UnitMass_in_g|Parameters/UnitMass_in_g|Header/UnitMass_in_g|Header/UnitMass_In_CGS",
                1e10 * SOLAR_MASS) /
        h;
    units->speed = find_or(finder,
                           "Units/UnitVelocity_in_cm_per_s|Parameters/UnitVelocity_in_cm_per_s|"
                           "Header/UnitVelocity_in_cm_per_s|Header/UnitVelocity_In_CGS",
                           KILOMETRE);
    double hubble = find_or(finder, "Parameters/Hubble", 0) * units->speed / units->length;
    return hubble > 0 ? hubble : h * HUBBLE_UNIT;
}

static double find_swift_units(Finder *finder, SnapshotSource *source)
{
    FileUnits *units = &source->hdf5.units;
    units->length = find(finder, "Units/Unit length in cgs (U_L)");
    units->mass = find(finder, "Units/Unit mass in cgs (U_M)");
    units->speed = units->length / find(finder, "Units/Unit time in cgs (U_t)");
    return find_or(finder, "Cosmology/h|Header/HubbleParam", 0) * HUBBLE_UNIT;
}

static bool is_usable(double unit)
{
    return unit > 1e-60 && unit < 1e60;
}

/* Lengths and speeds keep the file's units, unless whimgrav wrote it, and the mass unit makes G = 1. */
static void find_units(Finder *finder, SnapshotSource *source, double total_mass)
{
    SnapshotHeader *header = &source->header;
    Frame *frame = &header->frame;
    FileUnits *units = &source->hdf5.units;
    double hubble = header->format == FORMAT_SWIFT ? find_swift_units(finder, source)
                                                   : find_gadget_units(finder, source, total_mass);
    double natural_mass = units->length * units->speed * units->speed / NEWTON_CONSTANT;
    double own_constant =
        find_or(finder, "Parameters/GravityConstantInternal|Header/Gravitational_Constant_In_Code_Inits", 0);
    double swift_constant = find_or(finder, "Parameters/PhysicalConstants:G", 0);
    if (own_constant > 0 || swift_constant > 0)
        units->mass = fmax(own_constant, swift_constant) * natural_mass;
    frame->kiloparsecs = units->length / KILOPARSEC;
    frame->solar_masses = natural_mass / SOLAR_MASS;
    double kiloparsecs = find_or(finder, "Whimgrav/dKpcUnit", frame->kiloparsecs);
    double solar_masses = find_or(finder, "Whimgrav/dMsolUnit", frame->solar_masses);
    if (!is_usable(units->length) || !is_usable(units->mass) || !is_usable(units->speed) ||
        !is_usable(kiloparsecs) || !is_usable(solar_masses))
        refuse(finder, "its units are missing, or out of all range");
    frame->hubble = frame->comoving && frame->matter > 0 && hubble > 0 ? hubble * frame_seconds(frame) : 0;
    header_change_units(header, kiloparsecs, solar_masses);
    frame->energy_per_degree = find_or(finder, "Whimgrav/EnergyPerDegree", frame_energy_per_degree(frame));
}

static void find_gas(Finder *finder, Frame *frame)
{
    frame->adiabatic_index = find_or(finder, "Whimgrav/dConstGamma|HydroScheme/Adiabatic index", 0);
    frame->molecular_weight = find_or(finder, "Whimgrav/dMeanMolWeight", 0);
    frame->gas_constant = find_or(finder, "Whimgrav/dGasConst", 0);
}

/* Gadget-4 and Arepo put each type in a class, and SWIFT has one length for dark matter and one for baryons.
 */
static double find_softening(Finder *finder, const SnapshotHeader *header, int type)
{
    static const char *const old_names[TYPE_COUNT] = {"Gas",   "Halo",  "Disk", "Bulge",
                                                      "Stars", "Bndry", "None"};
    const char *kind = type == 1 ? "DM" : type == 6 ? "nu" : type == 2 ? "background" : "baryon";
    char places[256];
    snprintf(places, sizeof places,
             "Parameters/SofteningClassOfPartType%d|Parameters/SofteningTypeOfPartType%d", type, type);
    int class = (int)fmin(fmax(find_or(finder, places, -1), -1), 999);
    snprintf(places, sizeof places,
             "Parameters/SofteningComovingClass%d|Parameters/SofteningComovingType%d|Parameters/Softening%s|"
             "Parameters/Gravity:comoving_%s_softening",
             class, class, old_names[type], kind);
    double comoving = find(finder, places);
    snprintf(
        places, sizeof places,
        "Parameters/SofteningMaxPhysClass%d|Parameters/SofteningMaxPhysType%d|Parameters/Softening%sMaxPhys|"
        "Parameters/Gravity:max_physical_%s_softening",
        class, class, old_names[type], kind);
    double physical = find(finder, places);
    double length = header->frame.comoving           ? fmin(comoving, physical / header->time)
                    : header->format == FORMAT_SWIFT ? physical
                                                     : comoving;
    return length >= 0 ? length : -1;
}

/* Gadget has one flag, and SWIFT one for each type. */
static bool has_entropies(const Part *part)
{
    double flags[TYPE_COUNT] = {};
    part->hdf5->get_numbers(part->handle, "Header", "Flag_Entropy_ICs", flags, TYPE_COUNT);
    return flags[0] != 0;
}

bool gadget_read_frame(SnapshotSource *source, const Part *part, double total_mass, Failure *failure)
{
    Finder finder = {part, true, failure};
    SnapshotHeader *header = &source->header;
    if (find_or(&finder, "Whimgrav/Version", 1) > 1)
        refuse(&finder, "a later version of whimgrav wrote it");
    find_expansion(&finder, header);
    find_box(&finder, &header->frame);
    find_units(&finder, source, total_mass);
    if (header->counts[FAMILY_GAS])
        find_gas(&finder, &header->frame);
    for (int type = 0; type < TYPE_COUNT; type++)
        source->hdf5.softenings[type] =
            header->type_counts[type] ? find_softening(&finder, header, type) : -1;
    if (header->counts[FAMILY_GAS] && has_entropies(part))
        refuse(&finder, "its gas has entropies in place of energies (Flag_Entropy_ICs)");
    return finder.ok;
}
