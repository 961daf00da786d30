#!/usr/bin/env bash
# The installed programs, headers, library and man pages.
# shellcheck source=user.sh
source "$SOURCE_DIR/tests/install/user.sh"

diff -r "$SOURCE_DIR/runtime/include/whimbrel" "$(pkg-config --variable=includedir whimbrel)/whimbrel"

nm --dynamic --defined-only --format=just-symbols "$(pkg-config --variable=libdir whimbrel)/libwhimbrel.so" >symbols
grep -qx whim_run symbols
if grep -v '^whim_' symbols; then exit 1; fi

# HDF5 comes from a module, which the program must find.
whimgrav ic plummer -n 500 -o sphere.hdf5
whimrun -n 2 whimgrav --device cpu -I sphere.hdf5 -o run -n 2 -dt 0.01
whimgrav info run.000002* | grep -w 500

in_page() { sed 's/\\-/-/g' "$INSTALLED_MAN/$1.1" | grep -F -- "$2"; }
in_page whimrun "--hostfile FILE"
in_page whimtest "--junit FILE"
in_page whimgrav dForceTolerance
in_page whimgrav "Usage: whimgrav ic plummer"
