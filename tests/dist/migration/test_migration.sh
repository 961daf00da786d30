#!/usr/bin/env bash
# Elements move without losing or repeating a call, on any layout and in any order of messages.
set -eu
programs=$BUILD_DIR/tests/dist/migration
"$WHIMTEST" -n 1,2 -t 2 --transport shm --chaos off,1 "$programs/moves"
"$WHIMTEST" -n 1,3 -t 1,2 --transport shm --chaos off,1-3 "$programs/stress"
"$WHIMTEST" -n 2 -t 2 --transport tcp --chaos off,4 "$programs/stress"
"$WHIMTEST" -n 1,2 -t 1,2 --transport shm --chaos off,5 "$programs/balancing"
"$WHIMTEST" -n 1,3 -t 2 --transport shm --chaos off,6 "$programs/grids"
