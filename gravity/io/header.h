/* What is known of a snapshot as a whole. */
#ifndef GRAVITY_IO_HEADER_H
#define GRAVITY_IO_HEADER_H

#include "io/frame.h"
#include "io/record.h"

#include <whimbrel.h>

/* Checkpoints hold these numbers, so new ones go last. */
typedef enum {
    FORMAT_TIPSY,
    FORMAT_NATIVE,
    FORMAT_NCHILADA,
    FORMAT_GADGET,
    FORMAT_SWIFT,
    FORMAT_COUNT
} Format;

/* In tipsy, double velocities alone would give a file the size of one with double positions. */
typedef enum { PRECISION_SINGLE, PRECISION_DOUBLE_POSITIONS, PRECISION_DOUBLE } Precision;

/* Gadget and SWIFT sort particles into more types than there are families. */
enum { TYPE_COUNT = 7 };

typedef struct {
    Format format;
    Precision precision;
    double time; /* if comoving, the expansion factor */
    uint64_t counts[FAMILY_COUNT];
    uint64_t type_counts[TYPE_COUNT]; /* all 0 if the input had only families */
    bool has_labels;                  /* they may differ from the ids */
    Frame frame;
    double reach; /* a bound on every coordinate, for an output that needs one */
} SnapshotHeader;

/* Far more than any file holds, and few enough that sizes in bytes cannot overflow. */
constexpr uint64_t MOST_IN_A_SNAPSHOT = UINT64_C(1) << 48;

/* A run of ids. */
typedef struct {
    uint64_t first, count;
} Span;

static inline Span span_overlap(Span one, Span other)
{
    uint64_t first = one.first > other.first ? one.first : other.first;
    uint64_t one_end = one.first + one.count, other_end = other.first + other.count;
    uint64_t end = one_end < other_end ? one_end : other_end;
    return (Span){first, end > first ? end - first : 0};
}

uint64_t snapshot_count(const SnapshotHeader *header);
Span family_span(const SnapshotHeader *header, Family family);
Family family_of(const SnapshotHeader *header, uint64_t id);
const char *precision_name(Precision precision);
/* Whether a position or velocity takes eight bytes. No other field does. */
bool is_double(Precision precision, Field field);
/* At least `precision`, and enough for the doubles. */
Precision precision_holding(Precision precision, bool double_positions, bool double_velocities);

/* From the frame's units, which must be known. */
void header_change_units(SnapshotHeader *header, double kiloparsecs, double solar_masses);

void snapshot_header_pack(WhimPacker *packer, SnapshotHeader *header);

#endif
