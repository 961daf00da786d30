"""What the sweep runs: each feature of the runtime and of the three programs, as a user would use it."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from plumbing import BUILD, output_of

FORMATS = ("tipsy", "native", "nchilada", "gadget", "swift")
STUB_SHELL = Path(__file__).resolve().parents[1] / "dist" / "launcher" / "stub_shell.sh"
EXERCISE = BUILD / "feature"


@dataclass(frozen=True)
class Case:
    """The commands are for bash, in an empty folder, with the size in $n. Only `command` is timed."""

    name: str
    usual_size: int
    job: str
    command: str
    setup: str = ""
    keeps_nothing: bool = False  # so its memory should not grow with n


def root(degree: int, of: str = "$n") -> str:
    """Rounded to an even number, as lattices need."""
    return f'$(awk "BEGIN {{ print 2 * int(({of}) ^ (1 / {degree}) / 2 + 0.5) }}")'


def runtime_cases() -> Iterator[Case]:
    run = f"$WHIMRUN $layout {shlex.quote(str(EXERCISE))}"
    for line in output_of(EXERCISE).splitlines():
        name, size, keeps_nothing, job = line.split("\t")
        setup = f"{run} {name.replace('restart', 'checkpoint')} $n" if name.startswith("restart") else ""
        yield Case(name, int(size), job, f"{run} {name} $n", setup, keeps_nothing == "1")
    yield Case("stats", 20000, "n sums under --stats", f"WHIM_STATS=1 {run} reduce-steps $n", "", True)
    yield Case("chaos", 10000, "n messages under --chaos", f"WHIM_CHAOS=1 {run} send-scatter $n")
    yield Case("trace", 20000, "n sums under --trace", f"WHIM_TRACE=trace.json {run} reduce-steps $n")


def launcher_cases() -> Iterator[Case]:
    empty = f"{shlex.quote(str(EXERCISE))} create-array 1"
    yield Case("processes", 6, "a job of n processes", f"$WHIMRUN -n $n -t 1 {empty}")
    yield Case("processes-tcp", 6, "the same on TCP", f"$WHIMRUN -n $n -t 1 --transport tcp {empty}")
    yield Case("threads", 20, "a job of n threads", f"$WHIMRUN -t $n {empty}")
    yield Case("lines", 10**6, "n lines from each of 2 ranks", "$WHIMRUN -n 2 seq $n", keeps_nothing=True)
    yield Case("long-line", 5 * 10**6, "a line of n bytes", "$WHIMRUN head -c $n /dev/zero")
    remote = f"$WHIMRUN --hostfile hosts --remote-shell {shlex.quote(shlex.join(['sh', str(STUB_SHELL)]))}"
    hosts = "seq -f node%.0f $n >hosts"
    yield Case("host-file", 10000, "2 ranks from a file of n hosts", f"{remote} -n 2 true", hosts)
    yield Case("hosts", 20, "a rank on each of n stub hosts", f"{remote} -n $n true", hosts)
    one = "echo node >hosts"
    yield Case("remote-lines", 10**6, "n lines from a stub host", f"{remote} seq $n", one, True)
    yield Case(
        "remote-input", 10**7, "n bytes to a stub host", f"head -c $n /dev/zero | {remote} wc -c", one, True
    )


def harness_cases() -> Iterator[Case]:
    test = "$WHIMTEST -n 1 -t 1 --junit report.xml"
    yield Case("runs", 30, "n runs, with a JUnit report", f"{test} --chaos 1-$n true")
    failing = f"{test} --chaos 1-$n sh -c 'seq 20000; exit 1'; test $? = 1"
    yield Case("failures", 20, "n runs that fail with much output", failing)
    yield Case("output", 10**6, "a run with n lines", f"{test} --chaos off seq $n", keeps_nothing=True)
    for option in ("same-output", "same-lines"):
        yield Case(option, 300000, "2 runs with n lines", f"{test} --chaos 1,2 --{option} seq $n")


def tool_cases() -> Iterator[Case]:
    tool = "$WHIMRUN -t $threads $WHIMGRAV"
    kinds = {kind: "-n $n" for kind in ("plummer", "uniform", "merger", "collapse")}
    kinds["zeldovich"] = f"--box 100 --grid {root(3)}"
    kinds["tube"] = "--grid $((n / 288 * 2 + 8))"
    kinds["blast"] = f"--grid {root(3, '$n / 2')}"
    for kind, size in kinds.items():
        yield Case(f"ic-{kind}", 200000, "n particles", f"{tool} ic {kind} {size} -o out")
    for source in FORMATS:
        make = f"{tool} ic uniform -n $n --format {source} -o in"
        yield Case(f"info-{source}", 200000, "n particles", f"{tool} info in", make)
        for target in FORMATS:
            convert = f"{tool} convert in out --format {target}"
            yield Case(f"convert-{source}-{target}", 200000, "n particles", convert, make)
    numbered = f"{tool} ic uniform -n $n -o in; seq $n | sed 1i$n >in.iord"
    yield Case("convert-numbers", 200000, "n numbers as text, in and out", f"{tool} convert in out", numbered)
    table = "awk -v n=$n 'BEGIN { for (i = 0; i <= n; i++) print 10 ^ (6 * i / n - 3), 1 }' >power"
    spectrum = f"{tool} ic zeldovich --grid 32 --box 100 --power power --sigma8 1 -o out"
    yield Case("power-table", 4000, "a spectrum of n rows", spectrum, table)
    sphere = f"{tool} ic plummer -n $n -o in"
    yield Case("image", 200000, "n particles", f"{tool} image in", sphere)
    pixels = f"{tool} image in --size {root(2)}"
    yield Case("image-pixels", 10**6, "n pixels", pixels, f"{tool} ic plummer -n 10000 -o in")
    box = f"{tool} ic zeldovich --box 30 --grid {root(3)} --redshift 0 -o in"
    halos = "$WHIMRUN $layout $WHIMGRAV halos in"
    yield Case("halos-box", 200000, "n particles in a periodic box", f"{halos} --box 1", box)
    yield Case("halos-core", 200000, "n particles, most in one halo", halos, sphere)
    yield Case("halos-many", 100000, "n particles, most in a halo alone", f"{halos} --box 1 --members 1", box)


def run_cases() -> Iterator[Case]:
    make = "$WHIMRUN -t $threads $WHIMGRAV ic"
    run = "$WHIMRUN $layout $WHIMGRAV --device $device -o run -oi 0 -oc 0 -den"
    sphere, tiny = f"{make} plummer -n $n -o in", f"{make} plummer -n 200 -o in"
    step = f"{run} -I in -n 1 -dt 1e-6 -epsacc"
    arrays = "bDoAccOutput=1 +iordout +softout"
    for name, job, options in (
        ("step", "a step", ""),
        ("text-arrays", "a step and text arrays", arrays),
        ("binary-arrays", "a step and binary arrays", f"{arrays} -binout 1"),
        ("densities", "a step and densities", "+den -binout 1"),
        ("checkpoint", "a step and a checkpoint", "-oc 1"),
        ("gravstep", "a step by the dynamical time", "+gravstep"),
    ):
        yield Case(name, 50000, f"{job}, n particles", f"{step} {options}", sphere)
    yield Case("restart", 50000, "a restart and a step", f"{run} --restart -n 2", f"{sphere}; {step} -oc 1")
    yield Case(
        "neighbours", 50, "densities from n neighbours", f"{step} +den -s $((n + 2))", f"n=20000; {sphere}"
    )
    yield Case("pieces", 1000, "a step of n tree pieces", f"{step} -p $n -oc 1", f"n=20000; {sphere}")
    box = f"{make} zeldovich --box 100 --grid {root(3)} -o in"
    yield Case("cosmology", 30000, "a comoving step, n particles", f"{run} in.param -n 1 -zto 48", box)
    gas = f"{make} collapse -n $n -o in"
    yield Case("gas", 30000, "a step, n gas particles", f"{run} in.param -n 1 -dt 1e-6", gas)
    steps = f"{run} -I in -n $n -dt 1e-3 -epsacc"
    yield Case("rungs", 100, "a big step of about n substeps", f"{run} -I in -dt ${{n}}e-2", tiny, True)
    yield Case("steps", 300, "n steps of 200 particles", steps, tiny, True)
    cosmic = f"{run} in.param -n $n -zto 20 -epsacc"
    yield Case("cosmic-steps", 50, "n comoving steps", cosmic, f"n=64; {box}", True)
    yield Case("gas-steps", 100, "n steps of gas", f"{run} in.param -n $n -dt 1e-4", f"n=200; {gas}", True)
    yield Case("outputs", 50, "n snapshots with densities", f"{steps} -oi 1 +den", tiny, True)
    yield Case("hdf5-outputs", 50, "n HDF5 snapshots", f"{steps} -oi 1 achOutFormat=gadget", tiny, True)
    yield Case("checkpoints", 30, "n checkpoints", f"{steps} -oc 1", tiny, True)
    listed = f"{tiny}; seq -f 'n %.0f' 2 $((n + 1)) >run.red"
    yield Case("output-times", 10000, "a step, with n output times", step, listed)
    crowded = f"{tiny}; seq -f run.%06.0f 2 $((n + 1)) | xargs touch"
    yield Case("crowded-folder", 3000, "a step beside n earlier outputs", f"{step} +overwrite", crowded, True)
    late = f"{run} --restart -n $((n + 1))"
    yield Case("late-restart", 300, "a restart after n steps", late, f"{tiny}; {steps} -oc $n")


def all_cases() -> dict[str, list[Case]]:
    return {
        "runtime": list(runtime_cases()),
        "whimrun": list(launcher_cases()),
        "whimtest": list(harness_cases()),
        "tools": list(tool_cases()),
        "runs": list(run_cases()),
    }
