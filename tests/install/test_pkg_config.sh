#!/usr/bin/env bash
# A program in C builds with pkg-config's flags alone, and runs with no further setting.
# shellcheck source=user.sh
source "$SOURCE_DIR/tests/install/user.sh"

"${cc[@]}" "$SOURCE_DIR/examples/hello.c" "${cflags[@]}" "${libs[@]}" -o hello
whimrun -n 2 ./hello | grep -x "The indices add up to 28"
whimtest --transport shm ./hello
