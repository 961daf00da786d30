"""Runs whimgrav's end-to-end tests on the GPU, and skips without one. See tests/dist/gravity_support.py."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TESTS = str(Path(__file__).resolve().parents[1] / "dist")


def why_no_gpu(whimgrav: str) -> str:
    """Empty if there is one. Any other failure is left for the tests to report."""
    with tempfile.TemporaryDirectory() as folder:
        for arguments in ("ic plummer -n 10 -o input", "--device gpu -I input -n 0"):
            command = [whimgrav, *arguments.split()]
            result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    return result.stderr if "cannot use the device" in result.stderr else ""


def main() -> int:
    os.environ["TEST_DEVICE"] = "gpu"
    sys.path.insert(0, TESTS)
    from gravity_support import SKIPPED, WHIMGRAV

    if reason := why_no_gpu(WHIMGRAV):
        print(reason, end="")
        return SKIPPED
    suite = unittest.defaultTestLoader.discover(TESTS, "gravity_test_*.py")
    result = unittest.TextTestRunner(verbosity=2).run(suite)
    return 0 if result.wasSuccessful() and result.testsRun else 1


if __name__ == "__main__":
    sys.exit(main())
