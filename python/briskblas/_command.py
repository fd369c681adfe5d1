"""The `briskblas` command of the package. It adds `enable` and `disable` to the native one."""

import os
import signal
import sys

from ._native import FOLDER

OWN_ERROR = 125


def main() -> None:
    run_command(sys.argv[1:])


def run_command(arguments: list[str]) -> None:
    if arguments not in (["enable"], ["disable"]):
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and the program would inherit that
            signal.signal(number, signal.SIG_DFL)
        os.execv(os.path.join(FOLDER, "briskblas"), ["briskblas", *arguments])

    from ._environment import disable, enable

    try:
        print(enable() if arguments == ["enable"] else disable())
    except OSError as error:
        print(f"briskblas: cannot {arguments[0]}: {error}", file=sys.stderr)
        sys.exit(OWN_ERROR)
