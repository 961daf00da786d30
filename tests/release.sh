#!/usr/bin/env bash
# The slow checks before a release. Each takes the last commit, and works in build/release/NAME.
set -euo pipefail
source_dir=$(cd "$(dirname "$0")/.." && pwd)
MAKEFLAGS=-j$(nproc)
export MAKEFLAGS

usage() {
    cat <<END
Usage: tests/release.sh CHECK... [VARIABLE=VALUE]...

  distcheck  make distcheck, which also installs from the tarball; best run as a user who is not root
  clang      the tests and an installation, built by clang 22
  ucx        the tests against conda-forge's current UCX; needs micromamba
  aarch64    a cross-build, and its unit tests under qemu; needs mmdebstrap, clang-22, lld and qemu-user
  bare       ./quickstart run and test in a bare Debian root; needs debootstrap, and to be root
  soak       tests/soak/soak.py: SOAK_MINUTES (default: 30) of kills and restarts, then unbroken runs; needs numpy
  valgrind   tests/soak/memcheck.py: the programs and examples on several processes; needs valgrind and numpy

The variables go to make, as in CFLAGS=-O1 or TESTS=tests/unit/sim. SUITE in the environment names the Debian
release (default: this machine's).
END
}

SUITE=${SUITE:-$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)}

# configure_clone OPTION...
configure_clone() {
    git clone --quiet "file://$source_dir" whimbrel
    cd whimbrel
    autoreconf --install
    ./configure --enable-werror "$@"
}

check_distcheck() {
    configure_clone
    make distcheck "${variables[@]}"
}

check_clang() {
    configure_clone --without-cuda --prefix="$PWD/prefix" CC=clang-22
    make check "${variables[@]}"
    make install "${variables[@]}"
    CXX=clang++-22 make installcheck
}

check_ucx() {
    local ucx=$PWD/ucx
    micromamba create --yes --quiet --prefix "$ucx" --override-channels --channel conda-forge ucx
    configure_clone --without-cuda PKG_CONFIG_PATH="$ucx/lib/pkgconfig" LDFLAGS="-Wl,-rpath,$ucx/lib"
    make check "${variables[@]}"
    ldd .libs/libwhimbrel.so | grep -F "$ucx/lib/libucp"
}

check_aarch64() {
    local root=$PWD/root libraries link units
    libraries=$(sed -n 's/^ *need \([^ ]*\) pkg-config --exists .*/\1/p' "$source_dir/quickstart" | xargs)
    mmdebstrap --variant=extract --arch=arm64 --include="build-essential $libraries" "$SUITE" "$root"
    find "$root" -type l -lname '/*' | while read -r link; do
        ln -sfn "$root$(readlink "$link")" "$link"
    done
    ln -s hdf5-serial.pc "$root/usr/lib/aarch64-linux-gnu/pkgconfig/hdf5.pc" # as the package's script would
    export QEMU_LD_PREFIX=$root PKG_CONFIG_SYSROOT_DIR=$root
    export PKG_CONFIG_LIBDIR=$root/usr/lib/aarch64-linux-gnu/pkgconfig:$root/usr/share/pkgconfig
    configure_clone --host=aarch64-linux-gnu --without-cuda --with-sysroot="$root" LDFLAGS=-fuse-ld=lld \
        CC="clang-22 --target=aarch64-linux-gnu --sysroot=$root"
    # Only the tests that are programs: a script would start its own without the emulator.
    # shellcheck disable=SC2016
    units=$(make -s --eval='units: ; @echo $(filter $(check_PROGRAMS),$(TESTS))' units)
    CK_TIMEOUT_MULTIPLIER=20 make check check_PROGRAMS="$units" TESTS="$units" LOG_COMPILER=qemu-aarch64 \
        "${variables[@]}"
}

# The tests make namespaces, which a mere chroot may not, and open terminals.
enter_root() {
    mount --bind root root
    cd root
    mount -t proc proc proc
    mount -t sysfs -o ro sysfs sys
    mount -t devpts -o newinstance devpts dev/pts
    pivot_root . mnt
    umount --lazy /mnt
    exec env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin "$@"
}

check_bare() {
    debootstrap --variant=minbase "$SUITE" root
    # Newer compilers come with the security updates.
    sed "s,/debian $SUITE ,/debian-security $SUITE-security ," root/etc/apt/sources.list \
        >root/etc/apt/sources.list.d/security.list
    git clone --quiet "file://$source_dir" root/whimbrel
    export -f enter_root
    unshare --mount --pid --fork bash -ec 'enter_root "$@"' - "${variables[@]}" \
        sh -c 'cd /whimbrel && ./quickstart run && ./quickstart test'
    test -s root/whimbrel/build/demo/merger.png
}

check_soak() {
    configure_clone --without-cuda
    make whimrun tests/whimgrav "${variables[@]}"
    WHIMRUN=$PWD/whimrun WHIMGRAV=$PWD/tests/whimgrav \
        "${PYTHON:-python3}" tests/soak/soak.py --minutes "${SOAK_MINUTES:-30}"
}

check_valgrind() {
    configure_clone --without-cuda CFLAGS="-O2 -g1 -fzero-init-padding-bits=all"
    make "${variables[@]}"
    make tests/whimgrav "${variables[@]}"
    BUILD_DIR=$PWD "${PYTHON:-python3}" tests/soak/memcheck.py
}

checks=() variables=()
for word; do
    if [[ $word == *=* ]]; then
        variables+=("$word")
    elif declare -F "check_$word" >/dev/null; then
        checks+=("$word")
    else
        checks=()
        break
    fi
done
if ((${#checks[@]} == 0)); then
    usage >&2
    exit 2
fi
for check in "${checks[@]}"; do
    folder=$source_dir/build/release/$check
    if [[ -d $folder ]]; then chmod -R u+w "$folder"; fi # a failed distcheck leaves its tree read-only
    rm -rf --one-file-system "$folder"
    mkdir -p "$folder"
    (
        cd "$folder"
        "check_$check"
    )
    echo "PASS: $check"
done
