"""usage: python -m briskblas SCRIPT [ARGUMENT]...
       python -m briskblas -m MODULE [ARGUMENT]...

Runs a Python program as it is, with BriskBLAS in it and in the processes that it starts.
The `briskblas` command does the rest; see `briskblas --help`."""

import os
import runpy
import sys

from briskblas._native import FOLDER, LIBRARY_NAME


def put_first(variable: str, item: str) -> None:
    os.environ[variable] = ":".join(filter(None, [item, os.environ.get(variable)]))


def preload_into_children() -> None:
    """LD_PRELOAD cannot hold a space, but the search path can."""
    if " " in FOLDER:
        put_first("LD_LIBRARY_PATH", FOLDER)
    put_first("LD_PRELOAD", LIBRARY_NAME if " " in FOLDER else os.path.join(FOLDER, LIBRARY_NAME))


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return
    is_module = arguments[:1] == ["-m"]
    sys.argv = arguments[is_module:]
    if not sys.argv or not (is_module or os.path.exists(sys.argv[0])):
        print(*(f"briskblas: there is no script {name!r}" for name in sys.argv[:1]), __doc__, sep="\n", file=sys.stderr)
        sys.exit(2)
    preload_into_children()
    if is_module:
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
        return
    if not getattr(sys.flags, "safe_path", sys.flags.isolated):  # the script's folder, in place of the current one
        sys.path[0] = os.path.dirname(os.path.realpath(sys.argv[0]))
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
