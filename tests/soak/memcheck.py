"""Runs whimgrav, the examples, whimrun and whimtest under Valgrind's memcheck, on several processes. Any
error or lost block fails, and nothing is suppressed. BUILD_DIR names a build tree that has tests/whimgrav,
made with -fzero-init-padding-bits=all: otherwise the padding of a struct is an error once TCP sends it.
Other options go to Valgrind.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

BUILD = Path(os.environ["BUILD_DIR"]).resolve()
os.environ["WHIMGRAV"] = str(BUILD / "tests/whimgrav")
from gas_box import WHIMGRAV, make_box  # noqa: E402

DEADLINE_SECONDS = 1800
# With its usual number of instructions in a block, Valgrind 3.19 fails an assertion of its own in the solver.
MEMCHECK = ["valgrind", "--quiet", "--fair-sched=yes", "--vex-guest-max-insns=25", "--log-file=memcheck.%p"]
MEMCHECK += ["--leak-check=full", "--show-leak-kinds=definite,indirect,possible"]
NO_ERROR = r".*WARNING: valgrind ignores shmget\(shmflg\) SHM_HUGETLB\n"  # UCX tries for huge pages
SHM, TCP = "-n 3 -t 1 --transport shm --chaos 1", "-n 2 -t 2 --transport tcp --chaos 2"
ALL_BUT_HEAT = "--trace-children=yes --trace-children-skip=*/heat"
GRAVITY = f"{WHIMGRAV} --device cpu"
BOX = f"{GRAVITY} box.param -oc 1 -oi 2 -dt 0.0001"

# Each case is a list of jobs in one folder. An @ stands for memcheck.
CASES = {
    "examples": [
        f"whimrun {TCP} @ examples/hello",
        f"whimrun {SHM} --stats --trace trace.json @ examples/heat",
        f"whimrun {TCP} @ examples/fibonacci 18",
        f"whimrun {TCP} @ examples/primes",
    ],
    "migration": [
        f"whimrun {TCP} @ examples/jacobi greedy 25 saved",
        f"whimrun {SHM} @ examples/jacobi refine 27 saved",
    ],
    "gravity": [
        f"@ {WHIMGRAV} ic merger -n 1000 -o merger",
        f"whimrun {TCP} @ {GRAVITY} merger.param -n 1 -dt 0.3 -oc 1 +gravstep",
        f"whimrun {SHM} @ {GRAVITY} --restart merger.param -n 2 achOutFormat=nchilada dForceTolerance=1e-5",
    ],
    "cosmology": [
        f"whimrun {TCP} @ {BOX} -n 2",
        f"whimrun {TCP} @ {BOX} -n 3 --restart achOutFormat=swift",
        f"whimrun {SHM} @ {BOX} -n 4 -I run.000003.hdf5 -nstart 3 -o next",
    ],
    "tools": [
        f"whimrun {SHM} @ {WHIMGRAV} halos box --box 1 -b 0.9",
        f"@ {WHIMGRAV} convert box box.hdf5",
        f"@ {WHIMGRAV} image box.hdf5 --size 64",
    ],
    "launchers": [
        f"@ {ALL_BUT_HEAT} whimrun {SHM} examples/heat",
        f"@ {ALL_BUT_HEAT} whimtest -n 1,2 -t 1 --chaos off --same-output --junit report.xml examples/heat",
    ],
}


def run_job(job, folder, extra):
    """Returns what went wrong, if anything."""
    command = []
    for word in job.split():
        is_built = word in ("whimrun", "whimtest") or word.startswith("examples/")
        command += MEMCHECK + extra if word == "@" else [BUILD / word if is_built else word]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=DEADLINE_SECONDS)
    logs = sorted(folder.glob("memcheck.*"))
    complaints = re.sub(NO_ERROR, "", "".join(log.read_text() for log in logs))
    for log in logs:
        log.unlink()
    if result.returncode or not logs:
        complaints += f"status {result.returncode}, with {len(logs)} logs:\n{result.stderr}"
    return complaints


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=CASES, action="append")
    options, extra = parser.parse_known_args()
    is_clean = True
    for name in options.only or CASES:
        with tempfile.TemporaryDirectory(prefix="memcheck-") as folder:
            make_box(Path(folder), side=8, seed=1)
            for job in CASES[name]:
                complaints = run_job(job, Path(folder), extra)
                print(f"{'FAIL' if complaints else 'PASS'}: {job}\n{complaints}", end="", flush=True)
                is_clean &= not complaints
    sys.exit(not is_clean)


if __name__ == "__main__":
    main()
