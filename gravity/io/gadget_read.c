/* The particles of HDF5 snapshots, in one file or many. */
#include "io/gadget.h"

#include "io/memory.h"
#include "math/portable.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

/* Gadget can be built with more types, which must then be empty. */
enum { MOST_TYPES = 32, MOST_FILES = 1 << 20 };

/* Gives zeros for what is not there. */
static bool get_by_type(const Part *part, const char *name, double values[MOST_TYPES], Failure *failure)
{
    memset(values, 0, MOST_TYPES * sizeof *values);
    bool ok = part->hdf5->get_numbers(part->handle, "Header", name, values, MOST_TYPES) >= 0;
    for (int type = 0; type < MOST_TYPES; type++)
        ok &= values[type] >= 0 && isfinite(values[type]);
    return ok ||
           FAIL(failure, "%s: Header/%s must hold a number, 0 or more, for each type", part->path, name);
}

static bool get_counts(const Part *part, const char *name, uint64_t counts[TYPE_COUNT], Failure *failure)
{
    double values[MOST_TYPES];
    if (!get_by_type(part, name, values, failure))
        return false;
    for (int type = 0; type < MOST_TYPES; type++) {
        if (values[type] > (type < TYPE_COUNT ? (double)MOST_IN_A_SNAPSHOT : 0) ||
            values[type] != floor(values[type]))
            return FAIL(failure, "%s: Header/%s has %.17g particles of type %d, which cannot be read",
                        part->path, name, values[type], type);
        if (type < TYPE_COUNT)
            counts[type] = (uint64_t)values[type];
    }
    return true;
}

static bool part_close(const Part *part, bool ok)
{
    part->hdf5->close(part->handle);
    return ok;
}

/* The name of a part is like snapshot.12.hdf5. */
static bool name_part(Part *part, const SnapshotSource *source, uint32_t index, Failure *failure)
{
    const char *path = source->path;
    if (source->hdf5.file_count <= 1) {
        snprintf(part->path, sizeof part->path, "%s", path);
        return true;
    }
    const char *extension = strrchr(path, '.');
    const char *number = extension;
    while (number && number > path && isdigit((unsigned char)number[-1]))
        number--;
    if (number == extension || number == path || number[-1] != '.')
        return FAIL(failure, "%s: is one of %" PRIu32 " files, but its name does not end like .0.hdf5", path,
                    source->hdf5.file_count);
    snprintf(part->path, sizeof part->path, "%.*s%" PRIu32 "%s", (int)(number - path), path, index,
             extension);
    return true;
}

static bool part_open(Part *part, const SnapshotSource *source, uint32_t index, Failure *failure)
{
    /* The library does not say why it fails. */
    File file;
    uint64_t size;
    part->hdf5 = hdf5_load(failure);
    if (!part->hdf5 || !name_part(part, source, index, failure) ||
        !file_open(&file, part->path, &size, failure) || !file_close(&file, true, failure))
        return false;
    part->handle = part->hdf5->open(part->path);
    if (part->handle < 0)
        return FAIL(failure, "%s: truncated or damaged: HDF5 cannot open it", part->path);
    double masses[MOST_TYPES];
    if (!part->hdf5->has(part->handle, "Header", "NumPart_ThisFile"))
        return part_close(part, FAIL(failure,
                                     "%s: not a Gadget or SWIFT snapshot: it has no Header/NumPart_ThisFile",
                                     part->path));
    if (!get_counts(part, "NumPart_ThisFile", part->counts, failure) ||
        !get_by_type(part, "MassTable", masses, failure))
        return part_close(part, false);
    memcpy(part->masses, masses, sizeof part->masses);
    return true;
}

/* The particles of one type in one part. */
typedef struct {
    const SnapshotSource *source;
    const Part *part;
    int type;
    FieldSet present;
    ObjectName names[RECORD_FIELD_COUNT];
    Hdf5Dataset datasets[RECORD_FIELD_COUNT];
    bool has_energy; /* in place of the temperature */
    /* For reading. */
    File file;
    uint64_t first_id;
    const Ages *ages;
} Group;

static bool find_dataset(const Group *group, int slot, ObjectName *name)
{
    Slot wanted = slot_of(slot, &group->source->header);
    for (int i = 0; i < MOST_ALIASES && wanted.names[i]; i++) {
        *name = name_in_type(group->type, wanted.names[i]);
        if (group->part->hdf5->has(group->part->handle, name->text, nullptr))
            return true;
    }
    *name = name_in_type(group->type, wanted.names[0]);
    return false;
}

static bool open_field(Group *group, Field field, Failure *failure)
{
    const Part *part = group->part;
    ObjectName *name = &group->names[field];
    bool is_there = find_dataset(group, (int)field, name);
    ObjectName energy;
    if (field == FIELD_TEMPERATURE && (!is_there || group->source->evolves_gas) &&
        find_dataset(group, SLOT_ENERGY, &energy)) {
        *name = energy;
        is_there = group->has_energy = true;
    }
    /* Gadget prefers the table of masses, and SWIFT the dataset. */
    if (field == FIELD_MASS && part->masses[group->type] > 0 &&
        !(is_there && group->source->header.format == FORMAT_SWIFT))
        return true;
    if (!is_there)
        return field > FIELD_VELOCITY || FAIL(failure, "%s: has no %s", part->path, name->text);
    Hdf5Dataset *dataset = &group->datasets[field];
    const char *fault = part->hdf5->open_dataset(part->handle, name->text, dataset);
    if (fault)
        return FAIL(failure, "%s: %s %s", part->path, name->text, fault);
    group->present |= FIELD_BIT(field);
    /* Some codes list each element after the total of metals. */
    size_t components = field_components(field);
    bool may_be_wider = field == FIELD_GAS_METALS || field == FIELD_STAR_METALS;
    dataset->is_plain &= dataset->columns == components && number_suits(dataset->column.type, field);
    if (dataset->rows == part->counts[group->type] &&
        (dataset->columns == components || (may_be_wider && dataset->columns > components)))
        return true;
    return FAIL(failure, "%s: %s is %" PRIu64 " x %" PRIu64 ", but the header asks for %" PRIu64 " x %zu",
                part->path, name->text, dataset->rows, dataset->columns, part->counts[group->type],
                components);
}

static bool group_close(const Group *group, bool ok)
{
    for (Field field = 0; field < RECORD_FIELD_COUNT; field++)
        if (group->present & FIELD_BIT(field))
            group->part->hdf5->close(group->datasets[field].handle);
    return ok;
}

static bool group_open(Group *group, const SnapshotSource *source, const Part *part, int type,
                       Failure *failure)
{
    *group = (Group){.source = source, .part = part, .type = type};
    for (Field field = 0; field < RECORD_FIELD_COUNT; field++)
        if (family_has(family_of_type(type), field) && !open_field(group, field, failure))
            return group_close(group, false);
    return true;
}

static bool get_values(const Group *group, Field field, uint64_t first, size_t count, Value *values,
                       Failure *failure)
{
    const Hdf5Dataset *dataset = &group->datasets[field];
    if (dataset->is_plain && group->file.path)
        return column_read(&group->file, &dataset->column, field, first, count, values, failure);
    return group->part->hdf5->get_rows(dataset, first, count, field_components(field), field == FIELD_LABEL,
                                       values) ||
           FAIL(failure, "%s: %s is damaged, or compressed with a filter that this HDF5 lacks",
                group->part->path, group->names[field].text);
}

/* Learns what a type holds from the first part that has any of it. */
static bool probe_type(SnapshotSource *source, const Part *part, int type, double *mass, Failure *failure)
{
    Group group;
    if (!group_open(&group, source, part, type, failure))
        return false;
    SnapshotHeader *header = &source->header;
    source->hdf5.present[type] = group.present;
    source->lacks_temperature |= type == 0 && !(group.present & FIELD_BIT(FIELD_TEMPERATURE));
    header->has_labels &= (group.present & FIELD_BIT(FIELD_LABEL)) != 0;
    header->precision = precision_holding(header->precision, group.datasets[FIELD_POSITION].is_double,
                                          group.datasets[FIELD_VELOCITY].is_double);
    Value first = {part->masses[type]};
    bool ok =
        !(group.present & FIELD_BIT(FIELD_MASS)) || get_values(&group, FIELD_MASS, 0, 1, &first, failure);
    *mass = first.real;
    return group_close(&group, ok);
}

static uint32_t files_per_milestone(const SnapshotSource *source)
{
    return (source->hdf5.file_count + MILESTONE_COUNT - 1) / MILESTONE_COUNT;
}

static double time_in(const Part *part)
{
    double time = 0;
    part->hdf5->get_numbers(part->handle, "Header", "Time", &time, 1);
    return time;
}

/* Also estimates the total mass. */
static bool count_parts(SnapshotSource *source, double time, double *total_mass, Failure *failure)
{
    SnapshotHeader *header = &source->header;
    double masses[TYPE_COUNT] = {};
    for (uint32_t index = 0; index < source->hdf5.file_count; index++) {
        if (index % files_per_milestone(source) == 0)
            memcpy(source->hdf5.milestones[index / files_per_milestone(source)], header->type_counts,
                   sizeof header->type_counts);
        Part part;
        if (!part_open(&part, source, index, failure))
            return false;
        bool ok = !islessgreater(time_in(&part), time) ||
                  FAIL(failure, "%s: has another time than %s", part.path, source->path);
        for (int type = 0; ok && type < TYPE_COUNT; type++) {
            if (part.counts[type] && !header->type_counts[type])
                ok = probe_type(source, &part, type, &masses[type], failure);
            header->type_counts[type] += part.counts[type];
            header->counts[family_of_type(type)] += part.counts[type];
            *total_mass += masses[type] * (double)part.counts[type];
        }
        if (ok && snapshot_count(header) > MOST_IN_A_SNAPSHOT)
            ok = FAIL(failure, "%s: has too many particles", source->path);
        if (!part_close(&part, ok))
            return false;
    }
    return true;
}

/* The totals' high words are kept in different ways, so the low ones must do. */
static bool check_totals(const SnapshotSource *source, const Part *part, Failure *failure)
{
    uint64_t totals[TYPE_COUNT];
    if (!part->hdf5->has(part->handle, "Header", "NumPart_Total"))
        return true;
    if (!get_counts(part, "NumPart_Total", totals, failure))
        return false;
    for (int type = 0; type < TYPE_COUNT; type++)
        if ((uint32_t)totals[type] != (uint32_t)source->header.type_counts[type])
            return FAIL(failure,
                        "%s: inconsistent header: NumPart_Total has %" PRIu64
                        " of type %d, but NumPart_ThisFile "
                        "adds up to %" PRIu64,
                        source->path, totals[type], type, source->header.type_counts[type]);
    return true;
}

static bool survey(SnapshotSource *source, const Part *named, Failure *failure)
{
    const Hdf5 *hdf5 = named->hdf5;
    double files = 1;
    if (hdf5->get_numbers(named->handle, "Header", "NumFilesPerSnapshot", &files, 1) < 0 ||
        !(files >= 0 && files <= MOST_FILES))
        return FAIL(failure, "%s: Header/NumFilesPerSnapshot must be from 1 to %d", source->path, MOST_FILES);
    source->hdf5.file_count = (uint32_t)fmax(files, 1);
    bool is_swift = hdf5->has(named->handle, "Units", "Unit length in cgs (U_L)") &&
                    !hdf5->has(named->handle, "Units", "UnitLength_in_cm");
    source->header = (SnapshotHeader){.format = is_swift ? FORMAT_SWIFT : FORMAT_GADGET, .has_labels = true};
    double total_mass = 0;
    if (!count_parts(source, time_in(named), &total_mass, failure) || !check_totals(source, named, failure) ||
        !gadget_read_frame(source, named, total_mass, failure))
        return false;
    for (int type = 0; type < TYPE_COUNT; type++)
        source->lacks_softening |= source->header.type_counts[type] && source->hdf5.softenings[type] < 0 &&
                                   !(source->hdf5.present[type] & FIELD_BIT(FIELD_SOFTENING));
    return true;
}

bool gadget_open(SnapshotSource *source, Failure *failure)
{
    Part named;
    return part_open(&named, source, 0, failure) && part_close(&named, survey(source, &named, failure));
}

/* What the header says of all the type's particles, in the file's units. */
static double common_value(const Group *group, Field field)
{
    if (field == FIELD_MASS)
        return group->part->masses[group->type];
    return field == FIELD_SOFTENING ? fmax(group->source->hdf5.softenings[group->type], 0) : 0;
}

/* SWIFT's snapshots say by what power of a the energy is scaled. Initial conditions have physical ones. */
static double energy_scale(const Group *group)
{
    const SnapshotHeader *header = &group->source->header;
    double exponent = 0;
    group->part->hdf5->get_numbers(group->part->handle, group->names[FIELD_TEMPERATURE].text,
                                   "a-scale exponent", &exponent, 1);
    double a = header->frame.comoving ? header->time : 1;
    return slot_scale(SLOT_ENERGY, header, &group->source->hdf5.units) *
           pow(a, slot_of(SLOT_ENERGY, header).dimensions.expansion - exponent);
}

static void convert(const Group *group, Field field, Value *values, size_t length)
{
    const SnapshotSource *source = group->source;
    const Frame *frame = &source->header.frame;
    double scale = field == FIELD_TEMPERATURE && group->has_energy
                       ? energy_scale(group)
                       : slot_scale((int)field, &source->header, &source->hdf5.units);
    bool is_shifted = field == FIELD_POSITION && (frame->periodic || source->header.format == FORMAT_SWIFT);
    double inverse = 1 / scale;
    size_t components = field_components(field);
    for (size_t axis = 0; axis < components; axis++) {
        double shift = is_shifted ? frame->box[axis] * scale / 2 : 0;
        for (size_t i = axis; i < length; i += components)
            values[i].real = (values[i].real - shift) * inverse;
    }
    for (size_t i = 0; field == FIELD_FORMATION_TIME && group->ages && i < length; i++)
        values[i].real = age_at(group->ages, values[i].real);
}

static bool decode_field(void *state, Field field, uint64_t first, size_t count, Value *values,
                         bool *is_there, Failure *failure)
{
    const Group *group = state;
    bool has_dataset = group->present & FIELD_BIT(field);
    /* Tipsy marks a black hole with a negative formation time. */
    bool is_hole = field == FIELD_FORMATION_TIME && group->type == 5 && !has_dataset;
    double common = is_hole ? -1 : common_value(group, field);
    *is_there = has_dataset || common != 0;
    if (has_dataset && !get_values(group, field, first - group->first_id, count, values, failure))
        return false;
    for (size_t i = 0; !has_dataset && *is_there && i < count; i++)
        values[i].real = common;
    if (*is_there && field != FIELD_LABEL && !is_hole)
        convert(group, field, values, count * field_components(field));
    return true;
}

/* `all` has the ids of the type's particles in this part. */
static bool read_group(const Reading *reading, const Part *part, int type, Span all, Span ids,
                       const Ages *ages, Failure *failure)
{
    Group group;
    if (!group_open(&group, reading->source, part, type, failure))
        return false;
    group.first_id = all.first;
    group.ages = ages;
    /* The datasets of births have other names once the snapshot is known to be comoving. */
    FieldSet missing =
        reading->source->hdf5.present[type] & ~group.present & ~FIELD_BIT(FIELD_FORMATION_TIME);
    if (missing)
        return group_close(&group, FAIL(failure, "%s: has no %s, unlike the files before it", part->path,
                                        group.names[__builtin_ctz(missing)].text));
    uint64_t size;
    return group_close(
        &group, file_open(&group.file, part->path, &size, failure) &&
                    file_close(&group.file,
                               reading_decode_fields(reading, ids, decode_field, &group, failure), failure));
}

static bool read_type(const Reading *reading, int type, Span ids, const Ages *ages, Failure *failure)
{
    const SnapshotSource *source = reading->source;
    uint64_t first_id = type_span(&source->header, type).first;
    uint32_t stride = files_per_milestone(source);
    uint32_t index = 0;
    while (index + stride < source->hdf5.file_count &&
           first_id + source->hdf5.milestones[index / stride + 1][type] <= ids.first)
        index += stride;
    first_id += source->hdf5.milestones[index / stride][type];
    for (; first_id < ids.first + ids.count; index++) {
        Part part;
        if (index == source->hdf5.file_count)
            return FAIL(failure, "%s: was changed while being read", source->path);
        if (!part_open(&part, source, index, failure))
            return false;
        Span all = {first_id, part.counts[type]};
        Span wanted = span_overlap(ids, all);
        if (!part_close(&part,
                        wanted.count == 0 || read_group(reading, &part, type, all, wanted, ages, failure)))
            return false;
        first_id += all.count;
    }
    return true;
}

bool gadget_read(const Reading *reading, Span ids, Failure *failure)
{
    const SnapshotHeader *header = &reading->source->header;
    Ages *ages = nullptr;
    bool ok = span_overlap(ids, family_span(header, FAMILY_STAR)).count == 0 ||
              ages_for(header, reading->source->path, &ages, failure);
    for (int i = 0; ok && i < TYPE_COUNT; i++) {
        Span wanted = span_overlap(ids, type_span(header, types_in_order[i]));
        ok = wanted.count == 0 || read_type(reading, types_in_order[i], wanted, ages, failure);
    }
    ages_destroy(ages);
    return ok;
}
