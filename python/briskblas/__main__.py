"""usage: python -m briskblas SCRIPT [ARGUMENT]...
       python -m briskblas -m MODULE [ARGUMENT]...
       python -m briskblas COMMAND ...

Runs Python on those arguments, with BriskBLAS in it and in the processes that it starts.
A command, such as `enable` or `compare`, is that of `briskblas --help`."""

import os
import sys

from briskblas._command import run_command


def interpreter_options() -> list[str]:
    """Those before `-m briskblas`, which may also be written `-mbriskblas` or `-um briskblas`."""
    with open("/proc/self/cmdline", "rb") as file:
        words = os.fsdecode(file.read()).split("\0")[1 : -len(sys.argv)]
    options = "\0".join(words).removesuffix("briskblas").removesuffix("\0").removesuffix("m").split("\0")
    return options[:-1] if options[-1] == "-" else options


def main() -> None:
    """A new interpreter runs the program, since runpy would end its __main__ before its files, pools and threads."""
    arguments = sys.argv[1:]
    if not arguments or arguments[0] in ("-h", "--help"):
        print(__doc__, file=sys.stdout if arguments else sys.stderr)
        sys.exit(0 if arguments else 2)
    if not arguments[0].isalpha() or os.path.exists(arguments[0]):
        startup = os.path.join(os.path.dirname(__file__), "startup")
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [startup, os.environ.get("PYTHONPATH")]))
        arguments = ["run", "--", sys.executable, *interpreter_options(), *arguments]
    run_command(arguments)


if __name__ == "__main__":
    main()
