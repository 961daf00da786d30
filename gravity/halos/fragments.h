/* Summing up the groups of one process. */
#ifndef GRAVITY_HALOS_FRAGMENTS_H
#define GRAVITY_HALOS_FRAGMENTS_H

#include "halos/friends.h"
#include "halos/halo.h"

/* Sums the groups that have enough members or a bond, in the order of their roots, into a buffer of the
 * runtime. `numbers` has an entry for each particle, nonzero on entry at the roots with a bond. At each root
 * it becomes the fragment's place in the list, or NOWHERE. */
Fragment *sum_fragments(const Friends *friends, uint64_t least_members, uint32_t *numbers, uint32_t *count);

#endif
