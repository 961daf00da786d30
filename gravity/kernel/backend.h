/* A back end: loops, memory and launches. Calls take effect in order, but maybe later; `notify` tells when.
 */
#ifndef GRAVITY_KERNEL_BACKEND_H
#define GRAVITY_KERNEL_BACKEND_H

#include "kernel/scene.h"
#include "kernel/table.h"

#include <whimbrel.h>

typedef enum { ON_DEVICE, ON_HOST } Place;

/* Memory that kernels can address. In the host's, they do so over the bus. */
typedef struct {
    void *data;
    size_t size;
    Place place;
} Store;

/* Queues of work that go on side by side. All calls but `copy_aside` use the first. */
typedef enum { TRACK_KERNELS, TRACK_IN, TRACK_OUT, TRACK_COUNT } Track;

constexpr size_t LEAST_BUDGET = 1 << 20;

/* What a GPU's pass of gravity takes for each cell of a usual tree. */
#define LIKELY_ITEMS(grade) BY_GRADE(grade, 64, 128, 400)
#define LIKELY_PASS_SIZE(grade) (LOCAL_SIZE(grade) + 48 + LIKELY_ITEMS(grade) * sizeof(uint32_t))

typedef struct Backend Backend;
struct Backend {
    char name[160];
    Status *status;     /* host memory that the back end can copy to quickly */
    WhimStream *stream; /* of the kernels; NULL on a CPU */
    bool settles_ties;  /* its sort puts equal keys in the order of kernel/order.h */
    size_t budget;      /* of device memory */
    void (*destroy)(Backend *self);

    /* A full device gives the host's memory instead. Zero bytes are allowed, and so is an empty store. */
    Store (*allocate)(Backend *self, Place place, size_t size);
    void (*release)(Backend *self, Store store);
    /* Either side may be any host memory. */
    void (*copy)(Backend *self, void *to, const void *from, size_t size);
    void (*zero)(Backend *self, void *block, size_t size);
    void (*copy_aside)(Backend *self, Track track, void *to, const void *from, size_t size);
    /* Later work of the follower waits for what the leader holds now. */
    void (*order_tracks)(Backend *self, Track leader, Track follower);

    void (*run)(Backend *self, Kernel kernel, const Scene *scene, uint32_t count);
    /* A stable sort of `keys` with `order`, into their spares. It may overwrite the originals and use the
     * room. It may pass over the given number of low bits, and returns how many it did. */
    uint32_t (*sort)(Backend *self, const Scene *scene, uint32_t needless_bits);
    /* Lists the places with a mark in `order`, ascending, and counts them in back-end memory. */
    void (*select)(Backend *self, const Scene *scene, uint32_t *count);
    /* The upward pass of kernel/summarise.h. With a stretch, its share; they must come in order. */
    void (*summarise)(Backend *self, const Scene *scene);
    /* The pull of `sources` on the particles that want forces. It may use the room. Needs a
     * tree that is not empty, and does nothing if that is unfit. */
    void (*gravity)(Backend *self, const Scene *scene);
    /* The far lattice of a periodic box: fills its rows; adds its series to the forces that are wanted. Both
     * need particles. */
    void (*sum_lattice)(Backend *self, const Scene *scene);
    void (*pull_lattice)(Backend *self, const Scene *scene);

    /* What follows belongs to this phase, until the next call, `notify` or `wait`. */
    void (*begin_phase)(Backend *self, Phase phase);
    void (*notify)(Backend *self, WhimCallback done);
    /* Holds up the worker instead, as a CPU's calls do. */
    void (*wait)(Backend *self);
    /* Once notified: adds the phases' times and the allocations since the last call. */
    void (*collect)(Backend *self, Report *report);
};

/* These return NULL if they cannot run here, and point *why_not at the reason. */
Backend *cpu_backend_create(const char **why_not);
Backend *cuda_backend_create(const char **why_not);

/* engine/turns.c */
void backend_take_turns_if_asked(Backend *self);

#endif
