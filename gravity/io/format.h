/* What each format implements, and what it may build on. */
#ifndef GRAVITY_IO_FORMAT_H
#define GRAVITY_IO_FORMAT_H

#include "io/snapshot.h"

typedef struct {
    const SnapshotSource *source;
    RecordSink *sink;
    void *context;
} Reading;

/* Fills in records, which start as zeros labelled with their ids. */
typedef bool RecordDecoder(void *state, uint64_t first, size_t count, Record *records, Failure *failure);

/* Decodes ids of one family on the workers, checks them and hands them to the sink. */
bool reading_decode(const Reading *reading, Span ids, RecordDecoder *decode, void *state, Failure *failure);

/* The same, for a format that keeps each field apart. A field that is not there stays as it starts. */
typedef bool FieldDecoder(void *state, Field field, uint64_t first, size_t count, Value *values,
                          bool *is_there, Failure *failure);
bool reading_decode_fields(const Reading *reading, Span ids, FieldDecoder *decode, void *state,
                           Failure *failure);

/* For a format that holds the arrays too. */
bool draft_has_field(const SnapshotDraft *draft, Family family, Field field);

struct Writer {
    const SnapshotDraft *draft;
    File files[FAMILY_COUNT][FIELD_COUNT]; /* each format uses those it needs; the others have no path */
    void *kept;                            /* by the format */
};

/* Calls the format's put_field with one of the records' own fields. */
bool writer_put_field(Writer *writer, Field field, Span ids, const Record *records, Failure *failure);
/* The same with each of them. */
bool writer_put_fields(Writer *writer, Span ids, const Record *records, Failure *failure);

typedef struct {
    /* The source has only its path so far. */
    bool (*open)(SnapshotSource *source, Failure *failure);
    /* Calls reading_decode on each part of the ids, in ascending order. */
    bool (*read)(const Reading *reading, Span ids, Failure *failure);

    /* May be NULL. */
    bool (*check)(const SnapshotHeader *header, Failure *failure);
    /* The draft has only its header and style so far. Leaves no file if it fails. */
    bool (*begin)(SnapshotDraft *draft, const char *path, Failure *failure);
    bool (*attach)(Writer *writer, Failure *failure);
    bool (*put_records)(Writer *writer, Span ids, const Record *records, Failure *failure);
    /* May change the values. */
    bool (*put_field)(Writer *writer, Field field, Span ids, Value *values, Failure *failure);
    /* Follows attach, even a failed one. */
    bool (*detach)(Writer *writer, bool ok, Failure *failure);
    bool (*finish)(const SnapshotDraft *draft, bool ok, Failure *failure);
} Codec;

extern const Codec tipsy_codec, nchilada_codec, gadget_codec;

/* For the fields that may be arrays. */
extern const char *const tipsy_array_suffixes[FIELD_COUNT];

#endif
