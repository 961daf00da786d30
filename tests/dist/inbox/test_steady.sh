#!/usr/bin/env bash
exec "$WHIMTEST" -n 1 -t 1 --chaos off "$BUILD_DIR/tests/dist/inbox/steady"
