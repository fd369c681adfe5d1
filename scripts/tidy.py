#!/usr/bin/env python3
"""Runs clang-tidy on a build folder's sources.

A generic source is compiled dozens of times. It is checked here for a real and a complex type on the best
instruction set, and the other instruction sets' headers through one small file each. The static analyser, which is
slow and learns little from loops over vectors, reads the generic kernels only with --all.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

# A third of the default, which the unrolled tiles would use up on paths that differ only in their lanes.
ANALYSER_BUDGET = [f"--extra-arg={word}" for word in ("-Xclang", "-analyzer-config", "-Xclang", "max-nodes=75000")]


def is_wanted(entry: dict[str, str], best_isa: str) -> bool:
    defined = dict(re.findall(r"-DBRISK_(\w+)=(\S+)", entry["command"]))
    if defined.get("LETTER", "s") not in "sz" or "WHEEL_BITS" in defined or entry["file"].endswith(".cu"):
        return False
    if entry["file"].endswith("table.c"):
        return True
    is_widest = defined.get("VECTOR_BYTES") == defined.get("WIDEST_BYTES")
    has_one_width = "Built for: vectors of up to" in Path(entry["file"]).read_text()
    return defined.get("ISA", best_isa) == best_isa and (is_widest or has_one_width)


def check(entry: dict[str, str], analyses_kernels: bool) -> str:
    is_analysed = analyses_kernels or "/kernel/generic/" not in entry["file"]
    options = ANALYSER_BUDGET if is_analysed else ["--checks=-clang-analyzer-*"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "compile_commands.json").write_text(json.dumps([entry]))
        command = ["clang-tidy", "--quiet", *options, "-p", folder, entry["file"]]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    return result.stdout + result.stderr if result.returncode else ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--all", action="store_true", help="analyse the kernels too")
    arguments = parser.parse_args()
    text = (arguments.build / "compile_commands.json").read_text()
    best_isa = re.findall(r"-DBRISK_ISA=(\w+)", text)[0]
    entries = [entry for entry in json.loads(text) if is_wanted(entry, best_isa)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        findings = "".join(pool.map(partial(check, analyses_kernels=arguments.all), entries))
    print(findings, end="")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
