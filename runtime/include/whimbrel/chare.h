/* Chares and their collections. A chare is a struct that starts zeroed and runs one method at a time. */
#ifndef WHIMBREL_CHARE_H
#define WHIMBREL_CHARE_H

#include <whimbrel/base.h>
#include <whimbrel/pack.h>

/* Handles are plain values: copy them and send them to any process. */
typedef struct WhimCollection {
    uint64_t id;
    int64_t size;
} WhimCollection;

typedef struct WhimChare {
    WhimCollection collection;
    int64_t index;
} WhimChare;

typedef struct WhimType {
    WhimEntry entry;
    size_t alignment;
    void (*construct)(void *self); /* these two are for C++, and WHIM_CHARE sets them */
    void (*destruct)(void *self);

    /* Lets a chare be checkpointed, and an element move. */
    WhimPackFunction *pack WHIM_OPTIONAL;
    /* Frees what the chare owns, when it leaves a process or the job ends. */
    void (*destroy)(void *self) WHIM_OPTIONAL;
    bool changes_process_only_at_sync WHIM_OPTIONAL; /* at other times it stays in its process */
    bool declares_load WHIM_OPTIONAL;                /* with whim_add_load, so its methods are not timed */
    bool restarts_zeroed WHIM_OPTIONAL;              /* a checkpoint keeps the chare, but none of its state */
    int version WHIM_OPTIONAL;                       /* of what .pack writes: see whim_stored_before */
} WhimType;

/* Makes a struct type a chare type, in one source file: WHIM_CHARE(Block, .destroy = block_destroy);
 * In C++ the default constructor runs before .pack reads, and the destructor after .destroy. */
#define WHIM_CHARE(Type, ...)                                                                   \
    WHIM_DECLARE_CHARE(Type);                                                                   \
    WHIM_REGISTER(WHIM_TABLE_TYPES, whim_type_##Type)                                           \
    WHIM_CONSTINIT WhimType whim_type_##Type = {.entry = {.name = #Type, .size = sizeof(Type)}, \
                                                .alignment = __alignof__(Type),                 \
                                                WHIM_LIFETIME(Type),                            \
                                                __VA_ARGS__}
/* Lets other files create the type; the struct may stay opaque to them. */
#define WHIM_DECLARE_CHARE(Type) extern WhimType whim_type_##Type

/* Creation does not wait: the handle is usable at once, from the driver or from a method. */

/* `size` elements in consecutive blocks over the processes, whatever their thread counts. */
#define whim_array(Type, size) whim_array_create(&whim_type_##Type, size)
/* One member on each worker of the job. */
#define whim_group(Type) whim_group_create(&whim_type_##Type)
/* One member in each process; its index is the rank. */
#define whim_node_group(Type) whim_node_group_create(&whim_type_##Type)
/* A single chare in the given process. */
#define whim_chare(Type, rank) whim_chare_create(&whim_type_##Type, rank)

WHIM_API WhimCollection whim_array_create(const WhimType *type, int64_t size);
WHIM_API WhimCollection whim_group_create(const WhimType *type);
WHIM_API WhimCollection whim_node_group_create(const WhimType *type);
WHIM_API WhimChare whim_chare_create(const WhimType *type, int rank);

static inline WhimChare whim_at(WhimCollection collection, int64_t index)
{
    WhimChare chare = {collection, index};
    return chare;
}

/* The member of a group on this worker, or of a node group in this process. */
WHIM_API WhimChare whim_here(WhimCollection group);
/* The process that holds a chare, and how many of a collection's chares this process holds. An element
 * that can move counts where it was created, and one of a sparse array from its commit on. */
WHIM_API int whim_rank_of(WhimChare chare);
WHIM_API int64_t whim_local_count(WhimCollection collection);

/* The chare's struct if it is on the calling worker now, else NULL, as also before its creation has run.
 * The pointer is good until the calling method returns, or the driver next waits. */
WHIM_API void *whim_local(WhimChare chare);

/* `self` is the pointer that a method received. The runtime keeps the handle just before it. */
static inline WhimChare whim_self(const void *self)
{
    return ((const WhimChare *)self)[-1];
}

static inline int64_t whim_index(const void *self)
{
    return whim_self(self).index;
}

#endif
