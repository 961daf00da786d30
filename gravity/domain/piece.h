/* Tree pieces: the chares that own ranges of the curve. A piece requests forces for its range from an engine,
 * and reads and writes a slice of each file. The driver broadcasts one command at a time. */
#ifndef GRAVITY_DOMAIN_PIECE_H
#define GRAVITY_DOMAIN_PIECE_H

#include "domain/notes.h"
#include "engine/engine.h"

/* For an output every piece may send to every other, so the cost grows with the square of their number. */
constexpr int MOST_PIECES = 16384;

typedef struct TreePiece TreePiece;
WHIM_DECLARE_CHARE(TreePiece);

/* What the input holds, in its own units. */
typedef struct {
    Tally bounds;
    double total_mass, largest_softening;
    double highest_temperature, largest_speed2; /* only if gas is to evolve */
    Failure failure;                            /* the one nearest the start of the file */
} Survey;

/* `done` gets a Survey. */
typedef struct {
    SnapshotSource source;
    WhimCallback done;
} PieceRead;
WHIM_DECLARE_METHOD(TreePiece, piece_read, PieceRead);

/* Hands what was read to the engines. The data is each rank's delegate, as an int. */
typedef struct {
    WhimCollection engines;
    Units units;
    double energy_factor; /* brings each Gas.energy to solver units */
    WhimCallback done;
} PieceDeliver;
WHIM_DECLARE_METHOD(TreePiece, piece_deliver, PieceDeliver);

/* Before a balancing. The data is a double for every piece: the work in its next range. */
typedef struct {
    WhimCallback done;
} PieceDeclareLoad;
WHIM_DECLARE_METHOD(TreePiece, piece_declare_load, PieceDeclareLoad);

typedef struct {
    KeyRange range;
    int64_t engine; /* the rank that holds the range */
} Assignment;

/* Requests forces. After a decomposition the data is the new Assignment of every piece; otherwise there is
 * none. Carrying them here saves the step a round trip. */
typedef struct {
    bool has_new_ranges;
} PieceEvaluate;
WHIM_DECLARE_METHOD(TreePiece, piece_evaluate, PieceEvaluate);

/* After an evaluation: fills in the drafts. `done` gets a Failure, which is empty on success. */
typedef struct {
    SnapshotTarget target;
    WhimCallback done;
} PieceWrite;
WHIM_DECLARE_METHOD(TreePiece, piece_write, PieceWrite);

/* For engine_send_notes to reply to. */
WHIM_DECLARE_METHOD(TreePiece, piece_take_notes, WhimReply);

/* `done` waits until every piece has a note for each particle of its slice. They last for one write. */
typedef struct {
    WhimCallback done;
} PieceAwaitNotes;
WHIM_DECLARE_METHOD(TreePiece, piece_await_notes, PieceAwaitNotes);

/* Fills in an array with the notes' halos. `done` gets a Failure. */
typedef struct {
    Draft draft;
    ArrayLayout layout;
    WhimCallback done;
} PieceWriteHalos;
WHIM_DECLARE_METHOD(TreePiece, piece_write_halos, PieceWriteHalos);

/* After an evaluation: takes a copy of the particles in its range, for a checkpoint to pack. After a restart
 * they are as if just read. The second frees the copy. */
typedef struct {
    bool has_gas;
    WhimCallback done;
} PieceStow;
WHIM_DECLARE_METHOD(TreePiece, piece_stow, PieceStow);
WHIM_DECLARE_METHOD(TreePiece, piece_unstow, PieceStow);

/* Readies a new array to take over from an old one, which then sends it the slices. */
typedef struct {
    WhimCollection engines;
    uint64_t particle_count;
    WhimCallback done;
} PieceSucceed;
WHIM_DECLARE_METHOD(TreePiece, piece_succeed, PieceSucceed);

typedef struct {
    WhimCollection heirs;
    uint64_t particle_count;
} PieceBequeath;
WHIM_DECLARE_METHOD(TreePiece, piece_bequeath, PieceBequeath);

#endif
