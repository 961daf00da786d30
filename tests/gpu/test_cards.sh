# Which card each rank takes, and how much of it, on imaginary machines.
# shellcheck source=checks.sh
source "$SOURCE_DIR/tests/gpu/checks.sh"
program=$BUILD_DIR/tests/gpu/on_test_device
unset CUDA_VISIBLE_DEVICES
export TEST_CARDS="|"

# deals WANTED COMMAND...: WANTED has each rank's card and sharers, in the order of the ranks.
deals() {
    local found
    found=$(timeout 120 "${@:2}" "$program" ranks_tell_their_cards | sort -n |
        sed -E 's|.* device ([0-9]+), 1(/[0-9]+),.*|\1\2|' | xargs)
    echo "${*:2}: $found"
    [[ $found == "$1" ]] || { echo "FAILED: wanted $1" && exit 1; }
}

# has_budget MIB ARGUMENT...
has_budget() {
    timeout 120 "$WHIMRUN" -t 1 "${@:2}" ranks_tell_their_cards | grep ", $1 MiB$"
}

# claims WANTED OPTION...: WANTED has each rank's first sharer, their count, and its budget in MiB.
claims() {
    local found
    found=$(timeout 120 "$WHIMRUN" -t 1 "${@:2}" "$program" first_ranks_claim_the_cards | sort -n |
        sed -nE 's/^[0-9]+: //p' | xargs)
    [[ $found == "$1" ]] || { echo "FAILED: wanted $1, found $found" && exit 1; }
}

# refuses STATUS PATTERN COMMAND...
refuses() {
    local errors status=0
    errors=$(timeout 120 "${@:3}" 2>&1) || status=$?
    echo "$errors"
    [[ $status == "$1" ]] && grep -q -- "$2" <<<"$errors"
}

deals "0/2 1/1 0/2" "$WHIMRUN" -n 3 -t 1
TEST_CARDS="|||" CUDA_VISIBLE_DEVICES=3,1 deals "3/2 1/1 3/2" "$WHIMRUN" -n 3 -t 1
# shellcheck disable=SC2016 # each rank expands them
{
    # A launcher that gives each rank a card of its own, or each pair two cards.
    deals "1/1 0/1" "$WHIMRUN" -n 2 -t 1 bash -c 'CUDA_VISIBLE_DEVICES=$((1 - WHIM_RANK)) exec "$@"' -
    TEST_CARDS="|||" deals "0/1 2/1 1/1 3/1" "$WHIMRUN" -n 4 -t 1 \
        bash -c 'CUDA_VISIBLE_DEVICES=$((WHIM_RANK % 2 * 2)),$((WHIM_RANK % 2 * 2 + 1)) exec "$@"' -
}

claims "0:3:56 1:2:56 0:3:0 1:2:0 0:3:0" -n 5
claims "0:2:20 1:1:10 0:2:0" -n 3 --gpu-memory 10M
refuses 1 "whim_claim_card must come before" "$program" a_card_is_claimed_too_late

has_budget 56 "$program"
CUDA_VISIBLE_DEVICES=0 has_budget 28 -n 2 "$program"
for size in 12M "12 MiB" 12mb 12288K .01171875G 12582912B; do
    has_budget 12 --gpu-memory "$size" "$program"
done
has_budget 12 -n 2 "$program" --gpu-memory=12M
has_budget 56 "$program" --gpu-memory 1T
for size in 12 -1G 1e3M 1.2.3G G 12X 1,5G 99999999T; do
    refuses 2 "gpu-memory needs a size with a unit.*not '$size'" "$WHIMRUN" --gpu-memory "$size" "$program"
done
refuses 1 "gpu-memory needs a size with a unit" "$program" --gpu-memory lots
refuses 1 "gpu-memory needs a value" "$program" --gpu-memory
WHIM_GPU_MEMORY=lots refuses 1 "WHIM_GPU_MEMORY is 'lots'" "$program"

read -r first second _ < <("$PYTHON" -c 'import os; print(*sorted(os.sched_getaffinity(0)))')
if [[ -z $second ]]; then
    echo "Nearness needs two CPUs"
    exit 77
fi
pins="$first,$first,$second,$second"
TEST_CARDS="$second|$first" deals "1/2 1/2 0/2 0/2" "$WHIMRUN" -n 4 -t 1 --pin "$pins"
TEST_CARDS="$second|$second|$first|$first" deals "2/1 3/1 0/1 1/1" "$WHIMRUN" -n 4 -t 1 --pin "$pins"
TEST_CARDS="$second|$first" deals "1/1 0/1" taskset -c "$first,$second" "$WHIMRUN" -n 2 -t 1 --pin cores
# No card idles while another is shared.
TEST_CARDS="$second|$first" deals "1/1 0/1" "$WHIMRUN" -n 2 -t 1 --pin "$first,$first"
# shellcheck disable=SC2016 # as mpirun and srun bind ranks
TEST_CARDS="$first|$second" deals "1/1 0/1" "$WHIMRUN" -n 2 -t 1 \
    bash -c 'exec taskset -c $((WHIM_RANK ? $1 : $2)) "${@:3}"' - "$first" "$second"
