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

/* `share` is the most particles that one process reads. crew_free must follow even if this fails. */
bool crew_start(Crew *crew, WhimCollection engines, DeviceChoice device, double tolerance, uint64_t share,
                Failure *failure);
void crew_free(Crew *crew);

static inline bool crew_has(const Crew *crew, int rank)
{
    return crew->delegates[rank] == rank;
}

/* Gives its members even counts of pieces, wherever those live. */
void crew_deal_pieces(const Crew *crew, size_t piece_count, Share *shares);

#endif
