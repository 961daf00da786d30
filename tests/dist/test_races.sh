#!/usr/bin/env bash
# The runtime's concurrent tests, for ThreadSanitizer. `make check-races` runs this.
# shellcheck source=../gpu/checks.sh
source "$SOURCE_DIR/tests/gpu/checks.sh"
cd "$BUILD_DIR"
export TSAN_OPTIONS="halt_on_error=1 atexit_sleep_ms=0 ${TSAN_OPTIONS-}"

# Older versions of the sanitizer cannot live with the address randomisation of newer kernels.
if [[ $# == 0 ]] && setarch -R true 2>/dev/null; then
    exec setarch -R bash "$SOURCE_DIR/tests/dist/test_races.sh" without-randomisation
elif [[ $("$WHIMRUN" --version 2>&1) == *"unexpected memory mapping"* ]]; then
    echo "ThreadSanitizer cannot run here"
    exit 77
fi

across_threads() { "$WHIMTEST" -n 1 -t 3 --chaos off,1 "$@"; }
across_processes() { "$WHIMTEST" -n 2 -t 2 --transport shm --chaos 2 "$@"; }

tests/unit/runtime/check
for program in $RACERS; do
    across_threads "$program"
    across_processes "$program"
done
"$WHIMTEST" -n 1,3 -t 2 --transport tcp --chaos 3-5 tests/dist/migration/stress
WHIM_STATS=1 WHIM_TRACE=/dev/null across_processes tests/dist/runtime/profiled
program=tests/dist/spawning/floods
across_threads $program a_relay_passes_the_pressure_on replies_to_a_flooding_driver_get_through

program=tests/gpu/on_test_device
across_threads $program "${any_device[@]}"
across_processes $program "${any_device[@]}"
across_threads $program copied_payload_may_be_overwritten payloads_chase_a_moving_receiver

# Reports read what other threads wrote. A race would end the job with another status.
program=tests/dist/runtime/stalls
fails "-n 2 -t 2" open_batches "the job has stalled"
program=tests/dist/runtime/losses
WHIM_STALL_SECONDS=1 fails "-n 2 -t 2" the_link_is_dead "the job has stalled"
