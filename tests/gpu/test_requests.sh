#!/usr/bin/env bash
exec bash "$SOURCE_DIR/tests/dist/solver/test_requests.sh" gpu
