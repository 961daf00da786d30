# A project that uses an installed Whimbrel from C and from C++.
cmake_minimum_required(VERSION 4.4)
project(examples LANGUAGES C CXX)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "This project needs GCC 16 or later, or clang")
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(Whimbrel REQUIRED IMPORTED_TARGET whimbrel)
find_program(WHIMTEST whimtest HINTS ${Whimbrel_PREFIX}/bin REQUIRED)
enable_testing()

add_executable(hello ../hello.c)
target_compile_features(hello PRIVATE c_std_23)
target_link_libraries(hello PRIVATE PkgConfig::Whimbrel)
add_test(NAME hello COMMAND ${WHIMTEST} -n 1,3 -t 2 --transport shm $<TARGET_FILE:hello>)

add_executable(primes primes.cpp)
target_compile_features(primes PRIVATE cxx_std_23)
target_link_libraries(primes PRIVATE PkgConfig::Whimbrel)
add_test(NAME primes COMMAND ${WHIMTEST} -n 1,3 -t 2 --transport shm --same-output $<TARGET_FILE:primes>)
