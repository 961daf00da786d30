/* Friends of friends within one process: particles are friends if at most the linking length apart. The scene
 * must be in host memory, and have its boxes. */
#ifndef GRAVITY_HALOS_FRIENDS_H
#define GRAVITY_HALOS_FRIENDS_H

#include "halos/sets.h"
#include "kernel/scene.h"

enum { MOST_SHIFTS = 27 };

typedef struct {
    const Scene *scene;
    double length2;
    /* To the images of the box. The middle one is zero, and those after it mirror those before. */
    double shifts[MOST_SHIFTS][3];
    int shift_count;
    Parent *parents;     /* [particles]; in the end, the first particle of each one's group */
    uint32_t *delegates; /* [cells]: one of its particles if all are known to be in one group, or NOWHERE */
} Friends;

Friends friends_link(const Scene *scene, uint32_t cell_count, double length);
void friends_free(Friends *friends);

/* Ties the group of a visitor from another process to one of this process. */
typedef struct {
    uint32_t label, root;
} Bond;

/* Lists the visitors' bonds, some maybe twice, in a buffer of the runtime. */
Bond *friends_find_bonds(const Friends *friends, const Probe *visitors, uint32_t visitor_count,
                         size_t *bond_count);

#endif
