#!/usr/bin/env bash
# Maps, sparse arrays and sections give the same results on any layout and in any order of messages.
set -eu
for name in maps sparse sections; do
    "$WHIMTEST" -n 1 -t 1,3 --chaos off,1 "$BUILD_DIR/tests/dist/arrays/$name"
    "$WHIMTEST" -n 3 -t 2 --transport shm --chaos off,2 "$BUILD_DIR/tests/dist/arrays/$name"
done
