/* What the source files of the tree pieces share. */
#ifndef GRAVITY_DOMAIN_PIECE_STATE_H
#define GRAVITY_DOMAIN_PIECE_STATE_H

#include "domain/piece.h"

/* Particles of this piece's slice, from one piece whose range holds them. */
typedef struct Parcel {
    struct Parcel *next;
    Particle *particles;
    size_t count;
} Parcel;

struct TreePiece {
    WhimCollection engines;
    KeyRange range;
    WhimChare engine; /* holds the range. Not packed: a new range follows each change of process */
    Slice slice;
    Particle *unsent; /* those read or stowed, until piece_deliver */
    uint64_t unsent_count;
    bool has_gas;      /* so the unsent particles have it too */
    WhimCallback done; /* of piece_deliver or piece_stow */
    /* The output in progress. Parcels may arrive before the command. */
    PieceWrite *write;
    Parcel *parcels;
    size_t arrived;
    bool has_sorted_out;
    bool awaits_notes;
    WhimCallback noted;
};

/* Of a particle in transit (engine_add). */
static inline size_t transit_size(bool has_gas)
{
    return sizeof(Particle) + (has_gas ? sizeof(Gas) : 0);
}

static inline Gas *gas_after(const Particle *particles, size_t count)
{
    return (Gas *)(particles + count);
}

#endif
