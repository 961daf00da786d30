#!/bin/sh
# Stands in for ssh: runs the command as a login would, in another directory and with a fresh environment.
# Some host names ask for trouble.
case $1 in
refusing)
    echo "stub: connection refused" >&2
    exit 255
    ;;
homeless) rmdir "../only here" ;;
hanging) exec sleep 600 ;;
chatty) printf 'Welcome!\nNo newline' ;;
esac
cd / || exit
exec env -i PATH="$PATH" LC_ALL=C JOB_TEST_MARK="$JOB_TEST_MARK" STUB_HOST="$1" sh -c "exec $2"
