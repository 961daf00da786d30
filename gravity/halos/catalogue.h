/* Joining the processes' fragments into halos. */
#ifndef GRAVITY_HALOS_CATALOGUE_H
#define GRAVITY_HALOS_CATALOGUE_H

#include "halos/halo.h"

typedef struct {
    Halo *halos; /* the most members first, and then the least id; the first is number 1 */
    size_t count;
    uint32_t *numbers; /* [fragments]: each one's halo, or 0 */
} Catalogue;

typedef struct {
    const Fragment *fragments; /* by name */
    const Link *links;
    size_t fragment_count, link_count;
    uint64_t least_members;
    const double *period; /* [3] */
} Findings;

Catalogue catalogue_of(const Findings *findings);
void catalogue_free(Catalogue *catalogue);

#endif
