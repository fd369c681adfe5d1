#!/usr/bin/env python3
"""Fails if modules include one another round a circle, or if an include points up a layer.

A module is x.c with x.h. The arguments are the folders to check, from the top of the tree.
"""

import graphlib
import re
import sys
from pathlib import Path

# A file may include those of its own layer and of lower ones. Any other folder is above them all.
HEIGHTS = {"include": 0, "kernel": 1, "driver": 2, "interface": 3}


def height(file: Path) -> int:
    return HEIGHTS.get(file.parts[0], len(HEIGHTS))


def includes(file: Path) -> list[Path]:
    """Leaves out the headers that only the build's options locate, such as an instruction set's simd.h."""
    names = re.findall(r'^\s*#\s*include\s+"(.+?)"', file.read_text(), re.MULTILINE)
    places = [file.parent, Path(), Path("include")]
    return [
        (place / name).resolve().relative_to(Path.cwd())
        for name in names
        for place in places
        if (place / name).is_file()
    ]


def main(folders: list[str]) -> int:
    files = sorted(file for folder in folders for file in Path(folder).rglob("*") if file.suffix in (".c", ".h", ".cu"))
    faults = [] if files else ["There are no sources to check"]
    modules = graphlib.TopologicalSorter[Path]()
    for file in files:
        for header in includes(file):
            if height(header) > height(file):
                faults.append(f"{file} includes {header}, from a higher layer")
            if header.with_suffix("") != file.with_suffix(""):
                modules.add(header.with_suffix(""), file.with_suffix(""))
    try:
        modules.prepare()
    except graphlib.CycleError as error:
        faults.append("A circle of includes: " + " -> ".join(map(str, error.args[1])))
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
