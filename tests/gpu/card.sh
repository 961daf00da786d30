# The GPU layer on a real card. Skipped without one.
# shellcheck source=checks.sh
source "$SOURCE_DIR/tests/gpu/checks.sh"
program=$BUILD_DIR/tests/gpu/on_card

if [[ ! -x $program ]]; then
    echo "Built without CUDA"
    exit 77
fi

# Without a card the first run ends the script with status 77.
for layout in "-n 1 -t 1" "-n 1 -t 4 --chaos 1" "-n 3 -t 2 --chaos 2"; do
    run "$layout" "${any_device[@]}"
done
check_memory
check_failures

program=$BUILD_DIR/examples/batching
output=$(run "-n 2 -t 2")
echo "$output"
grep -q "takes 261 steps" <<<"$output"
