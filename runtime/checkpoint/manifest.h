/* The format of a checkpoint: a manifest, and one part from each worker. A part is records end to end. */
#ifndef WHIM_CHECKPOINT_MANIFEST_H
#define WHIM_CHECKPOINT_MANIFEST_H

#include "checkpoint/catalogue.h"
#include "checkpoint/file.h"

/* Its packed bytes follow. A section has one for all its indices, and the driver one with a zeroed name. */
typedef struct {
    WhimChare name;
    uint64_t size;
} Record;

enum {
    MEMBERS_DIFFER = 1, /* those of a group or a node group did not all pack the same bytes */
    MEMBERS_STATELESS = 2
};

typedef struct {
    Blueprint blueprint;
    uint64_t flags;
} SavedCollection;

/* New ones of each kind are numbered beyond these, so a saved handle never names a new one. */
typedef struct {
    uint64_t collections, timers, spawns;
    int64_t futures;
} Serials;

/* The arrays are from malloc. */
typedef struct {
    char *names;         /* a catalogue's text */
    Catalogue catalogue; /* only in a manifest that was read */
    Serials serials;
    uint64_t collection_count, part_count;
    SavedCollection *collections;
    Seal *parts;
} Manifest;

bool manifest_write(Manifest *manifest, const char *path, Status *status);

/* A foreign one holds what this program cannot read. Only a sound one needs closing. */
typedef enum { MANIFEST_SOUND, MANIFEST_DAMAGED, MANIFEST_FOREIGN } ManifestCondition;
ManifestCondition manifest_read(Manifest *manifest, const char *path, Status *status);
void manifest_close(Manifest *manifest);

/* A WhimPackFunction for a section's Selection. */
void selection_pack(WhimPacker *packer, void *object);

#endif
