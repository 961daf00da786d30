# Device data in messages, on the test device.
# shellcheck source=payload_checks.sh
source "$SOURCE_DIR/tests/gpu/payload_checks.sh"
program=$BUILD_DIR/tests/gpu/on_test_device

for layout in "-n 1 -t 2" "-n 2 -t 1 --transport tcp" "-n 3 -t 2 --chaos 1"; do
    run "$layout" "${payloads[@]}"
done
run "-n 1 -t 1" method_with_a_payload_adds_to_the_load
no_room=payload_for_a_full_device_arrives_on_the_host
TEST_UNSHARED=1 run "-n 2 -t 1" long_payload_needs_little_pinned_memory $no_room
TEST_LOSSY=1 run "-n 2 -t 1" long_payload_needs_little_pinned_memory
run "-n 2 -t 2 --chaos 3" long_payload_lands_without_the_host $no_room
TEST_DIRECT=1 run "-n 2 -t 2 --chaos 2" "${payloads[@]}" $no_room

TEST_CHECKPOINT=$(mktemp -d)
export TEST_CHECKPOINT
trap 'rm -rf "$TEST_CHECKPOINT"' EXIT
run "-n 2 -t 1" held_payload_enters_a_checkpoint
run "-n 1 -t 1" held_payload_enters_a_checkpoint | grep -x restarted

fails "-n 1 -t 1" payload_taken_twice "the device data of depot_misuse was taken twice"
fails "-n 1 -t 1" payload_read_on_the_host "whim_data cannot reach device data: use whim_take_device_data"
fails "-n 1 -t 1" payload_to_another_type "depot_misuse is a method of Depot but .* of type Bystander"
fails "-n 1 -t 1" payload_beyond_its_block "a message of 513 bytes has a device block of only 512"
