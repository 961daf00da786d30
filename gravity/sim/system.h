/* The particles of the whole job, as the driver sees them. Each call commands the engines and the pieces and
 * waits for them. Times are in solver units. */
#ifndef GRAVITY_SIM_SYSTEM_H
#define GRAVITY_SIM_SYSTEM_H

#include "sim/crew.h"

/* What the commands have cost since the driver last cleared it. */
typedef struct {
    uint64_t evaluations, active; /* active: particles, summed over the evaluations */
    uint64_t raised;              /* evaluations that floats were too coarse for */
    Interactions interactions;
    uint64_t requests, launches;
    uint64_t work, occupied; /* the second also counts each evaluation's wait for the busiest engine */
    uint64_t moved_pieces;
    double phase_seconds[PHASE_COUNT];
    double decomposition_seconds, summed_seconds;
    Traffic traffic;
    uint64_t allocations;
    uint32_t deepest_rung;
} Effort;

typedef struct {
    KeyRange range;
    Account accounts[ACCOUNTS];
} Ledger;

typedef struct {
    WhimCollection engines, pieces;
    Crew crew;
    uint64_t particle_count;
    Units units;
    double period;                        /* of gravity; 0 for open boundaries */
    double largest_softening, total_mass; /* of the input, but in solver units */
    double expansion;                     /* velocities here are a^2 times those in files */
    double hubble;                        /* H at that expansion */
    GasRule gas;                          /* as the Settings have it; not in checkpoints */
    double energy_per_degree;             /* likewise */
    Outlook outlook;
    Cube cube;
    Share *shares;          /* [ranks] */
    KeyRange *piece_ranges; /* [pieces] */
    int range_reuses;
    bool has_new_ranges; /* the pieces have not heard of them yet */
    Effort effort;
    /* In and after a checkpoint, for each of a crew of several: what the next decomposition will go by. */
    uint64_t ledger_count;
    Ledger *ledgers;
} System;

/* system_free must follow even if this fails. */
bool system_start(System *system, DeviceChoice device, double tolerance, int64_t piece_count,
                  uint64_t particle_count, Failure *failure);
void system_free(System *system);

/* Reads the input and chooses the units. Set `period`, in the input's units, and `expansion` first, unless
 * they are 0 and 1, and any gas. */
bool system_load(System *system, const SnapshotSource *source, Failure *failure);

/* The side of the box along an axis, with or without gravity; 0 if open. */
double system_side(const System *system, int axis);

/* Returns the bounds. Fills in the command's period, gas and callback. */
Tally system_drift(System *system, EngineDrift drift);
/* Pieces change process only at a sync point: where a big step ends. */
void system_decompose(System *system, const Tally *bounds, bool is_sync_point);
Tally system_evaluate(System *system, const Kick *kick, RungRule rungs, double tolerance);

/* Fills in a snapshot and the style's arrays. snapshot_finish must follow a success. */
bool system_write(System *system, SnapshotDraft *draft, const char *path, SnapshotHeader header,
                  const OutputStyle *style, Failure *failure);

/* For stowage.c: parts of system_start and system_load, and a decomposition in the present cube, which
 * follows the ledgers unless they are null. */
bool system_start_crew(System *system, DeviceChoice device, double tolerance, Failure *failure);
void system_count_pieces(System *system);
void system_deliver(System *system, Units units, double energy_factor);
void system_decompose_again(System *system, const Ledger *ledgers);

#endif
