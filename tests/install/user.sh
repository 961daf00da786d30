# Sourced by the tests of an installation: leaves them what a user has, in an empty folder.
set -eux
PATH=$INSTALLED_BIN:$PATH
export PKG_CONFIG_PATH=$INSTALLED_PKGCONFIG
unset LD_LIBRARY_PATH
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

strict=(-Wall -Wextra -Werror)
# shellcheck disable=SC2034 # the tests use them
{
    read -ra cc <<<"$TEST_CC ${strict[*]}"
    read -ra cflags < <(pkg-config --cflags whimbrel)
    read -ra libs < <(pkg-config --libs whimbrel)
}

skip() {
    echo "$1"
    exit 77
}
