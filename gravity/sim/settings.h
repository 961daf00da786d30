/* What the parameters come to, checked against each other. Quantities are in the input's units. */
#ifndef GRAVITY_SIM_SETTINGS_H
#define GRAVITY_SIM_SETTINGS_H

#include "io/snapshot.h"
#include "math/gas.h"
#include "sim/output_times.h"

typedef struct {
    char input_path[PATH_MAX];
    const char *output_prefix; /* belongs to the Params */
    Timeline timeline;
    double period; /* of gravity's cubic box; 0 for open boundaries, or without gravity */
    /* For steps from the acceleration, and from the dynamical time. 0 turns that limit off. */
    double acceleration_eta, encounter_eta;
    double tolerance;
    double late_tolerance, late_expansion; /* takes over from that a on */
    /* Physical softening, if either is above 0: the most that a comoving length may be, in base lengths or
     * outright. */
    double softening_factor_cap, softening_cap;
    GasRule gas;              /* but for a and H. Its period and lacks_gravity hold in any run */
    double energy_per_degree; /* of evolving gas */
    int64_t piece_count;

    uint64_t snapshot_interval, log_interval;
    ListedSteps listed_snapshots;
    bool writes_snapshots, overwrites;
    OutputStyle output;
    uint32_t neighbours;          /* for densities and smoothing lengths; 0 if the output has neither */
    bool appends_to_log;          /* the input is a snapshot of an earlier run, whose log must stay */
    uint64_t checkpoint_interval; /* 0 for none but those of a stop */
    bool rations_checkpoints;
    double wall_seconds;         /* 0 for no limit */
    char restart_path[PATH_MAX]; /* empty on a fresh start */
    bool needs_new_rungs;        /* the restart has changed how they are chosen */
    bool prints_timings;
} Settings;

/* `param_path` may be nullptr. This leaves out what depends on the timeline. */
bool settings_resolve(Settings *settings, const Params *params, const char *param_path, int rank_count,
                      Failure *failure);
/* Once the timeline is set. */
bool settings_list_outputs(Settings *settings, Failure *failure);
void settings_free(Settings *settings);

bool params_neighbours(const Params *params, uint32_t *neighbours, Failure *failure);
bool settings_check_input(const Settings *settings, const SnapshotHeader *input, int rank_count,
                          Failure *failure);

bool may_checkpoint(const Settings *settings);
bool has_snapshot(const Settings *settings, uint64_t step);
bool has_log_row(const Settings *settings, uint64_t step);

#endif
