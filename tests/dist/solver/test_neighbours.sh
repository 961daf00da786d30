#!/usr/bin/env bash
# Runs the neighbours program on several layouts, on TEST_DEVICE.
exec "$WHIMTEST" -n 1,3 -t 2 --transport auto --chaos off,1 --deadline 120 \
    "$BUILD_DIR/tests/dist/solver/neighbours" "${TEST_DEVICE:-cpu}"
