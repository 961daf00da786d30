#!/usr/bin/env bash
# The example project builds through CMake and passes its tests.
# shellcheck source=user.sh
source "$SOURCE_DIR/tests/install/user.sh"
project=$SOURCE_DIR/examples/cmake

grep cmake_minimum_required "$project/CMakeLists.txt" >version.cmake
cmake -P version.cmake || skip "there is no CMake, or it is too old"
cmake -S "$project" -B .
cmake --build .
ctest --output-on-failure --no-tests=error
test "$(./primes)" = "9592 primes"
