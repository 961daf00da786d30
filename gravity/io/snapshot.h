/* Reading and writing snapshots, in any format. Any number of processes may each take their own ids. */
#ifndef GRAVITY_IO_SNAPSHOT_H
#define GRAVITY_IO_SNAPSHOT_H

#include "io/column.h"
#include "io/header.h"

const char *format_name(Format format);
const char *format_title(Format format);
/* What a run adds to the name of a snapshot. */
const char *format_suffix(Format format);
bool format_holds_frame(Format format);
/* In any letter case. `what` names the option or parameter, for the message. */
bool format_named(const char *name, const char *what, Format *format, Failure *failure);

/* Of the numbers in an HDF5 file: in centimetres, grams and cm/s, with any h divided out. */
typedef struct {
    double length, mass, speed;
} FileUnits;

enum { MILESTONE_COUNT = 64 };

typedef struct {
    FileUnits units;
    double softenings[TYPE_COUNT]; /* for types without a dataset of them; negative if unknown */
    FieldSet present[TYPE_COUNT];
    uint32_t file_count;
    /* The particles before evenly spaced files, so that a reader opens few files that it does not need. */
    uint64_t milestones[MILESTONE_COUNT][TYPE_COUNT];
} Hdf5Source;

/* A plain value, valid in any process. */
typedef struct {
    char path[PATH_MAX];
    SnapshotHeader header;
    bool lacks_softening;   /* some particles will have 0 */
    bool lacks_temperature; /* the gas will have 0 */
    bool assumes_units;     /* the file should have given them */
    /* The caller's choices. Gas that is to evolve must pass gas_check, and its energy counts before a
     * temperature that the file has too. */
    bool evolves_gas, replaces_softening;
    float softening;
    uint64_t tipsy_header_size;
    Hdf5Source hdf5;
} SnapshotSource;

/* Finds the format from the contents, and checks the header against the size of the data. */
bool snapshot_open(SnapshotSource *source, const char *path, Failure *failure);

/* What a file says of its units, box and cosmology, as lines of a banner. */
void print_frame(const SnapshotSource *source);

/* Gets the records of ids `first` onwards, and may change them. */
typedef bool RecordSink(void *context, uint64_t first, size_t count, Record *records, Failure *failure);

/* Hands each record to the sink once, in runs of one family, on several workers and in no order. All have
 * passed record_check. Of several failures, reports the one nearest the start. */
bool snapshot_read(const SnapshotSource *source, uint64_t first, uint64_t count, RecordSink *sink,
                   void *context, Failure *failure);

typedef struct {
    Format format;
    Precision precision;
    /* Beyond the format's own fields. Tipsy has a file for each, as text or binary. */
    FieldSet arrays;
    bool binary_arrays;
} OutputStyle;

constexpr size_t MOST_SUFFIXES = FIELD_COUNT + 1;
/* What to add to a stem to name each of an output's files, the snapshot first. Returns how many. */
size_t snapshot_suffixes(const OutputStyle *style, const char *suffixes[MOST_SUFFIXES]);

/* Finds out early whether the format can hold such a snapshot. */
bool snapshot_check(const SnapshotHeader *header, const OutputStyle *style, Failure *failure);
/* Whether the header's reach must be set before the snapshot is begun. */
bool snapshot_needs_reach(const SnapshotHeader *header, const OutputStyle *style);

enum { SLOT_COUNT = FIELD_COUNT + 2 };

typedef struct {
    FileUnits units;
    double box[3]; /* in those */
    Column columns[TYPE_COUNT][SLOT_COUNT];
} Hdf5Layout;

/* A snapshot being written. A plain value, valid in any process. */
typedef struct {
    SnapshotHeader header;
    OutputStyle style;
    Draft draft;
    Hdf5Layout hdf5;
} SnapshotDraft;

/* The driver begins a snapshot, writers fill it in, and the driver finishes it.
 * After a successful beginning, snapshot_finish must follow; it treats `ok` as draft_finish does. */
bool snapshot_begin(SnapshotDraft *draft, const char *path, const SnapshotHeader *header,
                    const OutputStyle *style, Failure *failure);
bool snapshot_finish(const SnapshotDraft *draft, bool ok, Failure *failure);

/* Several threads may put at once. Values that overflow the file's precision are refused. */
typedef struct Writer Writer;
Writer *writer_begin(const SnapshotDraft *draft, Failure *failure);
bool writer_put_records(Writer *writer, uint64_t first, size_t count, const Record *records,
                        Failure *failure);
/* For each of the style's arrays that is no field of a Record. The values go by particle. */
bool writer_put_array(Writer *writer, Field field, uint64_t first, size_t count, const float *values,
                      Failure *failure);
/* Frees the writer. Treats `ok` as file_close does. */
bool writer_end(Writer *writer, bool ok, Failure *failure);

/* All those steps in one process: `fill` puts every particle. */
typedef bool SnapshotFill(void *context, Writer *writer, Failure *failure);
bool snapshot_write(const char *path, const SnapshotHeader *header, const OutputStyle *style,
                    SnapshotFill *fill, void *context, Failure *failure);

#endif
