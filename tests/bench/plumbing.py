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


def program(name: str) -> str:
    """From the variable of that name, or else on the PATH. It stays valid in another folder."""
    path = os.environ.get(name.upper(), name)
    return os.path.abspath(path) if os.sep in path else path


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
