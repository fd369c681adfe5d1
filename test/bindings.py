"""Which of a program's calls the dynamic linker leads to the library.

The library's own trace cannot tell this of the short path, since asking for a trace turns that path off.
"""

import re

from programs import LIBRARY


def recording(folder):
    """The variables that make a program, and its children, record their bindings in a folder."""
    return {"LD_DEBUG": "bindings", "LD_DEBUG_OUTPUT": str(folder / "bindings")}


def bound_to_us(folder, caller):
    """The names that were bound to the library for a file whose own name starts with `caller`."""
    line = rf"binding file \S*/{caller}[^/ ]* \S+ to {re.escape(str(LIBRARY))} \S+ normal symbol `(\w+)'"
    return {name for record in folder.glob("bindings.*") for name in re.findall(line, record.read_text())}
