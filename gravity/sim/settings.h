/* What the parameters come to, checked against each other. Quantities are in the input's units. */
#ifndef GRAVITY_SIM_SETTINGS_H
#define GRAVITY_SIM_SETTINGS_H

#include "io/tipsy.h"
#include "sim/params.h"

typedef struct {
    char input_path[PATH_MAX];
    const char *output_prefix; /* belongs to the Params */
    /* The input is at first_step. A run that only computes forces has both at 0. */
    uint64_t first_step, last_step;
    double big_step;
    double eta; /* 0 puts every particle on the big step */
    double tolerance;
    bool replaces_softening;
    float softening;
    bool ignores_gas_physics;
    int64_t piece_count;

    uint64_t snapshot_interval, log_interval;
    bool writes_snapshots, writes_accelerations, binary_arrays, overwrites;
    TipsyPrecision precision;
    bool appends_to_log; /* the input is a snapshot of an earlier run, whose log must stay */
    bool prints_timings;
    /* ChaNGa would write these without being asked. */
    bool omits_densities, omits_checkpoints;
} Settings;

/* `param_path` may be NULL. */
bool settings_resolve(Settings *settings, const Params *params, const char *param_path, int rank_count,
                      Failure *failure);
bool settings_check_input(const Settings *settings, const TipsyHeader *input, int rank_count,
                          Failure *failure);

bool has_snapshot(const Settings *settings, uint64_t step);
bool has_log_row(const Settings *settings, uint64_t step);

#endif
