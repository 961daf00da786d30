/* Writes HDF5 snapshots. The driver has the library lay out the file, and writers fill in the datasets
 * without it. */
#include "io/gadget.h"

#include "io/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

static bool check_gadget(const SnapshotHeader *header, Failure *failure)
{
    const Frame *frame = &header->frame;
    if (frame->comoving && (frame->kiloparsecs == 0 || frame->hubble == 0))
        return FAIL(failure,
                    "a comoving snapshot in HDF5 needs dKpcUnit, dMsolUnit and dHubble0, which give its h");
    return hdf5_load(failure) != nullptr;
}

/* The units are those that each code's users and readers assume. */
static void choose_conventions(SnapshotDraft *draft)
{
    SnapshotHeader *header = &draft->header;
    Frame *frame = &header->frame;
    frame->energy_per_degree = frame_energy_per_degree(frame);
    if (frame->kiloparsecs == 0) {
        if (frame->gas_constant == 0)
            frame->gas_constant = frame_gas_constant(frame);
        frame->kiloparsecs = 1;
        frame->solar_masses = 1e10;
    }
    bool is_swift = header->format == FORMAT_SWIFT;
    double h = frame->comoving && !is_swift ? frame_little_h(frame) : 1;
    draft->hdf5.units = (FileUnits){(is_swift ? 1000 : 1) * KILOPARSEC / h, 1e10 * SOLAR_MASS / h, KILOMETRE};
    double scale = slot_scale(FIELD_POSITION, header, &draft->hdf5.units);
    for (int axis = 0; axis < 3; axis++)
        draft->hdf5.box[axis] = frame->periodic || is_swift ? frame->box[axis] * scale : 0;
    if (!is_swift)
        return;
    /* SWIFT needs a box even for an open system, whose middle single precision would blur. */
    header->precision = precision_holding(header->precision, true, false);
    for (int axis = 0; axis < 3 && !frame->periodic && !(2 * header->reach < frame->box[0]); axis++)
        draft->hdf5.box[axis] = header->reach > 0 ? exp2(floor(log2(header->reach * scale * 1.01)) + 2) : 1;
}

static bool begin_gadget(SnapshotDraft *draft, const char *path, Failure *failure)
{
    const Hdf5 *hdf5 = hdf5_load(failure);
    if (!hdf5 || !draft_begin(&draft->draft, path, "", 0, failure))
        return false;
    choose_conventions(draft);
    errno = 0;
    Hdf5Handle file = hdf5->create(draft->draft.temporary_path);
    bool ok = file >= 0 && gadget_lay_out(hdf5, file, draft);
    if (file >= 0 && hdf5->close(file) && ok)
        return true;
    errno = errno ? errno : EIO;
    return draft_finish(&draft->draft, FAIL_ERRNO(failure, path, "write"), failure);
}

static bool attach_gadget(Writer *writer, Failure *failure)
{
    const SnapshotDraft *draft = writer->draft;
    Ages *ages;
    bool ok = ages_for(&draft->header, draft->draft.path, &ages, failure);
    writer->kept = ages;
    return ok && file_reopen(&writer->files[0][0], draft->draft.temporary_path, draft->draft.path, failure);
}

static bool detach_gadget(Writer *writer, bool ok, Failure *)
{
    ages_destroy(writer->kept);
    return ok;
}

/* The box begins at the origin. Returns whether the position is in it, or need not be. */
static bool move_into_box(const SnapshotDraft *draft, size_t axis, double *position)
{
    double box = draft->hdf5.box[axis];
    *position += box / 2;
    if (!draft->header.frame.periodic)
        return box == 0 || (*position >= 0 && *position <= box);
    *position -= box * floor(*position / box);
    double stored = is_double(draft->header.precision, FIELD_POSITION) ? *position : (float)*position;
    if (stored >= box || stored < 0)
        *position = 0;
    return true;
}

static bool convert(const Writer *writer, int slot, Span ids, Value *values, size_t length, Failure *failure)
{
    const SnapshotDraft *draft = writer->draft;
    /* These codes number particles from 1. */
    for (size_t i = 0; slot == FIELD_LABEL && !draft->header.has_labels && i < length; i++)
        values[i].whole++;
    double scale = slot_scale(slot, &draft->header, &draft->hdf5.units);
    for (size_t i = 0; slot != FIELD_LABEL && i < length; i++)
        values[i].real *= scale;
    for (size_t i = 0; slot == FIELD_FORMATION_TIME && writer->kept && i < length; i++)
        values[i].real = expansion_at(writer->kept, values[i].real);
    for (size_t i = 0; slot == FIELD_POSITION && i < length; i++)
        if (!move_into_box(draft, i % 3, &values[i].real))
            return FAIL(failure, "%s: particle %" PRIu64 " is outside the box", draft->draft.path,
                        ids.first + i / 3);
    return true;
}

static bool put_slot(Writer *writer, int slot, Span ids, Value *values, Failure *failure)
{
    const SnapshotDraft *draft = writer->draft;
    Field like = slot_of(slot, &draft->header).like;
    size_t components = field_components(like);
    for (int type = 0; type < TYPE_COUNT; type++) {
        Span all = type_span(&draft->header, type);
        Span part = span_overlap(ids, all);
        if (part.count == 0 || !family_has(family_of_type(type), like))
            continue;
        Value *own = values + (part.first - ids.first) * components;
        if (!convert(writer, slot, part, own, part.count * components, failure) ||
            !column_write(&writer->files[0][0], &draft->hdf5.columns[type][slot], like,
                          part.first - all.first, part.count, own, part.first, failure))
            return false;
    }
    return true;
}

static bool put_field(Writer *writer, Field field, Span ids, Value *values, Failure *failure)
{
    return put_slot(writer, (int)field, ids, values, failure);
}

/* Gadget has the radius of the kernel, and SWIFT that over the ratio that goes with a cubic spline. Both want
 * a first guess where it is unknown: the radius of 32 neighbours. */
static double kernel_length(const Record *record, Format format)
{
    const Traits *traits = &record->traits;
    double density = traits->others[GAS_DENSITY];
    double radius = record->smoothing_length > 0 ? 2.0 * record->smoothing_length
                    : density > 0                ? cbrt(32 * traits->mass / (4 * M_PI / 3 * density))
                                                 : 2.0 * traits->softening;
    return format == FORMAT_SWIFT ? radius / 1.825742 : radius;
}

static bool put_records(Writer *writer, Span ids, const Record *records, Failure *failure)
{
    const SnapshotHeader *header = &writer->draft->header;
    Span gas = span_overlap(ids, family_span(header, FAMILY_GAS));
    Value *values = allocate(gas.count, sizeof *values);
    field_get(FIELD_TEMPERATURE, records, gas.count, values);
    bool ok = put_slot(writer, SLOT_ENERGY, gas, values, failure);
    for (size_t i = 0; i < gas.count; i++)
        values[i].real = kernel_length(&records[i], header->format);
    ok = ok && put_slot(writer, SLOT_KERNEL, gas, values, failure);
    free(values);
    return ok && writer_put_fields(writer, ids, records, failure);
}

static bool finish_gadget(const SnapshotDraft *draft, bool ok, Failure *failure)
{
    return draft_finish(&draft->draft, ok, failure);
}

const Codec gadget_codec = {
    .open = gadget_open,
    .read = gadget_read,
    .check = check_gadget,
    .begin = begin_gadget,
    .attach = attach_gadget,
    .put_records = put_records,
    .put_field = put_field,
    .detach = detach_gadget,
    .finish = finish_gadget,
};
