/* The kernels that both back ends compile from the same source. A back end supplies three kinds of loop:
 *
 *   EACH   function(scene, index)          for each index from the scene's loop_begin, below a count
 *   TALLY  function(scene, index, &tally)  the same, summed in a fixed order into the status; from 0, afresh
 *   TEAM   function(scene, member)         a vector kernel, for enough whole teams (math/lanes.h)
 *
 * A vector kernel takes an index for each lane of a Real, from the given one on (math/lanes.h). */
#ifndef GRAVITY_KERNEL_TABLE_H
#define GRAVITY_KERNEL_TABLE_H

#define FOR_EACH_STEP_KERNEL(KERNEL)        \
    KERNEL(TALLY, open_step, DRIFT)         \
    KERNEL(EACH, start_order, SORT)         \
    KERNEL(EACH, start_order_by_id, SORT)   \
    KERNEL(EACH, use_fine_keys, SORT)       \
    KERNEL(EACH, use_keys, SORT)            \
    KERNEL(EACH, gather_in_order, SORT)     \
    KERNEL(EACH, settle_order, SORT)        \
    KERNEL(EACH, gather_stretch, SORT)      \
    KERNEL(EACH, sample_work, SORT)         \
    KERNEL(EACH, mark_leaver, REMOTE)       \
    KERNEL(EACH, locate_range, REMOTE)      \
    KERNEL(EACH, pack_particle, REMOTE)     \
    KERNEL(EACH, unpack_particle, REMOTE)   \
    KERNEL(EACH, mark_split, TREE)          \
    KERNEL(EACH, start_fork, TREE)          \
    KERNEL(EACH, find_stretch, TREE)        \
    KERNEL(EACH, empty_idle_stretch, TREE)  \
    KERNEL(EACH, set_allowance, MOMENTS)    \
    KERNEL(EACH, open_for_outline, REMOTE)  \
    KERNEL(EACH, fill_outline, REMOTE)      \
    KERNEL(EACH, outline_root, REMOTE)      \
    KERNEL(EACH, judge_major_cell, REMOTE)  \
    KERNEL(EACH, judge_minor_cell, REMOTE)  \
    KERNEL(EACH, open_for_copy, REMOTE)     \
    KERNEL(EACH, fill_copy, REMOTE)         \
    KERNEL(EACH, relink_graft, REMOTE)      \
    KERNEL(EACH, fold_rows, MOMENTS)        \
    KERNEL(EACH, couple_term, FAR)          \
    KERNEL(EACH, find_encounter_rate, KICK) \
    KERNEL(EACH, do_nothing, KICK)          \
    KERNEL(TALLY, assess_step, KICK)        \
    KERNEL(EACH, close_step, KICK)

#define FOR_EACH_SEARCH_KERNEL(KERNEL)         \
    KERNEL(EACH, fill_box, TREE)               \
    KERNEL(EACH, spread_reach, TREE)           \
    KERNEL(EACH, open_box_for_outline, REMOTE) \
    KERNEL(EACH, copy_box_to_outline, REMOTE)  \
    KERNEL(EACH, set_reach, NEAR)              \
    KERNEL(EACH, pack_probe, REMOTE)           \
    KERNEL(EACH, merge_nearest, REMOTE)        \
    KERNEL(EACH, merge_density, REMOTE)        \
    KERNEL(EACH, note_density, NEAR)

#define FOR_EACH_GAS_KERNEL(KERNEL)           \
    KERNEL(TALLY, open_step_with_gas, DRIFT)  \
    KERNEL(EACH, gather_gas, SORT)            \
    KERNEL(EACH, pack_gas, REMOTE)            \
    KERNEL(EACH, mark_gas_target, DENSITY)    \
    KERNEL(EACH, predict_gas, DENSITY)        \
    KERNEL(EACH, fill_gas_box, DENSITY)       \
    KERNEL(EACH, hide_gasless_box, DENSITY)   \
    KERNEL(EACH, pack_fluid, REMOTE)          \
    KERNEL(EACH, merge_gas_density, REMOTE)   \
    KERNEL(EACH, settle_density, DENSITY)     \
    KERNEL(EACH, merge_gas_forces, REMOTE)    \
    KERNEL(EACH, settle_forces, PRESSURE)     \
    KERNEL(TALLY, assess_step_with_gas, KICK) \
    KERNEL(EACH, close_step_with_gas, KICK)

#define FOR_EACH_VECTOR_KERNEL(KERNEL)          \
    KERNEL(EACH, choose_probes, REMOTE)         \
    KERNEL(TEAM, find_few_nearest, NEAREST)     \
    KERNEL(TEAM, find_many_nearest, NEAREST)    \
    KERNEL(EACH, sum_density, NEAR)             \
    KERNEL(TEAM, measure_gas, DENSITY)          \
    KERNEL(EACH, unsettle_near_outline, REMOTE) \
    KERNEL(TEAM, sum_gas_density, DENSITY)      \
    KERNEL(TEAM, sum_gas_forces, PRESSURE)

#define FOR_EACH_SCALAR_KERNEL(KERNEL) \
    FOR_EACH_STEP_KERNEL(KERNEL) FOR_EACH_SEARCH_KERNEL(KERNEL) FOR_EACH_GAS_KERNEL(KERNEL)
#define FOR_EACH_KERNEL(KERNEL) FOR_EACH_SCALAR_KERNEL(KERNEL) FOR_EACH_VECTOR_KERNEL(KERNEL)

#define KERNEL_ENUMERATOR(loop, function, phase) KERNEL_##function,
typedef enum { FOR_EACH_KERNEL(KERNEL_ENUMERATOR) KERNEL_COUNT } Kernel;
#define FIRST_VECTOR_KERNEL KERNEL_choose_probes

#endif
