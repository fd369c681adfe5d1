"""The state estimator and its benchmark. BRISK_TEST_GRIDS may name a folder of grids with expected states."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from programs import HERE, LIBRARY, run

np = pytest.importorskip("numpy")

sys.path.append(str(HERE.parent / "bench"))
import state_estimation as benchmark  # noqa: E402

PROGRAM = LIBRARY.with_name("state_estimation")


def attempt(*arguments):
    return subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, check=False)


def states(result):
    if "--cuda" in result.args and re.search("no CUDA device|cannot be loaded", result.stderr):
        assert (result.returncode, result.stdout) == (1, "")
        pytest.skip(result.stderr)
    assert result.returncode == 0, result.stderr
    assert re.fullmatch(r"(\d\.\d{10},-?\d+\.\d{10}\n)+", result.stdout)
    assert "iteration 1" in result.stderr
    return np.loadtxt(result.stdout.splitlines(), delimiter=",", ndmin=2)


def files(folder, admittance, measurements):
    paths = folder / "admittance.csv", folder / "measurements.csv"
    np.savetxt(paths[0], admittance, delimiter=",")
    np.savetxt(paths[1], measurements, delimiter=",")
    return paths


def least_squares(y, measurements):
    """Gauss-Newton with derivatives by differences, so that it shares no formula with the example."""
    n, used = len(y), measurements[:, 1] > 0

    def residuals(x):
        v = x[:n] * np.exp(1j * np.append(0, x[n:]))
        power = v * (y @ v).conj()
        return (np.concatenate([x[:n], power.real, power.imag]) - measurements[:, 0])[used] / measurements[used, 1]

    x = np.append(np.ones(n), np.zeros(n - 1))
    for _ in range(12):
        jacobian = np.column_stack([(residuals(x + d) - residuals(x - d)) / 2e-6 for d in 1e-6 * np.eye(len(x))])
        x -= np.linalg.lstsq(jacobian, residuals(x), rcond=None)[0]
    return np.column_stack([x[:n], np.degrees(np.append(0, x[n:]))])


BACKENDS = pytest.mark.parametrize("flags", [[], ["--cuda"]], ids=["host", "cuda"])


@BACKENDS
@pytest.mark.parametrize("buses", [1, 2, 45])
def test_it_finds_the_least_squares_state(tmp_path, buses, flags):
    y, measurements = benchmark.make_grid(np, buses)
    y[0, -1] *= np.exp(0.001j)  # a phase shifter makes Y unsymmetric
    measurements[measurements[:, 1] == 0, 0] = np.nan
    estimate = states(attempt(*files(tmp_path, y, measurements), *flags))
    np.testing.assert_allclose(estimate, least_squares(y, measurements), rtol=0, atol=1e-6)


@BACKENDS
@pytest.mark.parametrize("name", ["ieee14", "ieee118"])
def test_it_matches_the_published_grids(name, flags):
    if not os.environ.get("BRISK_TEST_GRIDS"):
        pytest.skip("the CMake variable BRISK_GRIDS names no folder")
    grid = Path(os.environ["BRISK_TEST_GRIDS"], name)
    estimate = states(attempt(grid / "admittance.csv", grid / "measurements.csv", *flags))
    np.testing.assert_allclose(estimate, np.loadtxt(grid / "expected.csv", delimiter=","), rtol=0, atol=1e-6)


def test_without_files_it_recovers_a_grid_of_its_own():
    result, k = attempt("--times"), np.arange(30)
    estimate = states(result)
    np.testing.assert_allclose(estimate[:, 0], 1.02 + 0.02 * np.sin(k), atol=0.003)
    np.testing.assert_allclose(estimate[:, 1], np.degrees(0.1 * np.sin(0.4 * k)), atol=0.2)
    assert "brisk_solve" in result.stderr


def weighted_residual(y, measurements, state):
    v, used = state[:, 0] * np.exp(1j * np.radians(state[:, 1])), measurements[:, 1] > 0
    power = v * (y @ v).conj()
    errors = np.concatenate([abs(v), power.real, power.imag]) - measurements[:, 0]
    return ((errors[used] / measurements[used, 1]) ** 2).sum()


def test_wild_measurements_give_a_normal_state_and_its_residual(tmp_path):
    """On some of these, Gauss-Newton alone ends with a negative magnitude, or an angle beyond 180 degrees."""
    y, measurements = benchmark.make_grid(np, 3)
    random, abnormal = np.random.default_rng(1), np.zeros(3)
    for _ in range(150):
        v = random.uniform(0.2, 1.5, 3) * np.exp(1j * random.uniform(-3, 3, 3))
        power = v * (y @ v).conj()
        measurements[:, 0] = np.concatenate([abs(v), power.real, power.imag]) + random.normal(0, 0.005, 9)
        try:
            raw, iterations = benchmark.estimate(np, np.linalg.solve, y, measurements)
        except (SystemExit, np.linalg.LinAlgError):
            continue
        if iterations > 15:  # where a long path ends depends on rounding
            continue
        result = attempt(*files(tmp_path, y, measurements))
        state = states(result)
        assert state[0, 1] == 0
        assert abs(state[:, 1]).max() <= 180
        printed = re.search(r"weighted residual (\S+), with (\d+) degrees", result.stderr)
        assert float(printed[1]) == pytest.approx(weighted_residual(y, measurements, state), rel=1e-4)
        assert int(printed[2]) == np.count_nonzero(measurements[:, 1]) - 5
        abnormal += [raw[0, 0] < 0, raw[1:, 0].min() < 0, abs(raw[:, 1]).max() > 180]
        ours, theirs = (s[:, 0] * np.exp(1j * np.radians(s[:, 1])) for s in (state, raw))
        np.testing.assert_allclose(ours, theirs * np.sign(raw[0, 0]), rtol=0, atol=1e-6)
    assert abnormal.all(), abnormal


def island(y, measurements):
    y[:5, 5:] = y[5:, :5] = 0
    y -= np.diag(y.sum(axis=1))
    measurements[:10, 1] = 0.002


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda y, m: m[:12, 1].fill(0), "too few: 18 for 19 unknowns"),
        (lambda y, m: m[:, 1].fill(0), "too few: 0 for 19 unknowns"),
        (lambda y, m: m[:10, 1].fill(0), "unobservable"),
        (island, "unobservable"),
        (lambda y, m: m[12:13, 1].fill(1e-13), "orders of magnitude apart"),
        (lambda y, m: m[10:, 0].fill(300), "does not converge"),
        (lambda y, m: m[12:13, 1].fill(-1), "a sigma is negative"),
        (lambda y, m: m[12:13, 0].fill(np.nan), "infinite or NaN"),
    ],
)
def test_a_hopeless_problem_is_explained(tmp_path, spoil, message):
    y, measurements = benchmark.make_grid(np, 10)
    spoil(y, measurements)
    result = attempt(*files(tmp_path, y, measurements))
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr


def test_bad_files_and_arguments_are_explained(tmp_path):
    y, measurements = benchmark.make_grid(np, 4)
    assert "need 12 rows" in attempt(*files(tmp_path, y, measurements[1:])).stderr
    paths = files(tmp_path, y[1:], measurements)
    assert "3x4, not square" in attempt(*paths).stderr
    assert "line 1, column 1" in attempt(*reversed(paths)).stderr
    assert "No such file" in attempt(tmp_path / "none.csv", paths[1]).stderr
    assert attempt(paths[0]).returncode == attempt("--gpu").returncode == 2


def test_the_benchmark_runs_and_its_sides_agree():
    module = LIBRARY.with_name("libstate_estimation_bench.so")
    result = run(sys.executable, benchmark.__file__, "9", "--rounds", "1", "--module", module, preload=False)
    assert [line.split()[2] for line in result.stdout.splitlines()[2:]] == ["numpy", "host"]
