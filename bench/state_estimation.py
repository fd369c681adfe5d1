#!/usr/bin/python3
"""Times the example's state estimator against the same algorithm in NumPy, in alternating rounds of one process.

A grid is a number of buses, or a folder with admittance.csv and measurements.csv. With --cuda, the CUDA back end
and CuPy run too.
"""

import argparse
import ctypes
import importlib
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

Array = Any
Estimator = Callable[[], tuple[Array, int]]

# As in examples/state_estimation.
MOST_ITERATIONS = 50
TOLERANCE = 1e-9
WORST_CONDITION = 1e13
RARE_DEVIATIONS = 5
STIFFNESS = 100

SHORTEST_TURN_SECONDS = 0.02


def make_grid(np: Any, n: int) -> tuple[Array, Array]:
    """A ring with shortcuts, measured like the IEEE grids: all injections, and 70% of the magnitudes."""
    random = np.random.default_rng(n)
    start = np.concatenate([np.arange(n), random.integers(0, n, n // 2)])
    end = (start + np.concatenate([np.ones(n, int), random.integers(1, max(2, n // 4), n // 2)])) % n
    line = 1 / (random.uniform(0.01, 0.05, len(start)) + 1j * random.uniform(0.05, 0.25, len(start)))
    y = np.zeros((n, n), complex)
    for rows, cols, sign in ((start, start, 1), (end, end, 1), (start, end, -1), (end, start, -1)):
        np.add.at(y, (rows, cols), sign * line)
    v = random.uniform(0.98, 1.05, n) * np.exp(1j * random.uniform(-0.1, 0.1, n))
    power = v * (y @ v).conj()
    sigma = np.concatenate([0.002 * ((random.random(n) < 0.7) | (np.arange(n) == 0)), np.full(2 * n, 0.005)])
    values = np.concatenate([abs(v), power.real, power.imag]) + sigma * random.standard_normal(3 * n)
    return y, np.column_stack([values, sigma])


def load_grid(np: Any, name: str) -> tuple[Array, Array]:
    if name.isdigit():
        return make_grid(np, int(name))
    admittance = np.loadtxt(Path(name, "admittance.csv"), complex, delimiter=",")
    return admittance, np.loadtxt(Path(name, "measurements.csv"), delimiter=",")


def no_load_voltages(xp: Any, y: Array) -> Array:
    """As examples/state_estimation/start.c, for a connected grid without series capacitors."""
    v, turned = xp.ones(len(y), complex), y * (0.5 + 0.866j)
    branches = turned + turned.T.conj()
    xp.fill_diagonal(branches, 0)
    weights = abs(branches)
    if not (weights + branches.real).any():
        return v
    resistive = branches + xp.diag(weights.sum(axis=1))
    v[1:] = xp.linalg.solve(resistive[1:, 1:], -resistive[1:, 0])
    v /= abs(v)
    return v * abs(xp.linalg.solve(turned + STIFFNESS * xp.eye(len(y)), STIFFNESS * v))


def check_fit(errors: Array, unknowns: int) -> None:
    freedom = max(len(errors) - unknowns, 1)
    variance = 2 / (9 * freedom)
    if errors @ errors > freedom * (1 - variance + RARE_DEVIATIONS * variance**0.5) ** 3:
        raise SystemExit("the measurements fail the chi-squared test")


def estimate(xp: Any, solve: Callable[[Array, Array], Array], y: Array, measurements: Array) -> tuple[Array, int]:
    """The estimator for NumPy or CuPy. It fills one Jacobian in place, and h.T @ h goes to the BLAS's syrk."""
    n = len(y)
    measured = xp.flatnonzero(measurements[:, 1])
    values, weights = measurements[measured, 0], 1 / measurements[measured, 1]
    conj_y, v = y.conj(), no_load_voltages(xp, y)
    magnitude, angle = abs(v), xp.angle(v)
    flows, jacobian = xp.empty_like(y), xp.zeros((3 * n, 2 * n - 1))
    width = 2 * n - 1
    v_diagonal, p_diagonal, q_diagonal = (jacobian[i * n : (i + 1) * n].ravel()[:: width + 1] for i in range(3))
    p_angles, q_angles = (jacobian[i * n + 1 : (i + 1) * n].ravel()[n :: width + 1] for i in (1, 2))
    for iteration in range(1, MOST_ITERATIONS + 1):
        v = magnitude * xp.exp(1j * angle)
        conj_v = v.conj()
        power = v * (conj_y @ conj_v)
        p, q = power.real, power.imag
        residual = (values - xp.concatenate([magnitude, p, q])[measured]) * weights
        xp.multiply(v[:, None], conj_y, out=flows)
        flows *= conj_v
        jacobian[n : 2 * n, :n] = flows.real
        jacobian[n : 2 * n, n:] = flows.imag[:, 1:]
        jacobian[2 * n :, :n] = flows.imag
        xp.negative(flows.real[:, 1:], out=jacobian[2 * n :, n:])
        v_diagonal[:] = magnitude
        p_diagonal += p
        q_diagonal += q
        p_angles -= q[1:]
        q_angles += p[1:]
        h = jacobian.take(measured, axis=0)
        h *= weights[:, None]
        gradient, gain = residual @ h, h.T @ h
        if iteration == 1:
            both = solve(gain, xp.column_stack([gradient, gain.diagonal() * (2 + xp.cos(xp.arange(width)))]))
            if abs(both[:, 1]).max() > WORST_CONDITION:
                raise SystemExit("the grid is unobservable, or too ill-conditioned for this benchmark")
            step = both[:, 0]
        else:
            step = solve(gain, gradient)
        magnitude += magnitude * step[:n]
        angle[1:] += step[n:]
        if abs(step).max() <= TOLERANCE:
            v = magnitude * xp.exp(1j * angle)
            power = v * (conj_y @ v.conj())
            check_fit((values - xp.concatenate([magnitude, power.real, power.imag])[measured]) * weights, width)
            return xp.column_stack([magnitude, xp.degrees(xp.angle(v))]), iteration
    raise SystemExit("the estimate does not converge")


@contextmanager
def toolkit(np: Any, module: Path, uses_cuda: bool, y: Array, measurements: Array) -> Iterator[Estimator]:
    library, pointer = ctypes.CDLL(str(module.resolve())), ctypes.c_void_p
    library.benchmark_open.restype = pointer
    state = np.empty((len(y), 2))
    y_address, measurements_address, state_address = (pointer(a.ctypes.data) for a in (y, measurements, state))
    handle = pointer(library.benchmark_open(uses_cuda, ctypes.c_int64(len(y)), y_address, measurements_address))
    if not handle:
        raise SystemExit(1)
    yield lambda: (state, library.benchmark_run(handle, state_address))
    library.benchmark_close(handle)


def with_scipy(np: Any, y: Array, measurements: Array) -> Estimator:
    """NumPy's solve cannot use symmetry, as the toolkit's does. SciPy's Cholesky solver can."""
    lapack = importlib.import_module("scipy.linalg.lapack")
    return lambda: estimate(np, lambda a, b: lapack.dposv(a.T, b, lower=True, overwrite_a=True)[1], y, measurements)


def with_cupy(y: Array, measurements: Array) -> Estimator:
    cupy = importlib.import_module("cupy")
    on_device = cupy.asarray(y), cupy.asarray(measurements)

    def run() -> tuple[Array, int]:
        state, iterations = estimate(cupy, cupy.linalg.solve, *on_device)
        return state.get(), iterations

    return run


def seconds_per_estimate(side: Estimator) -> float:
    start, count = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < SHORTEST_TURN_SECONDS:
        side()
        count += 1
    return elapsed / count


def compare(name: str, sides: dict[str, Estimator], rounds: int) -> None:
    results = {label: side() for label, side in sides.items()}
    expected = results["numpy"][0]
    for label, (state, iterations) in results.items():
        if not iterations or not abs(state - expected).max() < 1e-6:
            raise SystemExit(f"{label} and NumPy disagree on {name}")
    times = [{label: seconds_per_estimate(side) for label, side in sides.items()} for _ in range(rounds)]
    for label in sides:
        milliseconds = 1e3 * statistics.median(turn[label] for turn in times)
        ratio = statistics.median(turn["numpy"] / turn[label] for turn in times)
        print(f"{name:12}{len(expected):6}  {label:6}{results[label][1]:11}{milliseconds:12.3f}{ratio:15.2f}")


def time_grid(np: Any, name: str, args: argparse.Namespace) -> None:
    y, measurements = load_grid(np, name)
    with ExitStack() as stack:
        sides: dict[str, Estimator] = {"numpy": lambda: estimate(np, np.linalg.solve, y, measurements)}
        if args.scipy:
            sides["scipy"] = with_scipy(np, y, measurements)
        sides["host"] = stack.enter_context(toolkit(np, args.module, False, y, measurements))
        if args.cuda:
            sides["cuda"] = stack.enter_context(toolkit(np, args.module, True, y, measurements))
            try:
                sides["cupy"] = with_cupy(y, measurements)
            except ImportError:
                print("CuPy is not installed", file=sys.stderr)
        compare(Path(name).name, sides, args.rounds or (100 if len(y) < 500 else 3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grids", nargs="*", default=["14", "118", "1200"])
    parser.add_argument("--module", type=Path, default=Path("build/libstate_estimation_bench.so"))
    parser.add_argument("--threads", type=int, default=1, help="for both sides")
    parser.add_argument("--rounds", type=int, help="by default 100, or 3 from 500 buses on")
    parser.add_argument("--scipy", action="store_true", help="also time NumPy with SciPy's Cholesky solver")
    parser.add_argument("--cuda", action="store_true")
    args = parser.parse_args()
    if not args.module.is_file():
        parser.error(f"no module at {args.module}")
    # OpenBLAS reads these as it loads. Left to itself, it chooses its best kernels.
    os.environ.update(OPENBLAS_NUM_THREADS=str(args.threads), BRISK_NUM_THREADS=str(args.threads))
    for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(variable, None)
    np = importlib.import_module("numpy")
    print(f"NumPy {np.__version__}, {args.threads} thread(s)")
    print(f"{'grid':12}{'buses':>6}  {'side':6}{'iterations':>11}{'time (ms)':>12}{'against NumPy':>15}")
    for name in args.grids:
        time_grid(np, name, args)


if __name__ == "__main__":
    main()
