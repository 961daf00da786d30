"""Checks that the layers point one way: a file includes only its own layer and lower ones."""

import re
import sys
from pathlib import Path

CHARES = {"object", "collective", "inbox", "spawn"}
BELOW_CHARES = {"base", "net", "trace", "core"}
RUNTIME = {
    "include": set(),
    "base": set(),
    "net": {"base"},
    "trace": {"base"},
    "core": BELOW_CHARES,
    **dict.fromkeys([*CHARES, "balance", "gpu"], BELOW_CHARES | CHARES),
    "checkpoint": BELOW_CHARES | CHARES | {"gpu"},
    "job": BELOW_CHARES | CHARES | {"balance", "gpu"},
    "launcher": {"base"},
    "harness": {"base", "launcher"},
}

PHYSICS = {"math", "kernel", "sph"}
GRAVITY = {
    "math": set(),
    "io": {"math"},
    "kernel": {"math"},
    **dict.fromkeys(["sph", "cpu", "cuda"], PHYSICS),
    "halos": PHYSICS | {"io", "cpu"},
    "engine": PHYSICS | {"io", "cpu", "halos"},
    "domain": PHYSICS | {"io", "engine"},
    "sim": {"math", "io", "halos", "engine", "domain"},
    "image": {"math", "io"},
    "tools": {"math", "io", "halos", "sim", "image"},
    "ic": {"math", "io", "tools"},
}
# It chooses between a run and a tool.
ABOVE_ALL = Path("gravity/sim/main.c")

faults = [
    f"{path} may not include {folder}/{header}"
    for top, may_include in (("runtime", RUNTIME), ("gravity", GRAVITY))
    for path in sorted(Path(top).glob("*/**/*"))
    if path.suffix in (".c", ".h", ".cu", ".cuh") and path != ABOVE_ALL
    for folder, header in re.findall(r'^\s*#\s*include "([^/"]+)/([^"]+)"', path.read_text(), re.MULTILINE)
    if folder not in may_include[path.parts[1]] | {path.parts[1]}
]
sys.exit("\n".join(faults) or None)
