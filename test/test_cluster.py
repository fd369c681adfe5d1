"""ScaLAPACK's testers on two local ranks of Open MPI. They exit with 0 even when they fail."""

import contextlib
import os
import re
import shutil
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from programs import LIBRARY, installed

RANKS = 2
TIMEOUT_SECONDS = 300
LOCAL_ONLY = f"--host localhost:{RANKS} --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo".split()

# The larger size just fits the testers' fixed memory. With the larger block, its products are worth two threads.
SIZES, BLOCKS = (37, 290), (5, 64)
FACTORIZATIONS = ("'QR'", "'LQ'")


def counted(*lists: Sequence[object]) -> list[object]:
    return [len(lists[0]), *(" ".join(map(str, values)) for values in lists)]


RIGHT_SIDES = [*counted([9]), *counted([4])]
GRID_ROWS, GRID_COLUMNS = (1, RANKS), (RANKS, 1)
GRIDS = counted(GRID_ROWS, GRID_COLUMNS)

# The lines of each input file after its heading. The thresholds of the residuals are ScaLAPACK's own.
INPUTS = {
    "lu": [*counted(SIZES, SIZES), *counted(BLOCKS), *RIGHT_SIDES, *GRIDS, 1.0, "F"],
    "llt": ["'L'", *counted(SIZES), *counted(BLOCKS), *RIGHT_SIDES, *GRIDS, 3.0, "F"],
    "qr": [*counted(FACTORIZATIONS), *counted(SIZES, SIZES), *counted(BLOCKS, BLOCKS), *GRIDS, 5.0],
}


@dataclass
class Rank:
    """What /proc showed of a rank while it ran."""

    pid: int
    cores: set[int] = field(default_factory=set)
    ticks: dict[int, int] = field(default_factory=dict)
    workers: set[int] = field(default_factory=set)

    def observe(self) -> None:
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            self.cores = os.sched_getaffinity(self.pid)
            for task in Path(f"/proc/{self.pid}/task").iterdir():
                name, _, numbers = (task / "stat").read_text().rpartition(")")
                user_ticks, system_ticks = numbers.split()[11:13]
                self.ticks[int(task.name)] = int(user_ticks) + int(system_ticks)
                if name.endswith("(briskblas"):
                    self.workers.add(int(task.name))

    def computing_threads(self) -> set[int]:
        """Our workers, and any other thread that ran a tenth as long as the main one, as MPI's own do not."""
        return self.workers | {thread for thread, ticks in self.ticks.items() if 10 * ticks >= self.ticks[self.pid]}


def watch(launcher: "subprocess.Popen[bytes]", folder: Path) -> list[Rank]:
    ranks: dict[str, Rank] = {}
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while launcher.poll() is None:
        if time.monotonic() > deadline:
            launcher.terminate()
            pytest.fail(f"mpirun did not end in {TIMEOUT_SECONDS} seconds")
        for log in folder.glob("*.stderr"):
            ranks.setdefault(log.stem, Rank(int(log.stem))).observe()
        time.sleep(0.02)
    return list(ranks.values())


def check_residuals(output: str, tester: str) -> None:
    runs = len(FACTORIZATIONS) if tester == "qr" else 1
    totals = re.findall(r"(\d+) tests (?:completed and )?(passed|failed|skipped)", output)
    cases = runs * len(SIZES) * len(BLOCKS) * len(GRID_ROWS)
    assert totals == [(str(cases), "passed"), ("0", "failed"), ("0", "skipped")], output


def run_tester(folder: Path, letter: str, tester: str, *options: str) -> list[Rank]:
    """The residuals must pass. Each rank leaves its standard error in PID.stderr."""
    if not shutil.which("mpirun.openmpi"):
        pytest.skip("Open MPI is not installed")
    if len(os.sched_getaffinity(0)) < RANKS:
        pytest.skip(f"there are fewer than {RANKS} cores")
    program = installed(f"scalapack/openmpi-tests/x{letter}{tester}")
    lines = ["'BriskBLAS'", "'local ranks'", "'unused'", 6, *INPUTS[tester]]
    (folder / f"{tester.upper()}.dat").write_text("".join(f"{line}\n" for line in lines))
    launch = ["mpirun.openmpi", "--allow-run-as-root", "-np", str(RANKS), *LOCAL_ONLY, "-x", f"LD_PRELOAD={LIBRARY}"]
    command = [*launch, *options, "sh", "-c", 'exec "$0" 2>$$.stderr', program]
    env = {name: value for name, value in os.environ.items() if not re.search("^BRISK_|_NUM_THREADS$", name)}
    with (
        (folder / "output").open("w") as output,
        subprocess.Popen(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=output) as launcher,
    ):
        ranks = watch(launcher, folder)
    assert launcher.returncode == 0, [log.read_text()[-1000:] for log in folder.glob("*.stderr")]
    check_residuals((folder / "output").read_text(), tester)
    assert len(ranks) == RANKS
    return ranks


@pytest.mark.parametrize("tester", INPUTS)
@pytest.mark.parametrize("letter", "sdcz")
def test_residuals_pass_with_our_products_on_every_rank(tmp_path: Path, letter: str, tester: str) -> None:
    for rank in run_tester(tmp_path, letter, tester, "-x", "BRISK_VERBOSE=1"):
        log = (tmp_path / f"{rank.pid}.stderr").read_text()
        routes = re.findall(rf"^briskblas: {letter}gemm_ .* route=(\w+) ", log, re.MULTILINE)
        assert sum(route in ("direct", "skinny", "packed") for route in routes) > 100


@pytest.mark.parametrize(
    "options",
    [
        pytest.param("", id="default binding"),
        "--bind-to core",
        "--bind-to none -x OMP_NUM_THREADS=1",
        "--bind-to none -x OPENBLAS_NUM_THREADS=1",
        "--bind-to socket -x OMP_NUM_THREADS=1",
    ],
)
def test_ranks_do_not_oversubscribe_the_cores(tmp_path: Path, options: str) -> None:
    ranks = run_tester(tmp_path, "z", "lu", *options.split())
    cores = set().union(*(rank.cores for rank in ranks))
    assert sum(len(rank.computing_threads()) for rank in ranks) <= len(cores), ranks
    assert all(len(rank.computing_threads()) <= len(rank.cores) for rank in ranks), ranks


@pytest.mark.parametrize("binding", ["none", "socket"])
def test_unbound_ranks_share_the_cores_among_our_workers(tmp_path: Path, binding: str) -> None:
    """OpenBLAS knows nothing of ranks, so only our own threads are counted."""
    ranks = run_tester(tmp_path, "z", "lu", "--bind-to", binding)
    assert sum(1 + len(rank.workers) for rank in ranks) <= (os.cpu_count() or RANKS), ranks


def test_ranks_start_workers_when_asked(tmp_path: Path) -> None:
    """Also shows that the test above has products large enough for threads, and would see them."""
    options = "--bind-to none -x OPENBLAS_NUM_THREADS=1 -x BRISK_NUM_THREADS=2 -x BRISK_ROUTE=packed"
    ranks = run_tester(tmp_path, "z", "lu", *options.split())
    assert all(rank.workers for rank in ranks), ranks
