#!/usr/bin/env bash
# Programs in C and C++ build with pkg-config's flags alone, and run with no further setting.
# shellcheck source=user.sh
source "$SOURCE_DIR/tests/install/user.sh"
examples=$SOURCE_DIR/examples
read -ra cc <<<"$TEST_CC -Wall -Wextra -Werror"
read -ra cflags < <(pkg-config --cflags whimbrel)
read -ra libs < <(pkg-config --libs whimbrel)

"${cc[@]}" "$examples/hello.c" "${cflags[@]}" "${libs[@]}" -o hello
whimrun -n 2 ./hello | grep -x "The indices add up to 28"
whimtest --transport shm ./hello

command -v "${CXX:-c++}" || skip "there is no C++ compiler"
"${cc[@]}" -c "$examples/cmake/squares.c" "${cflags[@]}"
"${CXX:-c++}" -Wall -Wextra -Werror "$examples/cmake/main.cpp" squares.o "${cflags[@]}" "${libs[@]}" -o squares
echo 328350 >expected
whimtest -n 1,3 -t 2 --transport shm --expect expected ./squares
