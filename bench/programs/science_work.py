"""Whole tasks with statsmodels, scikit-learn, SciPy and NumPy, each written in its library's usual way.

The data are made up. statsmodels' fits stop after a few iterations, so that rounding cannot give one side more.
"""

import itertools
import warnings

import numpy as np
import scipy.optimize
import scipy.signal
import scipy.sparse
import statsmodels.api as sm
from scipy.spatial import KDTree
from serve import Array, Work, serve
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel


def seasonal_arima(period: int) -> Work:
    """Fits the airline model to a seasonal series, and forecasts it."""
    random = np.random.default_rng(period)
    season = np.resize(random.normal(size=period), 300)
    series = season + np.cumsum(scipy.signal.lfilter([1, 0.4], [1], random.normal(size=300))) / 5

    def fit() -> Array:
        model = sm.tsa.SARIMAX(series, order=(0, 1, 1), seasonal_order=(0, 1, 1, period))
        return model.fit(maxiter=3, disp=False).forecast(2 * period)

    return fit


def dynamic_factors(series: int) -> Work:
    """Fits two common factors to a panel of series."""
    random = np.random.default_rng(series)
    factors = scipy.signal.lfilter([1], [1, -0.7], random.normal(size=(200, 2)), axis=0)
    panel = factors @ random.normal(size=(2, series)) + random.normal(size=(200, series))

    def fit() -> Array:
        model = sm.tsa.DynamicFactor(panel, k_factors=2, factor_order=2, error_order=1)
        return model.fit(maxiter=1, disp=False, cov_type="none").fittedvalues

    return fit


def gaussian_process(points: int) -> Work:
    """Fits a kernel's parameters, and predicts with error bars, as a step of Bayesian optimisation does."""
    random = np.random.default_rng(points)
    x, candidates = random.uniform(-2, 2, (points, 2)), random.uniform(-2, 2, (1000, 2))
    y = np.sin(2 * x[:, 0]) * np.cos(x[:, 1]) + random.normal(size=points) / 10

    def fit() -> Array:
        model = GaussianProcessRegressor(1.0 * RBF() + WhiteKernel(0.1)).fit(x, y)
        return model.predict(candidates, return_std=True)

    return fit


def local_kriging(neighbours: int) -> Work:
    """Ordinary kriging of 2,000 points, each from its nearest samples."""
    random = np.random.default_rng(neighbours)
    sites, targets = random.random((1000, 2)), random.random((2000, 2))
    values = np.sin(6 * sites[:, 0]) + sites[:, 1]

    def krige() -> Array:
        covariance = np.exp(-scipy.spatial.distance.cdist(sites, sites) / 0.3)
        distances, near = KDTree(sites).query(targets, neighbours)
        systems = np.ones((len(targets), neighbours + 1, neighbours + 1))
        systems[:, :-1, :-1] = covariance[near[:, :, None], near[:, None, :]]
        systems[:, -1, -1] = 0
        sides = np.ones((len(targets), neighbours + 1, 1))
        sides[:, :-1, 0] = np.exp(-distances / 0.3)
        weights = np.linalg.solve(systems, sides)[:, :-1, 0]
        return np.sum(weights * values[near], axis=1)

    return krige


def bootstrap_regression(columns: int) -> Work:
    """Resamples a regression on 500 rows."""
    random = np.random.default_rng(columns)
    x = sm.add_constant(random.normal(size=(500, columns - 1)))
    y = x @ random.normal(size=columns) + random.normal(size=500)
    samples = random.integers(500, size=(40, 500))
    return lambda: np.std([sm.OLS(y[rows], x[rows]).fit().params for rows in samples], axis=0)


def fit_spectra(peaks: int) -> Work:
    """Fits a sum of Gaussian peaks, within bounds, to each of several spectra."""
    random = np.random.default_rng(peaks)
    x = np.linspace(0, peaks + 1, 400)[:, None]
    truth = np.concatenate([random.uniform(1, 2, peaks), np.arange(1, peaks + 1), np.full(peaks, 0.25)])

    def shapes(parameters: Array) -> tuple[Array, ...]:
        height, centre, width = parameters.reshape(3, -1)
        distance = (x - centre) / width
        return height, width, distance, np.exp(-(distance**2) / 2)

    def model(_: Array, *parameters: float) -> Array:
        height, _, _, bell = shapes(np.array(parameters))
        return bell @ height

    def jacobian(_: Array, *parameters: float) -> Array:
        height, width, distance, bell = shapes(np.array(parameters))
        slope = height * bell * distance / width
        return np.hstack([bell, slope, slope * distance])

    spectra = model(x, *truth) + random.normal(size=(8, len(x))) / 20
    start = truth + 0.1
    return lambda: [
        scipy.optimize.curve_fit(model, x[:, 0], y, start, bounds=(0, np.inf), jac=jacobian)[0] for y in spectra
    ]


def filter_bank(states: int) -> Work:
    """Tracks 500 targets with a Kalman filter each. A third of the states are measured."""
    random = np.random.default_rng(states)
    seen = states // 3
    motion, sensor = np.eye(states) + 0.1 * np.eye(states, k=seen), np.eye(seen, states)
    drift, noise = 0.01 * np.eye(states), 0.5 * np.eye(seen)
    scans = random.normal(size=(20, 500, seen, 1))

    def track() -> Array:
        x, p = np.zeros((500, states, 1)), np.tile(np.eye(states), (500, 1, 1))
        for scan in scans:
            x, p = motion @ x, motion @ p @ motion.T + drift
            gain = p @ sensor.T @ np.linalg.inv(sensor @ p @ sensor.T + noise)
            x, p = x + gain @ (scan - sensor @ x), p - gain @ sensor @ p
        return x

    return track


def assemble_bricks(side: int) -> Work:
    """The stiffness matrix of linear elasticity on a distorted cube of eight-node bricks."""
    random = np.random.default_rng(side)
    corners = np.array(list(itertools.product((0, 1), repeat=3)))
    nodes = np.indices([side + 1] * 3).reshape(3, -1).T + random.uniform(-0.2, 0.2, ((side + 1) ** 3, 3))
    cells = (np.indices([side] * 3).reshape(3, -1).T[:, None] + corners) @ [(side + 1) ** 2, side + 1, 1]
    unknowns = (3 * cells[:, :, None] + np.arange(3)).reshape(-1, 24)
    elasticity = np.diag([2.0, 2, 2, 1, 1, 1])
    elasticity[:3, :3] += 1.5
    signs = 2 * corners - 1

    def assemble() -> Array:
        stiffness = np.zeros((len(cells), 24, 24))
        for point in signs / np.sqrt(3):
            factors = 1 + signs * point
            slopes = (signs * factors.prod(axis=1, keepdims=True) / factors).T / 8
            jacobian = slopes @ nodes[cells]
            gradients = np.linalg.inv(jacobian) @ slopes
            strain = np.zeros((len(cells), 6, 24))
            for row, (i, j) in enumerate([(0, 0), (1, 1), (2, 2), (0, 1), (1, 2), (0, 2)]):
                strain[:, row, i::3], strain[:, row, j::3] = gradients[:, j], gradients[:, i]
            stiffness += strain.transpose(0, 2, 1) @ (elasticity @ strain * np.linalg.det(jacobian)[:, None, None])
        places = np.repeat(unknowns, 24, axis=1).ravel(), np.tile(unknowns, 24).ravel()
        return scipy.sparse.coo_array((stiffness.ravel(), places)).tocsr().data

    return assemble


def estimate_normals(neighbours: int) -> Work:
    """The normals of 10,000 points on a surface, from the covariance of each one's neighbours."""
    random = np.random.default_rng(neighbours)
    ground = random.uniform(-2, 2, (10_000, 2))
    points = np.column_stack([ground, np.sin(ground).prod(axis=1) + random.normal(size=10_000) / 500])

    def estimate() -> Array:
        near = points[KDTree(points).query(points, neighbours)[1]]
        centred = near - near.mean(axis=1, keepdims=True)
        normals = np.linalg.eigh(centred.transpose(0, 2, 1) @ centred)[1][:, :, 0]
        return normals * np.sign(normals[:, 2:])

    return estimate


def band_structure(orbitals: int) -> Work:
    """A tight-binding model's bands on a 30 × 30 mesh, and the weight of one orbital in each."""
    random = np.random.default_rng(orbitals)
    cells = np.array([(0, 0), (1, 0), (0, 1), (1, 1), (1, -1)])
    hopping = random.normal(size=(len(cells), orbitals, orbitals))
    mesh = (np.indices((30, 30)).reshape(2, -1).T + 0.5) * 2 * np.pi / 30

    def bands() -> Array:
        half = np.tensordot(np.exp(1j * mesh @ cells.T), hopping, axes=1)
        energies, states = np.linalg.eigh(half + half.conj().transpose(0, 2, 1))
        return energies, abs(states[:, 0]) ** 2

    return bands


WORK = {
    "arima": seasonal_arima,
    "factors": dynamic_factors,
    "process": gaussian_process,
    "kriging": local_kriging,
    "ols": bootstrap_regression,
    "peaks": fit_spectra,
    "trackers": filter_bank,
    "bricks": assemble_bricks,
    "normals": estimate_normals,
    "bands": band_structure,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")  # that a fit has not converged
    serve(WORK)
