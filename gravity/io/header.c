#include "io/header.h"

uint64_t snapshot_count(const SnapshotHeader *header)
{
    return header->counts[FAMILY_GAS] + header->counts[FAMILY_DARK] + header->counts[FAMILY_STAR];
}

Span family_span(const SnapshotHeader *header, Family family)
{
    Span span = {0, header->counts[family]};
    for (Family before = 0; before < family; before++)
        span.first += header->counts[before];
    return span;
}

Family family_of(const SnapshotHeader *header, uint64_t id)
{
    if (id < header->counts[FAMILY_GAS])
        return FAMILY_GAS;
    return id - header->counts[FAMILY_GAS] < header->counts[FAMILY_DARK] ? FAMILY_DARK : FAMILY_STAR;
}

const char *precision_name(Precision precision)
{
    static const char *const names[] = {"single precision", "double positions", "double precision"};
    return names[precision];
}

bool is_double(Precision precision, Field field)
{
    return (field == FIELD_POSITION && precision >= PRECISION_DOUBLE_POSITIONS) ||
           (field == FIELD_VELOCITY && precision == PRECISION_DOUBLE);
}

Precision precision_holding(Precision precision, bool double_positions, bool double_velocities)
{
    if (double_velocities)
        return PRECISION_DOUBLE;
    return double_positions && precision == PRECISION_SINGLE ? PRECISION_DOUBLE_POSITIONS : precision;
}

void header_change_units(SnapshotHeader *header, double kiloparsecs, double solar_masses)
{
    Frame *frame = &header->frame;
    const Frame old = *frame;
    frame->kiloparsecs = kiloparsecs;
    frame->solar_masses = solar_masses;
    double time_scale = frame_seconds(&old) / frame_seconds(frame);
    double speed_scale = frame_speed(&old) / frame_speed(frame);
    header->time *= frame->comoving ? 1 : time_scale;
    frame->hubble /= time_scale;
    for (int axis = 0; axis < 3; axis++)
        frame->box[axis] *= old.kiloparsecs / kiloparsecs;
    frame->energy_per_degree *= speed_scale * speed_scale;
    frame->gas_constant *= speed_scale * speed_scale;
}

/* A restart takes the rest from the parameters. */
static void pack_frame(WhimPacker *packer, Frame *frame)
{
    whim_pack(packer, frame->kiloparsecs);
    whim_pack(packer, frame->solar_masses);
    whim_pack(packer, frame->energy_per_degree);
    whim_pack(packer, frame->box[0]);
    if (whim_unpacking(packer))
        frame->box[1] = frame->box[2] = frame->box[0];
    whim_pack(packer, frame->periodic);
    whim_pack(packer, frame->comoving);
    whim_pack(packer, frame->hubble);
    whim_pack(packer, frame->matter);
    whim_pack(packer, frame->lambda);
    whim_pack(packer, frame->radiation);
    whim_pack(packer, frame->quintessence);
    whim_pack(packer, frame->baryons);
}

void snapshot_header_pack(WhimPacker *packer, SnapshotHeader *header)
{
    whim_pack(packer, header->format);
    whim_pack(packer, header->precision);
    whim_pack(packer, header->time);
    whim_pack(packer, header->counts);
    whim_pack(packer, header->type_counts);
    whim_pack(packer, header->has_labels);
    pack_frame(packer, &header->frame);
}
