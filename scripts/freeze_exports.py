#!/usr/bin/env python3
"""For a release: closes the open node of a version script, and opens the next.

usage: scripts/freeze_exports.py VERSION_SCRIPT LIBRARY

The open node is the last, and takes names by patterns. Closed, it lists the names that the library has in it.
"""

import re
import subprocess
import sys
from pathlib import Path


def main(script: Path, library: str) -> None:
    text = script.read_text()
    node = list(re.finditer(r"^(\w+_)(\d+) \{$", text, re.MULTILINE))[-1]
    name, following = node[1] + node[2], node[1] + str(int(node[2]) + 1)
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    names = sorted(re.findall(rf" (\w+)@@{name}$", symbols, re.MULTILINE))
    if names:
        closed = f"{name} {{\n  global:\n" + "".join(f"    {symbol};\n" for symbol in names) + "};\n\n"
        script.write_text(text[: node.start()] + closed + following + text[node.start() + len(name) :])
        print(f"{name} has {len(names)} names for good. Later ones go to {following}.")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2])
