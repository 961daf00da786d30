#!/usr/bin/env bash
# Mistakes with grids, movable elements, maps, sparse arrays and sections end the job with status 1 and a message.
set -eu

expect() {
    local status=0 output
    output=$("$WHIMRUN" -n 2 -t 1 "$BUILD_DIR/tests/dist/$folder/mistakes" "$1" 2>&1) || status=$?
    if [[ $status != 1 || $output != *"$2"* ]]; then
        echo "$1: wanted status 1 and '$2', got $status and: $output"
        exit 1
    fi
}

folder=migration
expect no_pack_function "an array whose type has a .pack function"
expect member_of_a_group "an array whose type has a .pack function"
expect no_such_worker "cannot migrate to rank 0 of 2, worker 1 of 1"
expect change_of_process "cannot migrate a Homebody from rank 0 to 1"
expect balancing_rocks "whim_balance needs an array whose type has a .pack function"
expect no_strategy "whim_balance needs a strategy"
expect bad_plan "a strategy put element 1 on worker 2 of 2"
expect negative_load "cannot add a load of -1"
expect load_in_a_group "a running element that can move"
expect requests_left_behind "a Clerk left its process while its batcher waits for more requests"
expect requests_deleted "a Clerk was deleted while its batcher waits for more requests"
expect negative_extents "a grid of Rock cannot be -2 x -3 x 1"
expect overflowing_extents "a grid of Rock cannot be 4194304 x 2097152 x 2097152"
expect outside_the_grid "there is no element (2, 0, 0) in a grid of 2 x 3 x 1"

folder=arrays
expect map_out_of_range "the map too_far put element 0 on worker 2 of 2"
expect map_that_differs "the map of an array of Cell answers differently here"
expect insertion_in_a_dense_array "whim_insert needs an array that was created with .sparse = true"
expect inserted_twice "cannot insert element 42 of a sparse array of Cell: it exists"
expect deleted_twice "element 42 of a sparse array of Cell was deleted twice"
expect deleted_but_absent "element 42 of a sparse array of Cell was deleted, but does not exist"
expect deleted_before_joining "was deleted before it could join"
expect commit_in_a_reduction "committed while only some members had joined a reduction"
expect never_inserted "cell_join waits for element 42 of a sparse array of Cell, which was deleted or never"
expect never_inserted_and_awaited "worker 0: cell_join waits for element 42"
expect never_committed "worker 0: 1 insertions and 0 deletions in a sparse array of Cell wait for whim_commit"
expect listed_twice "a section lists element 3 twice"
expect listed_outside "there is no member 9 in a collection of 9"
expect range_outside "do not fit an array of 9"
expect section_of_a_group "a section must be made from an array"
expect send_to_a_section "not with whim_at(section)"
expect near_non_member "chare 1 contributed to a section of which it is not a member"
expect far_non_member "got a contribution from a non-member"
expect freed_section "a section was used after it was freed"
