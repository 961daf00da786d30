/* The kernels that both back ends compile from the same source. A back end supplies four kinds of loop:
 *
 *   EACH   function(scene, index)          for each index below a count
 *   TALLY  function(scene, index, &tally)  the same, summed in a fixed order into the status
 *   DOWN   function(scene, cell, level)    for each cell, a level at a time from the root
 *   UP     function(scene, cell, level)    the same from the deepest level */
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
    KERNEL(EACH, plant_root, TREE)          \
    KERNEL(DOWN, split_cell, TREE)          \
    KERNEL(EACH, summarise_leaf, MOMENTS)   \
    KERNEL(UP, summarise_parent, MOMENTS)   \
    KERNEL(DOWN, outline_cell, REMOTE)      \
    KERNEL(EACH, judge_for_outline, REMOTE) \
    KERNEL(DOWN, prune_cell, REMOTE)        \
    KERNEL(EACH, fill_pruned_cell, REMOTE)  \
    KERNEL(TALLY, assess_step, KICK)        \
    KERNEL(EACH, close_step, KICK)

#define KERNEL_ENUMERATOR(loop, function, phase) KERNEL_##function,
typedef enum { FOR_EACH_KERNEL(KERNEL_ENUMERATOR) KERNEL_COUNT } Kernel;

#endif
