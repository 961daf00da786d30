/* Moving tree pieces between processes, so that each has a run of the curve with about the same work. */
#ifndef GRAVITY_DOMAIN_BALANCE_H
#define GRAVITY_DOMAIN_BALANCE_H

#include "engine/engine.h"

/* Counts each rank's pieces into its share, for an array that is as it was created or restored. */
void count_pieces_at_home(WhimCollection pieces, Share *shares);

/* For the driver, between commands. Updates the shares' counts of pieces, and returns how many moved. */
uint64_t balance_pieces(WhimCollection pieces, const double *loads, Share *shares);

#endif
