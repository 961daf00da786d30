/* Saving all chares and the driver's own state to a directory, and restarting from there on any layout. Every
 * process must see the directory under the same path. */
#ifndef WHIMBREL_CHECKPOINT_H
#define WHIMBREL_CHECKPOINT_H

#include <whimbrel/chare.h>

typedef struct WhimCheckpointStatus {
    bool ok;
    bool restarted; /* whim_restore found a checkpoint and loaded it */
    int64_t number; /* of the checkpoint that was written or loaded, from 1 on; otherwise 0 */
    /* The cause of a failure. After whim_restore also why it loaded nothing, or not the newest. Else empty.
     */
    char message[1024];
} WhimCheckpointStatus;

/* Only the driver calls these two. `pack` and `state` are for its own variables, such as the step and its
 * handles; `pack` may be NULL. */

/* Waits for the job to be quiescent, and returns once the checkpoint is on disk. Creates the directory if
 * need be, and keeps the previous checkpoint in it. A failure changes neither the job nor the earlier
 * checkpoints. */
WHIM_API WhimCheckpointStatus whim_checkpoint(const char *directory, WhimPackFunction *pack, void *state);

/* Loads the newest sound checkpoint, before the driver has created any chare or future. Finding none is not a
 * failure, but finding only damaged ones is. Unless it has restarted, it has changed nothing. */
WHIM_API WhimCheckpointStatus whim_restore(const char *directory, WhimPackFunction *pack, void *state);

/* Whether this job has restarted, or is restarting, from a checkpoint. Any worker. */
WHIM_API bool whim_restarted(void);

/* Whether a pack function is running for a checkpoint or a restart, rather than for a move. */
WHIM_API bool whim_packing_checkpoint(const WhimPacker *packer);

/* Whether a pack function is reading a checkpoint that was written while its type had a lower .version:
 *
 *     if (!whim_stored_before(packer, 2))
 *         whim_pack(packer, block->field_added_in_version_2);
 */
WHIM_API bool whim_stored_before(const WhimPacker *packer, int version);

/* The .version of the driver's own state, in one source file. Without this it is 0. */
#define WHIM_DRIVER_VERSION(number) \
    typedef char WhimDriver;        \
    WHIM_CHARE(WhimDriver, .version = (number))

/* Lets older checkpoints find a type, method or map under its new name. In one source file. */
#define WHIM_RENAMED(old_name, new_name)                         \
    extern WhimRenaming whim_renamed_##old_name;                 \
    WHIM_REGISTER(WHIM_TABLE_RENAMINGS, whim_renamed_##old_name) \
    WhimRenaming whim_renamed_##old_name = {{.name = #old_name}, #new_name}

typedef struct WhimRenaming {
    WhimEntry entry;
    const char *new_name;
} WhimRenaming;

#endif
