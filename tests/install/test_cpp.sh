#!/usr/bin/env bash
# Programs in C++ build with pkg-config's flags alone, and may share chares with C.
# shellcheck source=user.sh
source "$SOURCE_DIR/tests/install/user.sh"
command -v "${CXX:=c++}" || skip "there is no C++ compiler"

"${cc[@]}" -c "$SOURCE_DIR/tests/install/doubler.c" "${cflags[@]}"
"$CXX" -std=c++20 "${strict[@]}" "$SOURCE_DIR/tests/install/chares.cpp" doubler.o "${cflags[@]}" "${libs[@]}" -o chares
whimtest -n 1,3 -t 2 --transport shm ./chares

ulimit -c 0
if whimrun -t 1 ./chares throw 2>errors; then exit 1; fi
grep "thrown by a method" errors

# Each of these would copy an object byte by byte.
cat >owners.cpp <<END
#include <whimbrel.h>
struct Owner { ~Owner(); };
WHIM_METHOD(Owner, take, Owner) {}
WHIM_REDUCER(fold, Owner) {}
void pack(WhimPacker *packer, Owner *owner) { whim_pack(packer, *owner); whim_pack_array(packer, owner, 1); }
END
if "$CXX" -fsyntax-only owners.cpp "${cflags[@]}" 2>errors; then exit 1; fi
test "$(grep -c 'error: static assertion.*trivially copyable' errors)" = 4
