#!/usr/bin/env python3
"""Checks that no multiply-add loop of a built library spills a vector, and asks llvm-mca how fast each runs."""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass

MULTIPLY_ADD = re.compile(r"^(vfmadd|fmla\s)")
JUMP = re.compile(r"^(?:j[a-z]+|b\.[a-z]+|b|cbn?z|tbn?z)\s.*?\b([0-9a-f]+) <")
SPILL = re.compile(r"%[xyz]mm\d+.*\(%rsp\)|\(%rsp\).*%[xyz]mm|\s[qdv]\d+.*\[sp")
TRIPLES = {"aarch64": "aarch64", "x86-64": "x86_64"}


@dataclass
class Loop:
    function: str
    body: list[str]

    @property
    def multiply_adds(self) -> int:
        return sum(1 for line in self.body if MULTIPLY_ADD.match(line))


def functions(listing: str) -> Iterator[tuple[str, list[tuple[int, str]]]]:
    for text in listing.split("\n\n"):
        if name := re.match(r"[0-9a-f]+ <(.+)>:", text):
            lines = re.findall(r"^\s*([0-9a-f]+):\s+(?:cs )*(.*)$", text, re.MULTILINE)
            yield name[1], [(int(address, 16), line) for address, line in lines]


def straight_loops(name: str, lines: list[tuple[int, str]]) -> Iterator[Loop]:
    """Conditional backward jumps over code that has no other jump after its first multiply-add."""
    for end, line in lines:
        jump = JUMP.match(line)
        if not jump or int(jump[1], 16) > end or line.split()[0] in ("jmp", "b"):
            continue
        body = [text for address, text in lines if int(jump[1], 16) <= address < end]
        first = next((i for i, text in enumerate(body) if MULTIPLY_ADD.match(text)), None)
        if first is not None and not any(JUMP.match(text) or text.startswith("ret") for text in body[first:]):
            yield Loop(name, [text for text in body if not JUMP.match(text)])


def cycles_per_turn(loop: Loop, triple: str, cpu: str) -> float:
    source = "\n".join(re.sub(r"\s+(#|//) .*", "", line) for line in loop.body if "nop" not in line)
    command = ["llvm-mca", f"-mtriple={triple}", f"-mcpu={cpu}", "-iterations=100"]
    report = subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout
    return int(re.findall(r"Total Cycles:\s+(\d+)", report)[0]) / 100


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the library, or one of its object files")
    parser.add_argument("--objdump", default="objdump")
    parser.add_argument("--cpu", help="also print llvm-mca's estimate for this processor")
    parser.add_argument("--least", type=int, default=8, help="pass over loops with fewer multiply-adds")
    args = parser.parse_args()
    command = [args.objdump, "-d", "--no-show-raw-insn", args.binary]
    listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    triple = next(triple for text, triple in TRIPLES.items() if text in listing[:500])
    loops = [
        loop
        for name, lines in functions(listing)
        for loop in straight_loops(name, lines)
        if loop.multiply_adds >= args.least
    ]
    spilling = 0
    for loop in loops:
        spills = sum(1 for line in loop.body if SPILL.search(line))
        spilling += spills > 0
        if spills or args.cpu:
            rate = f", {loop.multiply_adds / cycles_per_turn(loop, triple, args.cpu):.2f} a cycle" if args.cpu else ""
            print(f"{loop.function}: {loop.multiply_adds} multiply-adds in {len(loop.body)}, {spills} spills{rate}")
    print(f"{len(loops)} loops, {spilling} with spills")
    return 1 if spilling or not loops else 0


if __name__ == "__main__":
    sys.exit(main())
