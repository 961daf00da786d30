# What the two tests of device data in messages share.
# shellcheck source=checks.sh
source "$SOURCE_DIR/tests/gpu/checks.sh"

# shellcheck disable=SC2034 # the scripts that source this one use it
payloads=(payloads_of_any_size_go_round copied_payload_may_be_overwritten payloads_chase_a_moving_receiver
    held_payloads_move_with_their_chare local_payload_is_not_copied)
