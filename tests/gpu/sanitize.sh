# Runs the examples, the layer's scenarios and whimgrav under compute-sanitizer, on two processes that share a
# card. Run it by hand with the tests' WHIMRUN, WHIMGRAV, BUILD_DIR and SOURCE_DIR: sanitize.sh [TOOL]...
# shellcheck source=checks.sh
source "$SOURCE_DIR/tests/gpu/checks.sh"
export WHIMGRAV_SHARE_GPU=1
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
"$WHIMGRAV" ic plummer -n 1000 -o input >/dev/null

# check TOOL NAME COMMAND...: prints a verdict, and what a failed run said.
check() {
    local log="$1 $2"
    if timeout "${SANITIZE_SECONDS:-600}" "$WHIMRUN" -n 2 -t 2 \
        compute-sanitizer --tool "$1" --error-exitcode 9 --print-limit 3 "${@:3}" >"$log" 2>&1; then
        echo "clean: $log"
    else
        echo "FAILED with status $?: $log"
        head -n 40 "$log"
        touch failed
    fi
}

tools=("$@")
[[ $# -gt 0 ]] || tools=(memcheck racecheck initcheck)
for tool in "${tools[@]}"; do
    check "$tool" batching "$BUILD_DIR/examples/batching" &
    check "$tool" cloudwind "$BUILD_DIR/examples/cloudwind/cloudwind" --device gpu --cells 32x16x16 --steps 2 &
    check "$tool" scenarios "$BUILD_DIR/tests/gpu/on_card" batching device_block_outlives_work_on_other_streams \
        block_scratch_gives_the_same_wherever_it_is &
    check "$tool" whimgrav "$WHIMGRAV" --device gpu -I input -o standard-"$tool" -n 1 -dt 0.001 &
    check "$tool" precise "$WHIMGRAV" --device gpu -I input -o precise-"$tool" -n 0 dForceTolerance=1e-7 &
    wait
done
[[ ! -e failed ]]
