/* The groups that describe an HDF5 snapshot: enough for Gadget, SWIFT, pynbody and yt to make sense of it. */
#include "io/gadget.h"

#include <math.h>
#include <stdio.h>

typedef struct {
    const Hdf5 *hdf5;
    Hdf5Handle file;
    const char *object; /* that gets the attributes */
    bool ok;
} Scribe;

static void begin_group(Scribe *scribe, const char *name)
{
    scribe->object = name;
    scribe->ok = scribe->ok && scribe->hdf5->add_group(scribe->file, name);
}

static void put_numbers(Scribe *scribe, const char *name, NumberType type, const double *values, size_t count)
{
    scribe->ok =
        scribe->ok && scribe->hdf5->put_numbers(scribe->file, scribe->object, name, type, values, count);
}

static void put_real(Scribe *scribe, const char *name, double value)
{
    put_numbers(scribe, name, NUMBER_F64, &value, 0);
}

static void put_whole(Scribe *scribe, const char *name, int value)
{
    put_numbers(scribe, name, NUMBER_I32, &(double){value}, 0);
}

static void put_text(Scribe *scribe, const char *name, const char *text)
{
    scribe->ok = scribe->ok && scribe->hdf5->put_text(scribe->file, scribe->object, name, text);
}

static void put_spelt(Scribe *scribe, const char *name, double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.17g", value);
    put_text(scribe, name, text);
}

static void put_counts(Scribe *scribe, const SnapshotHeader *header)
{
    double counts[TYPE_COUNT];
    double low_words[TYPE_COUNT];
    double high_words[TYPE_COUNT];
    for (int type = 0; type < TYPE_COUNT; type++) {
        counts[type] = (double)type_span(header, type).count;
        low_words[type] = fmod(counts[type], 0x1p32);
        high_words[type] = floor(counts[type] / 0x1p32);
    }
    size_t types = header->format == FORMAT_SWIFT || counts[TYPE_COUNT - 1] > 0 ? TYPE_COUNT : TYPE_COUNT - 1;
    put_numbers(scribe, "NumPart_ThisFile", NUMBER_I64, counts, types);
    put_numbers(scribe, "NumPart_Total", NUMBER_U32, low_words, types);
    put_numbers(scribe, "NumPart_Total_HighWord", NUMBER_U32, high_words, types);
    put_numbers(scribe, "MassTable", NUMBER_F64, (double[TYPE_COUNT]){}, types);
    put_numbers(scribe, "Flag_Entropy_ICs", NUMBER_U32, (double[TYPE_COUNT]){},
                header->format == FORMAT_SWIFT ? types : 0);
    put_whole(scribe, "NumFilesPerSnapshot", 1);
    put_real(scribe, "Redshift", header->frame.comoving ? 1 / header->time - 1 : 0);
}

static double seconds_passed(const SnapshotHeader *header)
{
    Cosmology cosmology = frame_cosmology(&header->frame);
    return (cosmology.comoving ? cosmology_age(&cosmology, header->time) : header->time) *
           frame_seconds(&header->frame);
}

/* Gadget-2 has these in the header, and Gadget-4 among the parameters. */
static void put_gadget_universe(Scribe *scribe, const SnapshotDraft *draft)
{
    const Frame *frame = &draft->header.frame;
    double h = frame->comoving ? frame_little_h(frame) : 1;
    put_numbers(scribe, "BoxSize", NUMBER_F64, draft->hdf5.box, box_is_cube(draft->hdf5.box) ? 0 : 3);
    put_real(scribe, "HubbleParam", h);
    put_real(scribe, "Omega0", frame->matter);
    put_real(scribe, "OmegaLambda", frame->lambda);
    put_real(scribe, "OmegaBaryon", frame->baryons);
    put_real(scribe, "UnitLength_in_cm", KILOPARSEC);
    put_real(scribe, "UnitMass_in_g", 1e10 * SOLAR_MASS);
    put_real(scribe, "UnitVelocity_in_cm_per_s", KILOMETRE);
}

static void put_gadget_groups(Scribe *scribe, const SnapshotDraft *draft)
{
    constexpr double gigayear = 1e9 * 365.25 * 86400;
    const SnapshotHeader *header = &draft->header;
    const FileUnits *units = &draft->hdf5.units;
    double seconds = seconds_passed(header);
    put_real(scribe, "Time", header->frame.comoving ? header->time : seconds * units->speed / units->length);
    put_real(scribe, "Time_GYR", seconds / gigayear);
    put_whole(scribe, "Flag_DoublePrecision", header->precision == PRECISION_DOUBLE);
    static const char *const flags[] = {"Flag_Sfr", "Flag_Cooling", "Flag_Feedback", "Flag_StellarAge",
                                        "Flag_Metals"};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        put_whole(scribe, flags[i], 0);
    put_gadget_universe(scribe, draft);
    begin_group(scribe, "Parameters");
    put_gadget_universe(scribe, draft);
    put_whole(scribe, "ComovingIntegrationOn", header->frame.comoving);
    put_whole(scribe, "PeriodicBoundariesOn", header->frame.periodic);
    /* Without this, yt would take the file for one of GIZMO. */
    begin_group(scribe, "Config");
}

static void put_swift_universe(Scribe *scribe, const SnapshotHeader *header)
{
    const Frame *frame = &header->frame;
    double h = frame->comoving ? frame_little_h(frame) : 1;
    begin_group(scribe, "Cosmology");
    put_whole(scribe, "Cosmological run", frame->comoving);
    put_real(scribe, "Scale-factor", frame->comoving ? header->time : 1);
    put_real(scribe, "Redshift", frame->comoving ? 1 / header->time - 1 : 0);
    put_real(scribe, "h", h);
    put_real(scribe, "H0 [internal units]", 100 * h);
    put_real(scribe, "Omega_m", frame->matter);
    put_real(scribe, "Omega_b", frame->baryons);
    put_real(scribe, "Omega_cdm", frame->matter - frame->baryons);
    put_real(scribe, "Omega_lambda", frame->lambda);
    put_real(scribe, "Omega_r", frame->radiation);
    put_real(scribe, "Omega_nu_0", 0);
    put_real(scribe, "w_0", -1);
    put_real(scribe, "w_a", 0);
    begin_group(scribe, "Parameters");
    put_spelt(scribe, "InitialConditions:periodic", frame->periodic);
    put_spelt(scribe, "Cosmology:h", h);
    put_spelt(scribe, "Cosmology:Omega_b", frame->baryons);
    put_spelt(scribe, "Cosmology:Omega_cdm", frame->matter - frame->baryons);
    put_spelt(scribe, "Cosmology:Omega_lambda", frame->lambda);
    begin_group(scribe, "Policy");
    put_whole(scribe, "cosmological integration", frame->comoving);
    put_whole(scribe, "self gravity", 1);
}

static void put_swift_groups(Scribe *scribe, const SnapshotDraft *draft)
{
    const SnapshotHeader *header = &draft->header;
    const FileUnits *units = &draft->hdf5.units;
    /* Readers go by this name. */
    put_text(scribe, "Code", "SWIFT");
    put_whole(scribe, "Dimension", 3);
    put_numbers(scribe, "BoxSize", NUMBER_F64, draft->hdf5.box, 3);
    put_real(scribe, "Time", seconds_passed(header) * units->speed / units->length);
    put_real(scribe, "Scale-factor", header->frame.comoving ? header->time : 1);
    static const char *const unit_groups[] = {"Units", "InternalCodeUnits"};
    for (int i = 0; i < 2; i++) {
        begin_group(scribe, unit_groups[i]);
        put_real(scribe, "Unit length in cgs (U_L)", units->length);
        put_real(scribe, "Unit mass in cgs (U_M)", units->mass);
        put_real(scribe, "Unit time in cgs (U_t)", units->length / units->speed);
        put_real(scribe, "Unit current in cgs (U_I)", 1);
        put_real(scribe, "Unit temperature in cgs (U_T)", 1);
    }
    put_swift_universe(scribe, header);
    begin_group(scribe, "HydroScheme");
    if (header->frame.adiabatic_index > 0)
        put_real(scribe, "Adiabatic index", header->frame.adiabatic_index);
    begin_group(scribe, "SubgridScheme");
}

static void describe_dataset(Scribe *scribe, const SnapshotDraft *draft, int slot)
{
    const FileUnits *units = &draft->hdf5.units;
    const Frame *frame = &draft->header.frame;
    Dimensions powers = slot_of(slot, &draft->header).dimensions;
    double to_cgs =
        pow(units->mass, powers.mass) * pow(units->length, powers.length) * pow(units->speed, powers.speed);
    if (draft->header.format == FORMAT_GADGET) {
        double h_power = frame->comoving ? 0 - powers.mass - powers.length : 0;
        put_real(scribe, "a_scaling", powers.expansion);
        put_real(scribe, "h_scaling", h_power);
        put_real(scribe, "mass_scaling", powers.mass);
        put_real(scribe, "length_scaling", powers.length);
        put_real(scribe, "velocity_scaling", powers.speed);
        put_real(scribe, "to_cgs", to_cgs / pow(frame_little_h(frame), h_power));
        return;
    }
    put_real(scribe, "a-scale exponent", powers.expansion);
    put_real(scribe, "h-scale exponent", 0);
    put_real(scribe, "U_M exponent", powers.mass);
    put_real(scribe, "U_L exponent", powers.length + powers.speed);
    put_real(scribe, "U_t exponent", 0 - powers.speed);
    put_real(scribe, "U_I exponent", 0);
    put_real(scribe, "U_T exponent", slot == FIELD_TEMPERATURE);
    put_real(scribe, "Conversion factor to CGS (not including cosmological corrections)", to_cgs);
}

static void add_type(Scribe *scribe, SnapshotDraft *draft, int type)
{
    const SnapshotHeader *header = &draft->header;
    ObjectName name = name_in_type(type, nullptr);
    begin_group(scribe, name.text);
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        Slot added = slot_of(slot, header);
        if (!draft_has_field(draft, family_of_type(type), added.like))
            continue;
        name = name_in_type(type, added.names[header->format == FORMAT_SWIFT]);
        Column *column = &draft->hdf5.columns[type][slot];
        NumberType real = is_double(header->precision, added.like) ? NUMBER_F64 : NUMBER_F32;
        column->type = slot == FIELD_LABEL ? NUMBER_U64 : real;
        scribe->ok =
            scribe->ok && scribe->hdf5->add_dataset(scribe->file, name.text, type_span(header, type).count,
                                                    field_components(added.like), column);
        describe_dataset(scribe, draft, slot);
    }
    scribe->object = nullptr;
}

bool gadget_lay_out(const Hdf5 *hdf5, Hdf5Handle file, SnapshotDraft *draft)
{
    const SnapshotHeader *header = &draft->header;
    bool is_swift = header->format == FORMAT_SWIFT;
    Scribe scribe = {hdf5, file, nullptr, true};
    begin_group(&scribe, "Header");
    put_counts(&scribe, header);
    (is_swift ? put_swift_groups : put_gadget_groups)(&scribe, draft);
    /* With these, a run that continues from the file gets its old units back. */
    begin_group(&scribe, "Whimgrav");
    put_whole(&scribe, "Version", 1);
    put_real(&scribe, "dKpcUnit", header->frame.kiloparsecs);
    put_real(&scribe, "dMsolUnit", header->frame.solar_masses);
    put_real(&scribe, "dOmegaRad", header->frame.radiation);
    put_real(&scribe, "dQuintess", header->frame.quintessence);
    put_real(&scribe, "EnergyPerDegree", header->frame.energy_per_degree);
    put_real(&scribe, "dConstGamma", header->frame.adiabatic_index);
    put_real(&scribe, "dMeanMolWeight", header->frame.molecular_weight);
    put_real(&scribe, "dGasConst", header->frame.gas_constant);
    for (int type = 0; type < TYPE_COUNT; type++)
        if (type_span(header, type).count)
            add_type(&scribe, draft, type);
    return scribe.ok;
}
