#!/usr/bin/env bash
# The examples run, and give the same answers, on any layout, transport and order of messages.
set -eu
examples=$BUILD_DIR/examples
# Its lines name their ranks, so they vary.
"$WHIMTEST" -n 1,3 -t 2 --transport shm,tcp --chaos 1 "$examples/hello"
"$WHIMTEST" -n 1,3 -t 1,2 --transport tcp --chaos 2 --same-output "$examples/primes"
"$WHIMTEST" -n 1,2 -t 1 --transport shm --chaos off,3 --same-output "$examples/heat"
