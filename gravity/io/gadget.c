#include "io/gadget.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>

const Hdf5 *hdf5_load(Failure *failure)
{
    /* It is installed beside libwhimbrel, and found in the same way. */
    void *module = dlopen("libwhimgrav-hdf5.so", RTLD_NOW);
    const Hdf5 *hdf5 = module ? dlsym(module, "whimgrav_hdf5") : nullptr;
    if (!hdf5)
        failure_set(failure, "cannot load the support for HDF5: %s", dlerror());
    return hdf5;
}

static const Slot slots[SLOT_COUNT] = {
    [FIELD_MASS] = {{"Masses", "Masses", "Mass", "DynamicalMasses"}, FIELD_MASS, {1, 0, 0, 0}},
    [FIELD_POSITION] = {{"Coordinates", "Coordinates"}, FIELD_POSITION, {0, 1, 0, 1}},
    [FIELD_VELOCITY] = {{"Velocities", "Velocities", "Velocity"}, FIELD_VELOCITY, {0, 0, 1, 0}},
    [FIELD_SOFTENING] = {{"Softenings", "Softenings"}, FIELD_SOFTENING, {0, 1, 0, 1}},
    [FIELD_GAS_DENSITY] = {{"Density", "Densities"}, FIELD_GAS_DENSITY, {1, -3, 0, -3}},
    [FIELD_TEMPERATURE] = {{"Temperature", "Temperatures"}, FIELD_TEMPERATURE, {}},
    [FIELD_GAS_METALS] = {{"Metallicity", "MetalMassFractions", "GFM_Metallicity"}, FIELD_GAS_METALS, {}},
    [FIELD_STAR_METALS] = {{"Metallicity", "MetalMassFractions", "GFM_Metallicity"}, FIELD_STAR_METALS, {}},
    [FIELD_FORMATION_TIME] = {{"StellarFormationTime", "BirthTimes", "GFM_StellarFormationTime"},
                              FIELD_FORMATION_TIME,
                              {0, 1, -1, 0}},
    [FIELD_POTENTIAL] = {{"Potential", "Potentials"}, FIELD_POTENTIAL, {0, 0, 2, -1}},
    [FIELD_LABEL] = {{"ParticleIDs", "ParticleIDs"}, FIELD_LABEL, {}},
    [FIELD_ACCELERATION] = {{"Acceleration", "Accelerations"}, FIELD_ACCELERATION, {0, -1, 2, -2}},
    [FIELD_DENSITY] = {{"LocalDensity", "LocalDensities"}, FIELD_DENSITY, {1, -3, 0, -3}},
    [FIELD_SMOOTHING] = {{"LocalSmoothingLength", "LocalSmoothingLengths"}, FIELD_SMOOTHING, {0, 1, 0, 1}},
    [FIELD_SOUND_SPEED] = {{"SoundSpeed", "SoundSpeeds"}, FIELD_SOUND_SPEED, {0, 0, 1, 0}},
    [FIELD_PRESSURE] = {{"Pressure", "Pressures"}, FIELD_PRESSURE, {1, -3, 2, -3}},
    [FIELD_HEATING] = {{"HeatingRate", "HeatingRates"}, FIELD_HEATING, {0, -1, 3, 0}},
    [FIELD_DIVERGENCE] = {{"VelocityDivergence", "VelocityDivergences"}, FIELD_DIVERGENCE, {0, -1, 1, 0}},
    [FIELD_LIMITER] = {{"ViscosityLimiter", "ViscosityLimiters"}, FIELD_LIMITER, {}},
    [SLOT_ENERGY] = {{"InternalEnergy", "InternalEnergies"}, FIELD_TEMPERATURE, {0, 0, 2, 0}},
    [SLOT_KERNEL] = {{"SmoothingLength", "SmoothingLengths"}, FIELD_GAS_DENSITY, {0, 1, 0, 1}},
};

Slot slot_of(int slot, const SnapshotHeader *header)
{
    Slot found = slots[slot];
    bool is_swift = header->format == FORMAT_SWIFT;
    if (!header->frame.comoving) {
        found.dimensions.expansion = 0;
    } else if (slot == FIELD_FORMATION_TIME) {
        found.names[1] = "BirthScaleFactors";
        found.dimensions = (Dimensions){};
    } else if (slot == FIELD_VELOCITY && !is_swift) {
        found.dimensions.expansion = 0.5;
    } else if (slot == SLOT_ENERGY && is_swift) {
        found.dimensions.expansion = -2;
    }
    return found;
}

ObjectName name_in_type(int type, const char *dataset)
{
    ObjectName name;
    snprintf(name.text, sizeof name.text, "PartType%d%s%s", type, dataset ? "/" : "", dataset ? dataset : "");
    return name;
}

/* Gas; dark matter, with Gadget's discs and bulges and SWIFT's neutrinos; stars and black holes. */
const int types_in_order[TYPE_COUNT] = {0, 1, 2, 3, 6, 4, 5};

Family family_of_type(int type)
{
    return type == 0 ? FAMILY_GAS : type == 4 || type == 5 ? FAMILY_STAR : FAMILY_DARK;
}

Span type_span(const SnapshotHeader *header, int type)
{
    Span span = {0, header->type_counts[type]};
    uint64_t total = 0;
    for (int i = 0; i < TYPE_COUNT; i++) {
        if (types_in_order[i] == type)
            span.first = total;
        total += header->type_counts[types_in_order[i]];
    }
    return total == 0 && (type == 0 || type == 1 || type == 4) ? family_span(header, family_of_type(type))
                                                               : span;
}

double slot_scale(int slot, const SnapshotHeader *header, const FileUnits *units)
{
    const Frame *frame = &header->frame;
    Dimensions dimensions = slot_of(slot, header).dimensions;
    double scale = pow(frame->solar_masses * SOLAR_MASS / units->mass, dimensions.mass) *
                   pow(frame->kiloparsecs * KILOPARSEC / units->length, dimensions.length) *
                   pow(frame_speed(frame) / units->speed, dimensions.speed);
    /* Equal units must not change the last bit. */
    if (fabs(scale - 1) < 1e-14)
        scale = 1;
    double a = frame->comoving ? header->time : 1;
    /* A record has dx/dt, which is the peculiar velocity over a, and a physical temperature. */
    if (slot == FIELD_VELOCITY)
        return scale * pow(a, 1 - dimensions.expansion);
    if (slot == SLOT_ENERGY)
        return scale * frame->energy_per_degree * pow(a, -dimensions.expansion);
    return slot == FIELD_SOFTENING ? scale / SOFTENINGS_PER_PLUMMER_LENGTH : scale;
}

bool ages_for(const SnapshotHeader *header, const char *path, Ages **ages, Failure *failure)
{
    *ages = nullptr;
    if (!header->frame.comoving || header->frame.hubble == 0 || header->counts[FAMILY_STAR] == 0)
        return true;
    Cosmology cosmology = frame_cosmology(&header->frame);
    *ages = ages_create(&cosmology, header->time);
    return *ages || FAIL(failure, "%s: with these Omegas, no big bang leads to a = %g", path, header->time);
}
