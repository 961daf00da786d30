# What card.sh and test_device.sh share. They set `program`; a layout is a string of whimrun options.
set -euo pipefail
program=

run() {
    local layout=$1
    shift
    echo "whimrun $layout $*"
    # shellcheck disable=SC2086 # the layout is several words
    timeout 120 "$WHIMRUN" $layout "$program" "$@"
}

# fails LAYOUT SCENARIO PATTERN: the job must end with status 1, and a line of its stderr must match.
fails() {
    local errors status=0
    errors=$(run "$1" "$2" 2>&1 >/dev/null) || status=$?
    echo "$2: $errors"
    if [[ $status != 1 ]] || ! grep -Eq "$3" <<<"$errors"; then
        echo "FAILED: wanted status 1, not $status, and a message that matches: $3"
        exit 1
    fi
}

# shellcheck disable=SC2034 # the scripts that source this one use it
any_device=(batching early_frees_keep_their_data steady_steps_allocate_nothing
    scratch_grows_under_queued_work workers_share_the_pools device_block_outlives_work_on_other_streams
    pinned_block_outlives_a_copy_on_another_stream host_ahead_of_two_streams_allocates_once
    block_scratch_gives_the_same_wherever_it_is)

check_memory() {
    run "-n 1 -t 1" cache_yields_to_a_larger_block
    run "-n 2 -t 1 --gpu-memory 8M" pool_keeps_to_its_budget full_pool_waits_instead_of_allocating
    run "-n 2 -t 1 --unified" host_and_device_share_unified_blocks "${any_device[@]}"
    WHIM_GPU_SHARED_MEMORY=0 run "-n 1 -t 4" block_scratch_gives_the_same_wherever_it_is
}

check_failures() {
    local gpu='GPU [0-9]+ \(.+\)' since='launched since the last completion'
    local illegal='illegal memory access.*, while'
    fails "-n 1 -t 1" fault_in_the_last_rank "rank 0.*$gpu: .*$illegal .*$since: wild_write$"
    fails "-n 2 -t 2" fault_in_the_last_rank "rank 1.*$gpu: .*$illegal .*$since: wild_write$"
    fails "-n 1 -t 2" fault_that_nobody_waits_for "rank 0.*$gpu: .*$illegal .*$since: wild_write$"
    fails "-n 1 -t 1" fault_during_a_long_method "rank 0.*$gpu: .*$illegal .*$since: wild_write$"
    fails "-n 1 -t 1" refused_launch "rank 0.*$gpu: .*, while launching oversized"
    fails "-n 1 -t 1" exhausted_memory \
        "$gpu: out of memory, while allocating 17592186044416 bytes of device memory with 4096 in use"
    fails "-n 1 -t 1 --gpu-memory 8M" device_memory_past_the_budget \
        "$gpu: out of memory, while allocating 9437184 bytes of device memory with 0 in use and 8388608 allowed"
    WHIM_PINNED_MEMORY=1M fails "-n 1 -t 1" pinned_memory_past_the_budget "pinned memory .* 1048576 allowed"
    fails "-n 1 -t 1" overflowed_size "out of memory, while allocating 18446744073709551615 bytes of pinned"
    fails "-n 1 -t 1" double_free "is not a device block in use"
    fails "-n 1 -t 1" free_to_the_wrong_pool "is not a pinned block in use"
}
