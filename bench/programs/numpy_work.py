"""Single calls of NumPy and SciPy."""

from collections.abc import Callable

import numpy as np
from serve import Array, Work, serve

STACK = 500


def normal(*shape: int) -> Array:
    return np.random.default_rng(shape).standard_normal(shape)


def gram(n: int) -> Work:
    a = normal(STACK, n, n)
    return lambda: a @ a.transpose(0, 2, 1)


def matvec(n: int) -> Work:
    a, x = normal(STACK, n, n), normal(STACK, n, 1)
    return lambda: a @ x


def complex_product(n: int) -> Work:
    real, imaginary = normal(2, 2, STACK, n, n)
    a, b = real + 1j * imaginary
    return lambda: a @ b


def rotation(n: int) -> Work:
    points = normal(n, 3)
    turn = np.array([[2, -1, 2], [2, 2, -1], [-1, 2, 2]]) / 3
    return lambda: points @ turn.T


def expm(n: int) -> Work:
    import scipy.linalg  # Here, so that the other work runs without SciPy.

    generators = normal(20, n, n) / np.sqrt(n)
    return lambda: [scipy.linalg.expm(a) for a in generators]


def matmul(n: int) -> Work:
    a, b = normal(2, n, n)
    return lambda: a @ b


def solve(n: int) -> Work:
    a, b = normal(2, n, n)
    return lambda: np.linalg.solve(a, b)


def qr(n: int) -> Work:
    a = normal(n, n)
    return lambda: np.linalg.qr(a)[0]


# Rounding may flip the sign of an eigenvector or a singular vector, so these two return magnitudes.
def eigh(n: int) -> Work:
    a = normal(n, n)
    symmetric = a + a.T
    return lambda: abs(np.linalg.eigh(symmetric)[1])


def svd(n: int) -> Work:
    a = normal(n, n)
    return lambda: abs(np.linalg.svd(a)[0])


WORK: dict[str, Callable[[int], Work]] = {
    "gram": gram,
    "matvec": matvec,
    "complex": complex_product,
    "rotation": rotation,
    "expm": expm,
    "matmul": matmul,
    "solve": solve,
    "qr": qr,
    "eigh": eigh,
    "svd": svd,
}


if __name__ == "__main__":
    serve(WORK)
