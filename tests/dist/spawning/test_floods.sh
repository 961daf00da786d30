#!/usr/bin/env bash
# A sender that outruns its receiver is held back, and never for ever.
set -eu
floods=$BUILD_DIR/tests/dist/spawning/floods
relay=a_relay_passes_the_pressure_on
replies=replies_to_a_flooding_driver_get_through

"$WHIMTEST" -n 1 -t 3 --chaos off "$floods"
"$WHIMTEST" -n 1 -t 48 --chaos off "$floods" a_message_between_each_pair_takes_little_memory
"$WHIMTEST" -n 3 -t 1 --transport shm --chaos off "$floods" chares_that_send_to_themselves_are_held_back \
    long_loops_are_held_back $relay chares_that_flood_each_other_are_held_back \
    a_busy_driver_holds_its_senders_back $replies
"$WHIMTEST" -n 2 -t 1 --transport shm --chaos off "$floods" urgent_messages_do_not_lift_the_bound \
    long_methods_do_not_lift_the_bound a_cycle_of_floods_ends urgent_work_does_not_stall_a_sender
"$WHIMTEST" -n 2 -t 1 --chaos off "$floods" an_urgent_message_passes_starved_ones
"$WHIMTEST" -n 2 -t 1 --transport tcp --chaos 1 "$floods" the_driver_is_held_back $replies
"$WHIMTEST" -n 2 -t 2 --transport shm --chaos 2 "$floods" $replies
