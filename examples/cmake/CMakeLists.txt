# A project that uses an installed Whimbrel from C and C++.
cmake_minimum_required(VERSION 4.4)
project(squares LANGUAGES C CXX)

find_package(PkgConfig REQUIRED)
pkg_check_modules(Whimbrel REQUIRED IMPORTED_TARGET whimbrel)

add_executable(squares main.cpp squares.c)
target_link_libraries(squares PRIVATE PkgConfig::Whimbrel)

find_program(WHIMTEST whimtest HINTS ${Whimbrel_PREFIX}/bin REQUIRED)
enable_testing()
add_test(NAME squares COMMAND ${WHIMTEST} -n 1,3 -t 2 --transport shm --same-output $<TARGET_FILE:squares>)
