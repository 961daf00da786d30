/* A back end: loops, memory and launches. Calls take effect in order, but maybe later; `notify` tells when.
 */
#ifndef GRAVITY_ENGINE_BACKEND_H
#define GRAVITY_ENGINE_BACKEND_H

#include "kernel/scene.h"
#include "kernel/table.h"

#include <whimbrel.h>

typedef struct Backend Backend;
struct Backend {
    char name[160];
    Status *status;    /* host memory that the back end can copy to quickly */
    bool settles_ties; /* its sort puts equal keys in the order of kernel/order.h */
    void (*destroy)(Backend *self);

    /* Zero bytes and NULL are allowed. Either side of a copy may be host memory. */
    void *(*allocate)(Backend *self, size_t size);
    void (*release)(Backend *self, void *block);
    void (*copy)(Backend *self, void *to, const void *from, size_t size);
    void (*zero)(Backend *self, void *block, size_t size);

    void (*run)(Backend *self, Kernel kernel, const Scene *scene, uint32_t count);
    /* A stable sort of `keys` with `order`, into their spares. It may overwrite the originals and use the
     * room. It may pass over the given number of low bits, and returns how many it did. */
    uint32_t (*sort)(Backend *self, const Scene *scene, uint32_t needless_bits);
    /* Lists the places with a mark in `order`, ascending, and counts them as the status's forks. */
    void (*select)(Backend *self, const Scene *scene);
    /* The upward pass of kernel/summarise.h. */
    void (*summarise)(Backend *self, const Scene *scene);
    /* The pull of `sources` on the particles that want forces. It may use the room. Needs a
     * tree that is not empty, and does nothing if that is unfit. */
    void (*gravity)(Backend *self, const Scene *scene);
    /* The far lattice of a periodic box: fills its rows; adds its series to the forces that are wanted. Both
     * need particles. */
    void (*sum_lattice)(Backend *self, const Scene *scene);
    void (*pull_lattice)(Backend *self, const Scene *scene);

    /* What follows belongs to this phase, until the next call or `notify`. */
    void (*begin_phase)(Backend *self, Phase phase);
    void (*notify)(Backend *self, WhimCallback done);
    /* Once notified: adds the phases' times since the last call. */
    void (*collect_times)(Backend *self, double seconds[PHASE_COUNT]);
};

/* These return NULL if they cannot run here, and point *why_not at the reason. */
Backend *cpu_backend_create(const char **why_not);
Backend *cuda_backend_create(const char **why_not);

#endif
