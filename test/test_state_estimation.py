"""The state estimator and its benchmark. BRISK_TEST_GRIDS may name a folder of grids with expected states."""

import math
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


def phasors(state):
    return state[:, 0] * np.exp(1j * np.radians(state[:, 1]))


def refusal(folder, y, measurements, *flags):
    result = attempt(*files(folder, y, measurements), *flags)
    assert (result.returncode, result.stdout) == (1, "")
    return result.stderr.splitlines()[-1]


def exact_measurements(y, v):
    power = v * (y @ v).conj()
    return np.column_stack([np.concatenate([abs(v), power.real, power.imag]), np.repeat([0.004, 0.01, 0.01], len(y))])


def feeder(random, n, shifters=0.0, short_lines=0.0, junctions=0.0, junction_sigma=1e-6):
    """A tree with one voltage meter: Y, exact measurements, and the voltages. The arguments are shares."""
    y, turn = np.zeros((n, n), complex), np.zeros(n)
    for bus in range(1, n):
        parent = random.integers(max(0, bus - 4), bus)
        line = 1 / (random.uniform(0.002, 0.05) + 1j * random.uniform(0.01, 0.1))
        line *= 10 ** random.uniform(2, 5) if random.random() < short_lines else 1
        shift = np.radians(30 * random.integers(1, 12)) if random.random() < shifters else 0
        ratio = np.exp(1j * shift) * (random.uniform(0.97, 1.03) if shift else 1)
        y[np.ix_([parent, bus], [parent, bus])] += line * np.outer([1 / ratio.conjugate(), -1], [1 / ratio, -1])
        turn[bus] = turn[parent] - shift
    is_junction = random.random(n) < junctions
    is_junction[0] = False
    currents = (random.uniform(-1, 0, n) + 1j * random.uniform(0, 0.3, n)) / n * np.exp(1j * turn) * ~is_junction
    v = np.append(1.02, np.linalg.solve(y[1:, 1:], currents[1:] - 1.02 * y[1:, 0]))
    measurements = exact_measurements(y, v)
    measurements[1:n, 1] = 0
    measurements[n:][np.tile(is_junction, 2)] = 0, junction_sigma
    return y, measurements, v


@BACKENDS
@pytest.mark.parametrize(
    "kind",
    [
        {"shifters": 0.2},
        {"junctions": 0.4, "short_lines": 0.2},
        {"junctions": 0.6, "junction_sigma": 1e-200},
        {"shifters": 0.2, "junctions": 0.4, "short_lines": 0.2, "junction_sigma": 1e-9},
    ],
    ids=["shifted", "zero_injections", "exact_zero_injections", "both"],
)
def test_feeders_with_transformers_and_zero_injections_are_solved(tmp_path, kind, flags):
    for seed in range(3 if flags else 25):
        random = np.random.default_rng(seed)
        y, measurements, v = feeder(random, 3 + seed, **kind)
        estimate = states(attempt(*files(tmp_path, y, measurements), *flags))
        np.testing.assert_allclose(phasors(estimate), v, rtol=0, atol=1e-6, err_msg=f"seed {seed}")
        measurements[:, 0] += measurements[:, 1] * random.standard_normal(len(measurements))
        estimate = states(attempt(*files(tmp_path, y, measurements), *flags))
        np.testing.assert_allclose(phasors(estimate), v, rtol=0, atol=0.1, err_msg=f"seed {seed}")


@pytest.mark.parametrize("seed", [1355, 1393])
def test_rounding_among_exact_zero_injections_ends_the_iterations(tmp_path, seed):
    """In these, the steps stop shrinking above the tolerance."""
    random = np.random.default_rng(seed)
    y, measurements, v = feeder(random, 12, junctions=0.6, short_lines=0.3, junction_sigma=1e-30)
    measurements[:, 0] += measurements[:, 1] * random.standard_normal(len(measurements))
    result = attempt(*files(tmp_path, y, measurements))
    np.testing.assert_allclose(phasors(states(result)), v, rtol=0, atol=0.05)
    assert "iteration 20" not in result.stderr


def test_the_start_is_not_misled_by_resonance_or_a_series_capacitor(tmp_path):
    """Without its loads, this line would be over a quarter of a wavelength long."""
    n = 25
    y = np.zeros((n, n), complex)
    for bus in range(1, n):
        line, ratio = 1 / (0.005 + (-0.02j if bus == 9 else 0.05j)), np.exp(1j * np.radians(150 * (bus == 1)))
        y[bus - 1 : bus + 1, bus - 1 : bus + 1] += line * np.outer([ratio, -1], [1 / ratio, -1]) + 0.1j * np.eye(2)
    v = np.exp(-1j * (np.radians(150) * (np.arange(n) > 0) + 0.01 * np.arange(n)))
    assert (np.linalg.solve(y[1:, 1:], -y[1:, 0]) / v[1:]).real.min() < 0
    estimate = states(attempt(*files(tmp_path, y, exact_measurements(y, v))))
    np.testing.assert_allclose(phasors(estimate), v, rtol=0, atol=1e-6)


@pytest.mark.parametrize("turn", [0, 5, 30, 180])
def test_shunts_and_rounding_do_not_spoil_the_start(tmp_path, turn):
    """Every bus has a capacitor, every third branch a transformer, and Y is never quite symmetric."""
    for seed in range(15):
        random, n = np.random.default_rng(seed), 40
        y, angles = np.diag(1j * random.uniform(0, 0.3, n)), np.zeros(n)
        for bus in range(1, n):
            parent, shift = random.integers(max(0, bus - 3), bus), np.radians(turn) * random.choice([-1, 1, 0, 0, 0, 0])
            line, ratio = 1 / (0.01 + 1j * random.uniform(0.02, 0.1)), np.exp(1j * shift)
            y[np.ix_([parent, bus], [parent, bus])] += line * np.outer([ratio, -1], [1 / ratio, -1])
            angles[bus] = angles[parent] - shift - random.uniform(0, 0.01)
        y *= 1 + 1e-7 * random.standard_normal((n, n))
        v = random.uniform(1.01, 1.02, n) * np.exp(1j * angles)
        measurements = exact_measurements(y, v)
        measurements[1:n, 1] = 0
        estimate = states(attempt(*files(tmp_path, y, measurements)))
        np.testing.assert_allclose(phasors(estimate), v, rtol=0, atol=1e-6, err_msg=f"seed {seed}")


QUANTITIES = "voltage magnitude", "active injection", "reactive injection"


@pytest.mark.parametrize(
    ("rows", "mistype"),
    [(6, lambda x: 10 * x), (6, lambda x: x / 10), (18, lambda x: x + 0.5), (18, lambda x: x + 1000)],
    ids=["tenfold", "tenth", "digit", "huge"],
)
def test_a_typing_error_is_named(tmp_path, rows, mistype):
    y = benchmark.make_grid(np, 6)[0]
    clean = exact_measurements(y, np.linspace(1.03, 0.97, 6) * np.exp(-0.02j * np.arange(6) ** 1.5))
    for row in range(rows):
        measurements = clean.copy()
        value = measurements[row, 0] = mistype(clean[row, 0])
        message = refusal(tmp_path, y, measurements)
        assert message.endswith(
            f"that of the {QUANTITIES[row // 6]} at bus {row % 6 + 1} (row {row + 1}, value {value:g})"
        )


def test_the_suspect_has_the_largest_residual_once_normalised(tmp_path):
    """The estimate follows a precise meter, and so the plain residuals point at the others."""
    y, _, v = feeder(np.random.default_rng(0), 6, junctions=0.3)
    measurements = exact_measurements(y, v)
    measurements[3] = abs(v[3]) + 0.05, 1e-5
    message = refusal(tmp_path, y, measurements)
    assert "voltage magnitude at bus 4 (row 4," in message
    # With one bad measurement among exact ones, its normalised residual is the root of the whole sum.
    total, largest = re.search(r"residual is (\S+),.*residual, (\S+),", message).groups()
    assert float(largest) == pytest.approx(float(total) ** 0.5, rel=0.01)


def test_suspects_that_cannot_be_told_apart_are_all_named(tmp_path):
    message = refusal(tmp_path, np.zeros((1, 1)) - 1j, np.array([[1, 0.01], [0, 0], [2, 0.01]]))
    assert re.search(r"magnitude at bus 1 .*, and equally of the reactive injection at bus 1", message)


def test_a_typing_error_in_the_only_voltage_is_refused(tmp_path):
    y, measurements, _ = feeder(np.random.default_rng(0), 4)
    measurements[0, 0] = 10.2
    assert "outside 0.15 to 2 per unit at buses 1-4" in refusal(tmp_path, y, measurements)


def chi_squared_tail(x, freedom):
    powers = np.arange(freedom % 2, freedom, 2) / 2
    terms = (math.exp(k * math.log(x / 2) - x / 2 - math.lgamma(k + 1)) for k in powers)
    return freedom % 2 * math.erfc(math.sqrt(x / 2)) + sum(terms)


@pytest.mark.parametrize("buses", [2, 3, 10, 60, 300])
def test_good_data_fail_less_than_once_in_a_million_runs(tmp_path, buses):
    y, measurements = benchmark.make_grid(np, buses)
    measurements[0, 0] += 0.1
    result = attempt(*files(tmp_path, y, measurements))
    freedom, limit = re.search(r"(?s)with (\d+) degrees.* above (\d+\.?\d*)\.", result.stderr).groups()
    assert int(freedom) == np.count_nonzero(measurements[:, 1]) - (2 * buses - 1)
    assert 1e-8 < chi_squared_tail(float(limit), int(freedom)) < 1e-6


def test_wild_measurements_give_a_normal_state_that_fits_or_none(tmp_path):
    """On some of these, Gauss-Newton ends in a false minimum, or with a negative magnitude, or beyond 180 degrees."""
    y, measurements = benchmark.make_grid(np, 3)
    random, outcomes = np.random.default_rng(1), set()
    for _ in range(150):
        v = random.uniform(0.2, 1.5, 3) * np.exp(1j * random.uniform(-3, 3, 3))
        measurements[:, 0] = exact_measurements(y, v)[:, 0] + measurements[:, 1] * random.standard_normal(9)
        result = attempt(*files(tmp_path, y, measurements))
        outcomes.add(re.search("converged|chi-squared|does not converge", result.stderr)[0])
        if result.returncode != 0:
            assert result.stdout == ""
            continue
        state = states(result)
        assert state[0, 1] == 0
        assert abs(state[:, 1]).max() <= 180
        printed = re.search(r"weighted residual (\S+), with (\d+) degrees", result.stderr)
        assert float(printed[1]) == pytest.approx(weighted_residual(y, measurements, state), rel=1e-4)
        assert int(printed[2]) == np.count_nonzero(measurements[:, 1]) - 5
        np.testing.assert_allclose(phasors(state), v * abs(v[0]) / v[0], rtol=0, atol=0.05)
    assert outcomes >= {"converged", "chi-squared"}


def cut_off(buses):
    def spoil(y, measurements):
        inside = np.isin(np.arange(1, 11), buses)
        y[inside != inside[:, None]] = 0
        y -= np.diag(y.sum(axis=1))
        measurements[:10, 1] = 0.002

    return spoil


def dead_bus(y, measurements):
    cut_off([4])(y, measurements)
    measurements[3::10] = 0


def dead_bus_among_hazards(y, measurements):
    y[0, 1] *= np.exp(0.5j)
    y[1, 0] /= np.exp(0.5j)
    dead_bus(y, measurements)
    measurements[16::10] = 0, 1e-9


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda y, m: m[:12, 1].fill(0), "too few: 18 for 19 unknowns, so part .* at buses"),
        (lambda y, m: m[:, 1].fill(0), "too few: 0 for 19 unknowns.* magnitude at buses 1-10, .* buses 2-10$"),
        (lambda y, m: m[:10, 1].fill(0), "unobservable: nothing determines the magnitude at buses 1-10$"),
        (cut_off([6, 7, 8]), "unobservable: nothing determines the angle at buses 6-8$"),
        (lambda y, m: (y.fill(0), m[:10, 1].fill(0), m[2:4, 1].fill(1)), "buses 1-2, 5-10, or"),
        (dead_bus, "unobservable: nothing determines the magnitude at bus 4, or the angle at bus 4$"),
        (dead_bus_among_hazards, "nothing determines the magnitude at bus 4, or the angle at bus 4$"),
        (lambda y, m: m[10:, 0].fill(300), "does not converge"),
        (lambda y, m: m[12:13, 1].fill(-1), "a sigma is negative"),
        (lambda y, m: m[12:13, 1].fill(np.inf), "a sigma is negative, infinite"),
        (lambda y, m: m[12:13, 0].fill(np.nan), "infinite or NaN"),
        (lambda y, m: y[2:3, 3].fill(np.nan), "an admittance"),
    ],
)
def test_a_hopeless_problem_is_explained(tmp_path, spoil, message):
    y, measurements = benchmark.make_grid(np, 10)
    spoil(y, measurements)
    assert re.search(message, refusal(tmp_path, y, measurements))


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
