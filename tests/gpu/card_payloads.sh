# Device data in messages, between processes that share a real card. Skipped without one.
# shellcheck source=payload_checks.sh
source "$SOURCE_DIR/tests/gpu/payload_checks.sh"
program=$BUILD_DIR/tests/gpu/on_card

if [[ ! -x $program ]]; then
    echo "Built without CUDA"
    exit 77
fi

# Without a card the first run ends the script with status 77.
run "-n 1 -t 2" "${payloads[@]}"
run "-n 3 -t 2 --chaos 1" "${payloads[@]}"
run "-n 2 -t 1 --transport tcp" long_payload_needs_little_pinned_memory "${payloads[@]}"
run "-n 2 -t 1" long_payload_lands_without_the_host payload_exceeds_4_gib
run "-n 2 -t 1" payload_for_a_full_device_arrives_on_the_host
