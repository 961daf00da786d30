"""Runs the direct sum in gravity_exact.c: on all cores, or on a GPU if the sum is long and CuPy finds one."""

import ctypes
import functools
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

SOURCE = Path(__file__).with_suffix(".c")
CORES = len(os.sched_getaffinity(0))
PAIRS_WORTH_A_GPU = 10**9


@functools.cache
def cpu_library() -> Any:
    flags = ["-O3", "-march=native", "-fopenmp-simd", "-fno-math-errno", "-fno-trapping-math"]
    with tempfile.TemporaryDirectory() as folder:
        library = f"{folder}/exact.so"
        subprocess.run(["cc", *flags, "-shared", "-fPIC", SOURCE, "-o", library, "-lm"], check=True)
        return ctypes.CDLL(library)


def cpu_function(name: str) -> Any:
    function = getattr(cpu_library(), name)
    array = np.ctypeslib.ndpointer(flags="C")
    function.argtypes, function.restype = [array, ctypes.c_longlong, array, ctypes.c_longlong, array], None
    return function


def sum_on_cpu(table: np.ndarray, targets: np.ndarray, name: str = "sum_all") -> np.ndarray:
    function, sums = cpu_function(name), np.empty((len(targets), 4))

    def sum_part(part: np.ndarray, into: np.ndarray) -> None:
        function(table, table.shape[1], part, len(part), into)

    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(sum_part, np.array_split(targets, CORES), np.array_split(sums, CORES)))
    return sums


@functools.cache
def cupy_with_a_gpu() -> Any:
    try:
        import cupy

        return cupy if cupy.cuda.runtime.getDeviceCount() else None
    except (ImportError, RuntimeError):
        return None


def sum_on_gpu(cupy: Any, table: np.ndarray, targets: np.ndarray) -> np.ndarray:
    threads, blocks = 128, -(-len(targets) // 128)
    slices = max(1, 8192 // blocks)
    partial = cupy.empty((slices, len(targets), 4))
    arguments = cupy.asarray(table), np.int64(table.shape[1]), cupy.asarray(targets), np.int64(len(targets))
    cupy.RawKernel(SOURCE.read_text(), "sum_slices")((blocks, slices), (threads,), (*arguments, partial))
    sums = partial.get().sum(axis=0)
    del arguments, partial
    cupy.get_default_memory_pool().free_all_blocks()  # whimgrav may need the whole card next
    np.testing.assert_allclose(
        sums[-2:], sum_on_cpu(table, targets[-2:]), rtol=1e-6, atol=1e-9 * np.abs(sums[-2:, :3]).max()
    )
    return sums


def direct_sum(snapshot: Any, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The targets' accelerations and potentials. Pairs at zero separation add nothing."""
    table = np.ascontiguousarray(np.vstack([snapshot["pos"].T, snapshot["mass"], snapshot["soft"]]))
    targets = np.ascontiguousarray(targets, np.int64)
    cupy = cupy_with_a_gpu() if table.shape[1] * len(targets) > PAIRS_WORTH_A_GPU else None
    sums = sum_on_gpu(cupy, table, targets) if cupy else sum_on_cpu(table, targets)
    return sums[:, :3], sums[:, 3]


def relative_errors(found: np.ndarray, exact: np.ndarray) -> np.ndarray:
    return np.linalg.norm(found - exact, axis=1) / np.linalg.norm(exact, axis=1)
