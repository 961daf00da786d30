"""Finds how much of a GPU's memory a run takes."""

import contextlib
import re
import shutil
import subprocess
from collections.abc import Iterator

QUERY = ["nvidia-smi", "--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]


@contextlib.contextmanager
def polling_card() -> Iterator[list[int]]:
    """Afterwards the list holds readings of the first card in bytes, less what was in use before."""
    readings: list[int] = []
    if not shutil.which(QUERY[0]):
        yield readings
        return
    before = int(subprocess.check_output(QUERY))
    with subprocess.Popen([*QUERY, "--loop-ms=50"], stdout=subprocess.PIPE, text=True) as poller:
        try:
            yield readings
        finally:
            poller.terminate()
            lines = poller.communicate()[0].splitlines()
            readings += [(int(line) - before) * 2**20 for line in lines if line.isdigit()]


def pool_peak(output: str) -> float:
    """From whimrun --stats: the most bytes that any one process held."""
    peaks = re.findall(r"^device memory .* (\d+)$", output, re.MULTILINE)
    return float(peaks[0] if peaks else "nan")
