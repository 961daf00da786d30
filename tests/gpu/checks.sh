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
    scratch_grows_under_queued_work workers_share_the_pools)

check_failures() {
    local gpu='GPU [0-9]+ \(.+\)' since='launched since the last completion'
    local illegal='illegal memory access.*, while'
    fails "-n 1 -t 1" fault_in_the_last_rank "rank 0.*$gpu: .*$illegal .*$since: wild_write$"
    fails "-n 2 -t 2" fault_in_the_last_rank "rank 1.*$gpu: .*$illegal .*$since: wild_write$"
    fails "-n 1 -t 2" fault_that_nobody_waits_for "rank 0.*$gpu: .*$illegal .*$since: wild_write$"
    fails "-n 1 -t 1" refused_launch "rank 0.*$gpu: .*, while launching oversized"
    fails "-n 1 -t 1" exhausted_memory \
        "$gpu: out of memory, while allocating 17592186044416 bytes of device memory with 4096 in use"
    fails "-n 1 -t 1" overflowed_size "out of memory, while allocating 18446744073709551615 bytes of pinned"
    fails "-n 1 -t 1" double_free "is not a device block in use"
    fails "-n 1 -t 1" free_to_the_wrong_pool "is not a pinned block in use"
}
