/* The names in a checkpoint, and what they stand for in this program, which may be a later edition of the one
 * that wrote it. Saved handles and callbacks hold labels, so a restart takes over the checkpoint's labels.
 *
 * A catalogue is text. The nth line of each kind gives the name of label n:
 *
 *     the type Block, version 2
 *     the method block_faces, holding messages of 16 bytes
 *     the map by_row */
#ifndef WHIM_CHECKPOINT_CATALOGUE_H
#define WHIM_CHECKPOINT_CATALOGUE_H

#include "checkpoint/status.h"
#include "object/creation.h"

/* `is_holding` says, by the methods' numbers, which are inboxes in use. The caller frees the text. */
char *catalogue_write(const bool *is_holding);

typedef struct {
    const char *name;
    WhimEntry *entry; /* NULL if this program has nothing of that name */
    int version;
    size_t held_size; /* of the arguments of an inbox in use, or else 0 */
} Listing;

typedef struct {
    Listing *listings[WHIM_TABLE_COUNT]; /* by label */
    size_t counts[WHIM_TABLE_COUNT];
    char *text;
} Catalogue;

Catalogue catalogue_read(const char *text);
void catalogue_close(Catalogue *catalogue);
int catalogue_driver_version(const Catalogue *catalogue);
int catalogue_own_driver_version(void);

/* These fail with the name of what this program lacks. `path` is only for that message. */
bool catalogue_fits(const Catalogue *catalogue, const char *path, Status *status);
bool catalogue_fits_collection(const Catalogue *catalogue, const Blueprint *saved, bool has_state,
                               const char *path, Status *status);

/* Once in each process, while no other thread uses a label. */
void catalogue_adopt(const char *text);

#endif
