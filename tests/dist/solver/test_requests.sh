#!/usr/bin/env bash
# Runs the requests program on several layouts: test_requests.sh [DEVICE]
exec "$WHIMTEST" -n 1-3 -t 1,2 --transport auto --chaos off,1 --deadline 120 \
    "$BUILD_DIR/tests/dist/solver/requests" "${1:-cpu}"
