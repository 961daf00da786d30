"""Runs whimgrav's end-to-end tests on the GPU, and skips without one. See tests/dist/gravity_support.py."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1] / "dist"
SKIPPED = 77


def why_no_gpu() -> str:
    """Empty if there is one. Any other failure is left for the tests to report."""
    whimgrav = os.environ.get("WHIMGRAV", "whimgrav")
    with tempfile.TemporaryDirectory() as folder:
        for arguments in ("ic plummer -n 10 -o input", "--device gpu -I input -n 0"):
            result = subprocess.run(
                [whimgrav, *arguments.split()],
                cwd=folder,
                capture_output=True,
                text=True,
                timeout=300,
                check=False,
            )
    return result.stderr if "cannot use the device" in result.stderr else ""


def main() -> int:
    if reason := why_no_gpu():
        print(reason, end="")
        return SKIPPED
    os.environ["TEST_DEVICE"] = "gpu"
    suite = unittest.defaultTestLoader.discover(str(TESTS), "gravity_test_*.py")
    result = unittest.TextTestRunner(verbosity=2).run(suite)
    return 0 if result.wasSuccessful() and result.testsRun else 1


if __name__ == "__main__":
    sys.exit(main())
