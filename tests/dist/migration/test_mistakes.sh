#!/usr/bin/env bash
# Mistakes with grids and movable elements end the job with status 1 and a message.
set -eu

expect() {
    local status=0 output
    output=$("$WHIMRUN" -n 2 -t 1 "$BUILD_DIR/tests/dist/migration/mistakes" "$1" 2>&1) || status=$?
    if [[ $status != 1 || $output != *"$2"* ]]; then
        echo "$1: wanted status 1 and '$2', got $status and: $output"
        exit 1
    fi
}

expect no_pack_function "an array whose type has a .pack function"
expect member_of_a_group "an array whose type has a .pack function"
expect no_such_worker "cannot migrate to rank 0 of 2, worker 1 of 1"
expect change_of_process "cannot migrate a Homebody from rank 0 to 1"
expect balancing_rocks "whim_balance needs an array whose type has a .pack function"
expect no_strategy "whim_balance needs a strategy"
expect bad_plan "a strategy put element 1 on worker 2 of 2"
expect negative_load "cannot add a load of -1"
expect load_in_a_group "a running element that can move"
expect negative_extents "a grid of Rock cannot be -2 x -3 x 1"
expect overflowing_extents "a grid of Rock cannot be 4194304 x 2097152 x 2097152"
expect outside_the_grid "there is no element (2, 0, 0) in a grid of 2 x 3 x 1"
