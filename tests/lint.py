"""Runs the static checks over the whole source tree, and reports as automake's tests do."""

import argparse
import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SKIPPED = 77
CLANG_FORMAT = os.environ.get("CLANG_FORMAT", "clang-format-22")
CLANG_TIDY = [os.environ.get("CLANG_TIDY", "clang-tidy-22"), "--quiet"]
C_FAMILY = [".c", ".h", ".cpp", ".cu", ".cuh"]
SOURCE_FOLDERS = ["runtime", "gravity", "examples", "tests", "doc"]


def sources(*suffixes):
    files = (path for folder in SOURCE_FOLDERS for path in Path(folder).rglob("*") if path.is_file())
    return sorted(path for path in files if path.suffix in suffixes)


def run_all(commands):
    """Runs the commands in parallel and shows the output of those that fail."""

    def run(command):
        return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    if not commands:
        print("nothing to check")
        return SKIPPED
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = [result for result in pool.map(run, commands) if result.returncode]
    for failure in failures:
        print(failure.stdout, end="")
    return 1 if failures else 0


def make_variable(build, name):
    rule = f"--eval=show-variable: ; @echo $({name})"
    return subprocess.check_output(["make", "-s", "-C", build, rule, "show-variable"], text=True).strip()


def clang_format(_builds):
    return run_all([[CLANG_FORMAT, "--dry-run", "--Werror", *sources(*C_FAMILY)]])


def read_database(build):
    """The compilations that record.sh saw, by source file. A build that failed early has none."""
    by_file = defaultdict(list)
    with contextlib.suppress(FileNotFoundError):
        for line in (build / "compilations.txt").read_text().splitlines():
            arguments = line.split("\t")
            for file in (build / word for word in arguments if word.endswith(".c")):
                entry = {"directory": str(build), "file": str(file.resolve()), "arguments": arguments}
                by_file[file.resolve()].append(entry)
    return by_file


def compilations_of(path, databases):
    """The entries for a file in the first database that has any."""
    for database in databases:
        if entries := database[path.resolve()]:
            return entries
    print(f"{path} is not compiled on this machine, so it is not checked", file=sys.stderr)
    return []


def code_of(entry):
    """A compilation's source after the preprocessor, without the vector width in its functions' names."""
    words = re.sub(r"\t(-MD|-MP|-(MT|MF|o)\t[^\t]*)(?=\t|$)", "", "\t".join(entry["arguments"])).split("\t")
    result = subprocess.run([*words, "-E", "-P"], cwd=entry["directory"], capture_output=True, text=True)
    return re.sub(r"\b(cpu_\w+)_(portable|avx2|avx512)", r"\1", result.stdout) + result.stderr


def repeats_among(entries):
    """The compilations of a file that give the analyzer the very code of an earlier one."""
    codes = [code_of(entry) for entry in entries] if len(entries) > 1 else []
    return [entries[number] for number, code in enumerate(codes) if code in codes[:number]]


def clang_tidy(builds):
    databases = [read_database(build) for build in builds]
    by_file = [compilations_of(path, databases) for path in sources(".c")]
    entries = [entry for group in by_file for entry in group]
    repeats = [entry for group in by_file for entry in repeats_among(group)]
    # Flags that tune gcc mean nothing to clang.
    tolerant = ["--extra-arg=-Wno-unknown-warning-option", "--extra-arg=-Wno-ignored-optimization-argument"]
    with tempfile.TemporaryDirectory() as scratch:
        commands = []
        # A database for each, so that the several compilations of one file run in parallel.
        for entry in entries:
            folder = Path(tempfile.mkdtemp(dir=scratch))
            (folder / "compile_commands.json").write_text(json.dumps([entry]))
            fewer = ["--checks=-clang-analyzer-*"] if entry in repeats else []
            commands.append([*CLANG_TIDY, *tolerant, *fewer, "-p", folder, entry["file"]])
        return run_all(commands)


def clang_tidy_cuda(builds):
    """Parses the .cu files with clang's own CUDA front end."""
    if not make_variable(builds[0], "CUDA_LIBS"):
        print("built without CUDA")
        return SKIPPED
    toolkit = Path(make_variable(builds[0], "NVCC")).resolve().parents[1]
    flags = [
        *["-xcuda", "-std=c++20", "--cuda-host-only", "--cuda-gpu-arch=sm_80", "-nocudalib"],
        *["-Wno-unknown-cuda-version", f"--cuda-path={toolkit}", "-isystem", toolkit / "include/cccl"],
        *["-include", builds[0] / "config.h", "-Iruntime/include", "-Iruntime", "-Igravity"],
    ]
    return run_all([[*CLANG_TIDY, path, "--", *flags] for path in sources(".cu")])


def ruff(_builds):
    return run_all(
        [["ruff", *action, "--no-cache", *sources(".py")] for action in (["check"], ["format", "--diff"])]
    )


def mypy(builds):
    files = [path for path in sources(".py") if path.parts[0] != "tests"]
    return run_all([["mypy", "--strict", f"--cache-dir={builds[0]}/mypy", *files]] if files else [])


def shellcheck(_builds):
    scripts = ["quickstart", ".ci/run", *sources(".sh")]
    return run_all(
        [["shellcheck", "--shell=bash", "--external-sources", "--source-path=SCRIPTDIR", *scripts]]
    )


def refuse(pattern, paths, reason):
    faults = [
        f"{path}:{number}: {match[0]} {reason}"
        for path in paths
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if (match := re.search(pattern, line))
    ]
    print(*faults, sep="\n")
    return 1 if faults else 0


def atomics(_builds):
    """clang-tidy sees only the operators on atomic variables. CUDA's atomicAdd and its like are relaxed."""
    verbs = "load|store|exchange|compare_exchange_(weak|strong)|fetch_[a-z]+|flag_test_and_set|flag_clear"
    return refuse(rf"\batomic_({verbs})(?= *\()|\b__sync_\w+", sources(*C_FAMILY), "states no ordering")


def portable_flags(_builds):
    makefiles = [Path("configure.ac"), Path("Makefile.am"), *Path("m4").glob("whim_*"), Path("m4/cuda.inc")]
    return refuse(r"-\w+=native", [*makefiles, *sources(".inc")], "ties programs to the machine that builds")


def layers(_builds):
    return run_all([[sys.executable, "tests/layers.py"]])


def tarball(builds):
    """A file that no makefile lists would build here but be missing from a release."""
    # Names are relative to the source tree, or already absolute.
    shipped = {Path(name).resolve() for name in make_variable(builds[0], "DISTFILES").split()}
    wanted = sources(*C_FAMILY, ".py", ".sh", ".md", ".param", ".txt")
    unlisted = [path for path in wanted if path.resolve() not in shipped]
    for path in unlisted:
        print(f"{path} is in no _SOURCES, _HEADERS or EXTRA_DIST")
    return 1 if unlisted else 0


def main():
    # Those that use one core go first, while the tests still fill the others.
    functions = [clang_format, ruff, mypy, shellcheck, atomics, portable_flags, layers, tarball]
    functions += [clang_tidy_cuda, clang_tidy]
    checks = {function.__name__.replace("_", "-"): function for function in functions}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=checks, action="append")
    parser.add_argument("logs", type=Path, help="a folder for each check's log")
    parser.add_argument("builds", nargs="+", type=Path, help="build directories of ./quickstart test")
    arguments = parser.parse_args()
    logs, builds = arguments.logs.resolve(), [build.resolve() for build in arguments.builds]
    logs.mkdir(exist_ok=True)
    os.chdir(Path(__file__).resolve().parents[1])
    verdicts = []
    for name in arguments.only or checks:
        with open(logs / f"{name}.log", "w") as log, contextlib.redirect_stdout(log):
            verdicts.append({0: "PASS", SKIPPED: "SKIP"}.get(checks[name](builds), "FAIL"))
        print(f"{verdicts[-1]}: {name}", flush=True)
    return "FAIL" in verdicts


sys.exit(main())
