"""A running benchmark program.

A program reads requests from its standard input, one a line: "WORK SIZE SECONDS". It repeats that work for that
long, at least once, and answers "BEST_SECONDS NORM WEIGHTED_SUM". The last two describe the result: its 2-norm, and
the sum of each element times 1 + i mod 7, where i counts from 1. The program ends when its input does.
"""

import contextlib
import re
import select
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

PATIENCE_SECONDS = 60


class ProgramError(Exception):
    """A program failed, or its times would mean nothing."""


@dataclass(frozen=True)
class Answer:
    seconds: float
    norm: float
    weighted_sum: float

    def agrees_with(self, other: "Answer", tolerance: float) -> bool:
        differences = (self.norm - other.norm, self.weighted_sum - other.weighted_sum)
        return all(abs(difference) < tolerance * self.norm for difference in differences)


@dataclass(frozen=True)
class Process:
    child: "subprocess.Popen[str]"
    errors: IO[str]

    def ask(self, work: str, size: int, seconds: float) -> Answer:
        """The program is stopped between requests, so that its spinning threads take no time from another."""
        assert self.child.stdin and self.child.stdout
        self.child.send_signal(signal.SIGCONT)
        with contextlib.suppress(BrokenPipeError):
            print(work, size, seconds, file=self.child.stdin, flush=True)
        if not select.select([self.child.stdout], [], [], PATIENCE_SECONDS)[0]:
            raise ProgramError(f"{work} {size} did not answer in {PATIENCE_SECONDS} seconds")
        line = self.child.stdout.readline()
        self.child.send_signal(signal.SIGSTOP)
        try:
            best, norm, weighted_sum = map(float, line.split())
        except ValueError:
            raise ProgramError(f"{work} {size} answered {line!r}\n{self.error_text()}") from None
        return Answer(best, norm, weighted_sum)

    def has_loaded(self, library: Path) -> bool:
        return str(library) in Path(f"/proc/{self.child.pid}/maps").read_text()

    def openblas_kernels(self) -> set[str]:
        """What each OpenBLAS in the process chose, if OPENBLAS_VERBOSE is 2."""
        return set(re.findall(r"^Core: (\w+)", self.error_text(), re.MULTILINE))

    def error_text(self) -> str:
        self.errors.seek(0)
        return self.errors.read()


@contextlib.contextmanager
def started(command: Sequence[str], environment: Mapping[str, str]) -> Iterator[Process]:
    pipe = subprocess.PIPE
    with (
        tempfile.TemporaryFile("a+") as errors,
        contextlib.suppress(BrokenPipeError),
        subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, stderr=errors, text=True) as child,
    ):
        try:
            yield Process(child, errors)
        finally:
            child.kill()
