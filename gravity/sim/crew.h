/* The engines that work. Processes on one GPU would take turns at every wait, so the first of them computes
 * for all, as their delegate. The others keep their pieces, and read and write their own shares. */
#ifndef GRAVITY_SIM_CREW_H
#define GRAVITY_SIM_CREW_H

#include "domain/piece.h"

typedef struct {
    int size;
    int *delegates;            /* [ranks]; a rank that works is its own */
    EngineGreeting *greetings; /* [ranks] */
} Crew;

/* crew_free must follow even if this fails. */
bool crew_start(Crew *crew, WhimCollection engines, DeviceChoice device, double tolerance,
                uint64_t particle_count, Failure *failure);
void crew_free(Crew *crew);

/* Adds each rank's count of pieces to that of its delegate. */
void crew_pool_pieces(const Crew *crew, Share *shares);

#endif
