# The GPU layer's protocols, on a device that completes late and out of order.
# shellcheck source=checks.sh
source "$SOURCE_DIR/tests/gpu/checks.sh"
program=$BUILD_DIR/tests/gpu/on_test_device

gated=(slow_stream_delays_only_itself notification_ignores_later_work stream_waits_for_another
    batch_waits_for_its_stream device_block_is_reused_in_stream_order pinned_block_waits_for_its_own_stream
    free_waits_only_for_streams_that_could_use_the_block
    pool_statistics_add_up notification_reaches_a_mapped_grid shutdown_waits_for_notifications
    drained_stream_needs_no_host_function)

for layout in "-n 1 -t 1" "-n 1 -t 4" "-n 2 -t 1" "-n 1 -t 3 --chaos 1" "-n 2 -t 2 --chaos 2" \
    "-n 3 -t 2 --chaos 3"; do
    run "$layout" batches_go_when_full_or_expected batch_goes_when_idle ranks_take_turns_at_devices \
        "${any_device[@]}"
    run "$layout" "${gated[@]}"
done
check_memory
run "-n 1 -t 1" cache_yields_to_another_job
TEST_CARDS="|" CUDA_VISIBLE_DEVICES=0 run "-n 3 -t 1" cache_keeps_to_a_share
run "-n 1 -t 1 --unified" managed_memory_stays_within_what_is_free
TEST_COHERENT=1 run "-n 1 -t 1 --unified" coherent_card_spills_to_the_host
CUDA_VISIBLE_DEVICES='' run "-n 1 -t 1" absent_device_gives_a_reason

check_failures
fails "-n 1 -t 2" fault_on_another_stream "illegal memory access.*last completion: wild_write, dawdle$"
fails "-n 1 -t 1" mapped_batch_completed_at_once "must be completed with whim_batch_complete_after"
fails "-n 1 -t 1" more_requests_than_expected "told to expect 2 requests but already has 3"
fails "-n 1 -t 1" two_counts_for_one_round "told to expect 2 requests while its round has only 1 of 3"
