#!/usr/bin/env bash
set -eu
joins=$BUILD_DIR/tests/dist/inbox/joins
"$WHIMTEST" -n 1,3 -t 2 --transport shm --chaos off,1 "$joins"
"$WHIMTEST" -n 2 -t 1 --transport tcp --chaos 2 "$joins"
