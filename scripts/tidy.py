#!/usr/bin/env python3
"""Runs clang-tidy on a build folder's sources.

A generic source is compiled dozens of times. It is checked here for a real and a complex type on one instruction set,
and the others' headers through two files each. That one is the portable set, since clang-tidy spends most of its time
in the intrinsics' header. The slow static analyser skips the kernels, and follows fewer paths elsewhere.

With --all, the instruction set is the best one, and the analyser reads everything.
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

# The analyser's states for each function, without and with --all. Its default is 225000.
QUICK_BUDGET, FULL_BUDGET = 20000, 75000
FILES_FOR_EVERY_ISA = ("generic/gemm/table.c", "ctest/kernel/operations.c")


def definitions(entry: dict[str, str]) -> dict[str, str]:
    return dict(re.findall(r"-DBRISK_(\w+)=?(\S*)", entry["command"]))


def is_wanted(entry: dict[str, str], isa: str) -> bool:
    defined = definitions(entry)
    if defined.get("LETTER", "s") not in "sz" or "STATIC" in defined or entry["file"].endswith(".cu"):
        return False
    is_widest = defined.get("VECTOR_BYTES") == defined.get("WIDEST_BYTES")
    has_one_width = "Built for: vectors of up to" in Path(entry["file"]).read_text()
    has_isa = defined.get("ISA", isa) == isa or entry["file"].endswith(FILES_FOR_EVERY_ISA)
    return has_isa and (is_widest or has_one_width)


def check(entry: dict[str, str], is_thorough: bool) -> str:
    budget = FULL_BUDGET if is_thorough else QUICK_BUDGET
    options = [f"--extra-arg={word}" for word in ("-Xclang", "-analyzer-config", "-Xclang", f"max-nodes={budget}")]
    if "ISA" in definitions(entry) and not is_thorough:
        options = ["--checks=-clang-analyzer-*"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "compile_commands.json").write_text(json.dumps([entry]))
        command = ["clang-tidy", "--quiet", *options, "-p", folder, entry["file"]]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    return result.stdout + result.stderr if result.returncode else ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--all", action="store_true", help="take several times as long, and leave out less")
    arguments = parser.parse_args()
    text = (arguments.build / "compile_commands.json").read_text()
    isa = re.findall(r"-DBRISK_ISA=(\w+)", text)[0] if arguments.all else "portable"
    entries = [entry for entry in json.loads(text) if is_wanted(entry, isa)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        findings = "".join(pool.map(partial(check, is_thorough=arguments.all), entries))
    print(findings, end="")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
