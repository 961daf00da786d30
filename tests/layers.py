"""Checks that the layers of runtime/ point one way: a file includes only its own layer and lower ones."""

import re
import sys
from pathlib import Path

CHARES = {"object", "collective", "inbox", "spawn"}
BELOW_CHARES = {"base", "net", "trace", "core"}
MAY_INCLUDE = {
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

faults = [
    f"{path} may not include {folder}/{header}"
    for path in sorted(Path("runtime").glob("*/**/*.[ch]"))
    for folder, header in re.findall(r'^\s*#\s*include "([^/"]+)/([^"]+)"', path.read_text(), re.MULTILINE)
    if folder not in MAY_INCLUDE[path.parts[1]] | {path.parts[1]}
]
sys.exit("\n".join(faults) or None)
