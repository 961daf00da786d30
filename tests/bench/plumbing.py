"""What all benchmark scripts share: options, finding and running programs, and ending."""

import argparse
import os
import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

SHARED = Path(os.environ.get("SHARED_DIR", Path(__file__).resolve().parents[3] / "shared"))
BUILD = Path(os.environ.get("BUILD_DIR", "."), "tests", "bench").resolve()
SKIPPED = 77


def positive(text: str) -> int:
    number = round(float(text.upper().replace("K", "e3").replace("M", "e6")))
    if number < 1:
        raise ValueError(text)
    return number


def plain_parser(description: str) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )


def settled(command: str) -> str:
    """The same command in any folder."""
    return os.path.abspath(command) if os.sep in command else command


def program(name: str) -> str:
    """From the variable of that name, or else on the PATH."""
    return settled(os.environ.get(name.upper(), name))


def add_program_options(parser: argparse.ArgumentParser) -> None:
    for name in ("whimgrav", "whimrun"):
        parser.add_argument(f"--{name}", type=settled, default=program(name))


def launcher(options: argparse.Namespace, processes: int, threads: int | None) -> list[object]:
    return [options.whimrun, "-n", processes, *(["-t", threads] if threads else [])]


class RunFailed(Exception):
    pass


def output_of(*command: object, stdout: int = subprocess.PIPE, **options: Any) -> str:
    words = [str(word) for word in command]
    try:
        result = subprocess.run(words, stdout=stdout, stderr=subprocess.PIPE, text=True, **options)
    except OSError as error:
        raise RunFailed(error) from error
    if result.returncode:
        raise RunFailed(f"{result.stderr}{shlex.join(words)} ended with status {result.returncode}")
    return (result.stdout or "") + result.stderr


def exit_after(main: Callable[[], int | None]) -> None:
    try:
        sys.exit(main())
    except RunFailed as failure:
        sys.exit(str(failure))
