"""The programs: what each is asked to do, and how it is built and started."""

import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from process import ProgramError

SOURCES = Path(__file__).resolve().parent
BUILD = SOURCES.parents[1] / "build" / "programs"


class NotInstalledError(Exception):
    pass


@dataclass(frozen=True)
class Workload:
    name: str
    description: str
    sizes: Sequence[int]
    tolerance: float = 1e-9  # of the result's norm; it leaves room for a condition number of about 10^5


@dataclass(frozen=True)
class Launch:
    title: str
    command: Sequence[str]


@dataclass(frozen=True)
class Program:
    prepare: Callable[[], Launch]
    workloads: Sequence[Workload]


def probe(*command: str, source: str = "") -> str:
    """The output of a command that works only if the program is installed."""
    try:
        return subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError) as error:
        raise NotInstalledError from error


def python(origin: str, interpreter: str, source: str, packages: Sequence[str]) -> Launch:
    print_version = "import importlib.metadata, sys; print(importlib.metadata.version(sys.argv[1]))"
    versions = ", ".join(f"{name} {probe(interpreter, '-I', '-c', print_version, name)}" for name in packages)
    return Launch(f"{origin} {versions}", [interpreter, "-E", "-s", "-B", str(SOURCES / source)])


def octave() -> Launch:
    version = probe("octave-cli", "--version").splitlines()[0].split()[-1]
    return Launch(f"Octave {version}", ["octave-cli", "--norc", "--no-history", str(SOURCES / "octave_work.m")])


def r() -> Launch:
    version = probe("Rscript", "--vanilla", "-e", "cat(format(getRversion()))")
    return Launch(f"R {version}", ["Rscript", "--vanilla", str(SOURCES / "r_work.R")])


def compiled(compiler: str, source: str, *flags: str) -> list[str]:
    if not Path(probe(compiler, "-print-file-name=libopenblas.so")).is_absolute():
        raise NotInstalledError
    BUILD.mkdir(parents=True, exist_ok=True)
    program = str(BUILD / Path(source).stem)
    # Without --no-as-needed, a program that calls BLAS only through GSL would get GSL's own slow CBLAS.
    command = [compiler, "-O2", str(SOURCES / source), "-o", program, "-Wl,--no-as-needed", *flags, "-lopenblas", "-lm"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        raise ProgramError(f"{source} does not compile\n{result.stderr}")
    return [program]


def header_version(header: str, macros: str) -> str:
    expanded = probe("cc", "-E", "-P", "-", source=f"#include <{header}>\n{macros}\n")
    return ".".join(expanded.splitlines()[-1].split())


def gsl() -> Launch:
    version = header_version("gsl/gsl_version.h", "GSL_MAJOR_VERSION GSL_MINOR_VERSION")
    return Launch(f"GSL {version}", compiled("cc", "gsl_work.c", "-lgsl"))


def superlu() -> Launch:
    version = header_version("superlu/slu_ddefs.h", "SUPERLU_MAJOR_VERSION SUPERLU_MINOR_VERSION")
    return Launch(f"SuperLU {version}", compiled("cc", "superlu_work.c", "-lsuperlu"))


def cholmod() -> Launch:
    version = header_version("suitesparse/cholmod.h", "CHOLMOD_MAIN_VERSION CHOLMOD_SUB_VERSION")
    return Launch(f"CHOLMOD {version}", compiled("cc", "cholmod_work.c", "-lcholmod"))


def lapack() -> Launch:
    probe("cc", "-E", "-", source="#include <lapacke.h>\n")
    return Launch("Unsymmetric eigenproblems in C", compiled("cc", "lapack_work.c", "-llapacke"))


def speech() -> Launch:
    return Launch("Speech model in C, `cblas_sgemm`", compiled("cc", "speech_work.c"))


def fortran() -> Launch:
    title = f"gfortran {probe('gfortran', '-dumpversion')}, `-fexternal-blas`"
    return Launch(title, compiled("gfortran", "fortran_work.f90", "-fexternal-blas"))


PYPI = str(BUILD / "venv" / "bin" / "python")
debian_python = partial(python, "Single calls: Debian's", "/usr/bin/python3", "numpy_work.py", ("NumPy", "SciPy"))
pypi_python = partial(python, "Single calls: PyPI's", PYPI, "numpy_work.py", ("NumPy", "SciPy"))
science = partial(python, "PyPI's", PYPI, "science_work.py", ("NumPy", "SciPy", "statsmodels", "scikit-learn"))

SMALL = (6, 11, 16, 23, 30)

SINGLE_CALLS = (
    Workload("gram", "Gram matrices `a @ a.T`, stack of 500", SMALL),
    Workload("matvec", "Matrix-vector products, stack of 500", SMALL),
    Workload("complex", "Complex products, stack of 500", SMALL),
    Workload("expm", "`scipy.linalg.expm`", SMALL),
    Workload("rotation", "Rotation of N×3 points", (100, 1000, 10_000, 100_000, 1_000_000)),
    *(Workload(name, f"`{name}`", (30, 150)) for name in ("matmul", "solve", "qr", "eigh", "svd")),
)

FITTED = 1e-5  # the tolerance for what an optimiser has found

PROGRAMS = {
    "science": Program(
        science,
        [
            Workload("arima", "Seasonal ARIMA (statsmodels)", (7, 12), FITTED),
            Workload("factors", "Dynamic factors (statsmodels)", (6, 12), FITTED),
            Workload("process", "Gaussian process (scikit-learn)", (60, 200), FITTED),
            Workload("kriging", "Local kriging (NumPy, SciPy)", (12, 24)),
            Workload("ols", "Bootstrap of OLS (statsmodels)", (8, 20)),
            Workload("peaks", "Fitting peaks (SciPy)", (3, 6), FITTED),
            Workload("trackers", "Bank of Kalman filters (NumPy)", (6, 9)),
            Workload("bricks", "Finite-element assembly (NumPy, SciPy)", (8, 14)),
            Workload("normals", "Point-cloud normals (NumPy, SciPy)", (10, 20)),
            Workload("bands", "Band structure (NumPy)", (4, 12)),
        ],
    ),
    "speech": Program(speech, [Workload("acoustic", "Acoustic model, frames a chunk", (8, 32, 128), 1e-4)]),
    "debian-numpy": Program(debian_python, SINGLE_CALLS),
    "pypi-numpy": Program(pypi_python, SINGLE_CALLS),
    "octave": Program(
        octave,
        [
            Workload("kalman", "Kalman filter", (6, 12, 30)),
            Workload("network", "Training a small network", (20, 64)),
            Workload("regression", "`X \\ y`, 1000 rows", (10, 50)),
            Workload("eig", "`eig`, unsymmetric", (30, 100)),
        ],
    ),
    "r": Program(
        r,
        [
            Workload("gibbs", "Gibbs sampler for a regression", (6, 30)),
            Workload("bootstrap", "Bootstrap with `crossprod` and `solve`", (6, 30)),
            Workload("lm", "`lm`, 1000 rows", (10, 50)),
            Workload("prcomp", "`prcomp`, 1000 rows", (10, 50)),
        ],
    ),
    "gsl": Program(
        gsl,
        [
            Workload("kalman", "Kalman filter", (6, 12, 30)),
            Workload("multifit", "`gsl_multifit_linear`, 500 rows", (6, 30)),
            Workload("lu", "LU solve", (30, 100, 300)),
        ],
    ),
    "gfortran": Program(
        fortran,
        [
            Workload("purify", "Density-matrix purification", (24, 40, 100, 200)),
            Workload("elements", "Spectral-element derivatives", (8, 14, 20)),
        ],
    ),
    "superlu": Program(
        superlu,
        [
            Workload("plane", "Factor and solve, n×n grid", (30, 70)),
            Workload("cube", "Factor and solve, n×n×n grid", (8, 13)),
            Workload("stepping", "Factor and 50 solves, n×n grid", (40,)),
        ],
    ),
    "cholmod": Program(cholmod, [Workload("cube", "Factor and solve, n×n×n grid", (10, 20, 30))]),
    "lapack": Program(
        lapack,
        [Workload(name, f"`{name}`, with vectors", (6, 12, 25, 50, 100, 200)) for name in ("dgeev", "zgeev", "dgees")],
    ),
}
