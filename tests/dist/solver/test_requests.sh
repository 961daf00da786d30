#!/usr/bin/env bash
# Runs the requests program on several layouts: test_requests.sh [DEVICE]
set -eu
for layout in "-n 1 -t 1" "-n 2 -t 2 --chaos 1" "-n 3 -t 1 --chaos 2"; do
    # shellcheck disable=SC2086  # the layout is several words
    timeout 120 "$WHIMRUN" $layout "$BUILD_DIR/tests/dist/solver/requests" "${1:-cpu}"
done
