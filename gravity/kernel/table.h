/* The kernels that both back ends compile from the same source. A back end supplies two kinds of loop:
 *
 *   EACH   function(scene, index)          for each index below a count
 *   TALLY  function(scene, index, &tally)  the same, summed in a fixed order into the status */
#ifndef GRAVITY_KERNEL_TABLE_H
#define GRAVITY_KERNEL_TABLE_H

#define FOR_EACH_KERNEL(KERNEL)             \
    KERNEL(TALLY, open_step, DRIFT)         \
    KERNEL(EACH, start_order, SORT)         \
    KERNEL(EACH, start_order_by_id, SORT)   \
    KERNEL(EACH, use_fine_keys, SORT)       \
    KERNEL(EACH, use_keys, SORT)            \
    KERNEL(EACH, gather_in_order, SORT)     \
    KERNEL(EACH, sample_work, SORT)         \
    KERNEL(EACH, locate_range, REMOTE)      \
    KERNEL(EACH, pack_particle, REMOTE)     \
    KERNEL(EACH, unpack_particle, REMOTE)   \
    KERNEL(EACH, mark_split, TREE)          \
    KERNEL(EACH, start_fork, TREE)          \
    KERNEL(EACH, set_allowance, MOMENTS)    \
    KERNEL(EACH, open_for_outline, REMOTE)  \
    KERNEL(EACH, fill_outline, REMOTE)      \
    KERNEL(EACH, judge_for_outline, REMOTE) \
    KERNEL(EACH, open_for_peer, REMOTE)     \
    KERNEL(EACH, fill_pruned_cell, REMOTE)  \
    KERNEL(EACH, find_encounter_rate, KICK) \
    KERNEL(TALLY, assess_step, KICK)        \
    KERNEL(EACH, close_step, KICK)

#define KERNEL_ENUMERATOR(loop, function, phase) KERNEL_##function,
typedef enum { FOR_EACH_KERNEL(KERNEL_ENUMERATOR) KERNEL_COUNT } Kernel;

#endif
