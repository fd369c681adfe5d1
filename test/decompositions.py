"""Decomposes seeded matrices through LAPACKE, and pickles what comes out: `decompositions.py FILE FAMILY=COUNT ...`.

The tests run it without the library and with it, and compare. Each result is (matrix, left, values, right), where
left @ diag(values) @ right should be the matrix, but for the pencils and least squares.
"""

import ctypes
import pickle
import sys
from pathlib import Path

import numpy as np

TYPES = {"s": np.float32, "d": np.float64, "c": np.complex64, "z": np.complex128}
COLUMN_MAJOR = 102


def call(name, like, *arguments):
    letter = next(letter for letter, kind in TYPES.items() if like.dtype == kind)
    name = name.replace("sy", "he").replace("org", "ung") if letter in "cz" else name
    real = ctypes.c_float if letter in "sc" else ctypes.c_double
    kinds = {str: lambda x: ctypes.c_char(x.encode()), float: real, int: int, np.ndarray: lambda x: x.ctypes}
    function = getattr(LAPACKE, f"LAPACKE_{letter}{name}")
    info = function(COLUMN_MAJOR, *(kinds[type(x)](x) for x in arguments))
    assert info == 0, (letter, name, info, like)


def reals(a, n):
    return np.zeros(n, a.real.dtype)


def integers(n):
    return np.zeros(n, np.int32)


def blank(a, m, n):
    return np.zeros((m, n), a.dtype, order="F")


def half_of(a, uplo):
    """The other half holds what must not be read."""
    lower = np.tri(len(a), dtype=bool)
    return np.asfortranarray(np.where(lower.T if uplo == "U" else lower, a, 7))


def eigen(name):
    def decompose(a, uplo):
        n, z, w = len(a), half_of(a, uplo), reals(a, len(a))
        call(name, a, "V", uplo, n, z, n, w)
        return z, w, z.conj().T

    return decompose


def syevr(a, uplo):
    n, z, w = len(a), blank(a, *a.shape), reals(a, len(a))
    call("syevr", a, "V", "A", uplo, n, half_of(a, uplo), n, 0.0, 0.0, 0, 0, 0.0, integers(1), w, z, n, integers(2 * n))
    return z, w, z.conj().T


def metric_of(a):
    return np.asfortranarray(np.eye(len(a)) + 1 / (2 + np.add.outer(*2 * [np.arange(len(a))])), a.dtype)


def sygvd(a, uplo):
    n, z, w = len(a), half_of(a, uplo), reals(a, len(a))
    call("sygvd", a, 1, "V", uplo, n, z, n, metric_of(a), n, w)
    return z, w, z.conj().T


def sygvx(a, uplo):
    """All but the last, so that it iterates for each vector."""
    n, z, w = len(a), blank(a, *a.shape), reals(a, len(a))
    wanted = max(n - 1, 1)
    range_ = ("I", uplo, n, half_of(a, uplo), n, metric_of(a), n, 0.0, 0.0, 1, wanted, 0.0)
    call("sygvx", a, 1, "V", *range_, integers(1), w, z, n, integers(n))
    return z[:, :wanted], w[:wanted], z[:, :wanted].conj().T


def svd(name):
    def decompose(a, job):
        (m, n), k = a.shape, min(a.shape)
        copy, s = a.copy(order="F"), reals(a, k)
        u, vt = blank(a, m, m if job == "A" else k), blank(a, n if job == "A" else k, n)
        jobs, last = ([job], []) if name == "gesdd" else ([job, job], [reals(a, k)])
        call(name, a, *jobs, m, n, copy, m, s, u, m, vt, len(vt), *last)
        return (u, s, vt) if job != "O" else (copy, s, vt) if m >= n else (u, s, copy)

    return decompose


def qr(a, _):
    (m, n), k = a.shape, min(a.shape)
    q, tau = a.copy(order="F"), np.zeros(k, a.dtype)
    call("geqrf", a, m, n, q, m, tau)
    r = np.triu(q[:k])
    call("orgqr", a, m, k, k, q, m, tau)
    return q[:, :k], np.ones(k), r


def least_squares(name):
    """Gives the solutions for the first columns of the identity, and what is left of the matrix."""

    def decompose(a, _):
        (m, n), k = a.shape, min(a.shape)
        copy, b, s = a.copy(order="F"), np.eye(max(m, n), 2, dtype=a.dtype, order="F"), reals(a, k)
        if name == "gels":
            call(name, a, "N", m, n, 2, copy, m, b, len(b))
        else:
            call(name, a, m, n, 2, copy, m, b, len(b), s, -1.0, integers(1))
        return b[:n], s, copy[:k] if name == "gels" else b[:n].T

    return decompose


# Each with whether it takes a Hermitian matrix, and its options.
DRIVERS = {
    "syev": (eigen("syev"), True, "LU"),
    "syevd": (eigen("syevd"), True, "LU"),
    "syevr": (syevr, True, "LU"),
    "sygvd": (sygvd, True, "LU"),
    "sygvx": (sygvx, True, "LU"),
    "gesdd": (svd("gesdd"), False, "SASAO"),
    "gesvd": (svd("gesvd"), False, "SA"),
    "geqrf": (qr, False, "-"),
    "gels": (least_squares("gels"), False, "-"),
    "gelsd": (least_squares("gelsd"), False, "-"),
}


def normal(random, m, n, unit):
    return random.normal(size=(m, n)) + unit * random.normal(size=(m, n))


def unitary(random, n, unit):
    """Without LAPACK or BLAS, so that both runs get the same bits."""
    q = np.eye(n) + 0 * unit
    for v in normal(random, 3, n, unit):
        q = q - 2 * v[:, None] * (v.conj()[:, None] * q).sum(0) / (abs(v) ** 2).sum()
    return q


def with_values(random, m, n, unit, is_hermitian, values):
    u = unitary(random, m, unit)
    v = u if is_hermitian else unitary(random, n, unit)
    return np.einsum("ik,k,jk->ij", u[:, : len(values)], values, v[:, : len(values)].conj())


def hard_matrix(kind, random, m, n, unit, is_hermitian, limits):
    k, a = min(m, n), normal(random, m, n, unit)
    if kind == "graded":
        grade = limits.eps ** random.choice([-1, -0.5, 0.5, 1])
        return a * np.geomspace(1, grade, n) * np.geomspace(1, grade, m)[:, None]
    if kind == "clustered":
        values = random.integers(1, 4, k) + random.choice([0, 10, 1000]) * limits.eps * random.normal(size=k)
        return with_values(random, m, n, unit, is_hermitian, values)
    if kind == "deficient":
        ones = np.ones((m, n)) * (1 + 0 * unit)
        rank = random.integers(0, k)
        return with_values(random, m, n, unit, is_hermitian, random.normal(size=rank)) if rank else ones
    return a * float(limits.max) ** random.choice([-0.93, -0.6, -0.38, -0.29, -0.15, 0.15, 0.28, 0.38, 0.6, 0.93])


def textbook_matrix(number, random, m, n):
    """Each has symmetries or ties, and needs no reflector that rounds."""
    beside = np.eye(m, n, 1)
    return [
        np.eye(m, n),
        np.zeros((m, n)),
        np.eye(m, n) * random.integers(-2, 3, n),
        2 * np.eye(m, n) - beside,
        beside,
        np.eye(m, n) * abs(np.arange(n) - n // 2) + beside,
        np.eye(m, n) * random.integers(-2, 3, n) + beside * random.integers(-2, 3, n),
    ][number % 7]


def draw_shape(family, random, is_hermitian):
    n = int(random.integers(26, 91) if family == "large" else np.geomspace(1, 26, 99)[random.integers(98)])
    m = n if is_hermitian or family == "textbook" else int(n * random.choice([1, 1, 1.3, 1.7, 1.85, 1.9, 4]))
    return (m, n) if random.integers(3) else (n, m)


def draw_matrix(family, number, random, kind, is_hermitian):
    (m, n), unit = draw_shape(family, random, is_hermitian), 1j if np.issubdtype(kind, np.complexfloating) else 0
    if family == "textbook":
        a = textbook_matrix(number, random, m, n) * (1 if number < 70 else 1e-6)  # which steqr scales, in floats
    elif family == "negated":
        m, n = (min(side + 4, 12) for side in (m, n))
        a = -(random.random((m, n)) * (random.random((m, n)) < 0.4) * (1 - np.eye(m, n) * is_hermitian))
        if is_hermitian:  # a sum would lose the zeros' signs
            return np.where(np.tri(n, dtype=bool), a, a.T).astype(kind)
    elif family in ("small", "large"):
        a = normal(random, m, n, unit)
    else:
        a = hard_matrix(family, random, m, n, unit, is_hermitian, np.finfo(kind))
    return (np.triu(a, 1) + np.triu(a, 1).conj().T + np.diag(a.diagonal().real) if is_hermitian else a).astype(kind)


def decompose_all(family, count):
    results = {}
    for name, (decompose, is_hermitian, options) in DRIVERS.items():
        if family not in ("small", "large") and name in ("gels", "gelsd", "sygvd", "sygvx"):
            continue
        for letter, kind in TYPES.items():
            random = np.random.default_rng([2026, *(name + letter + family).encode()])
            matrices = [draw_matrix(family, number, random, kind, is_hermitian) for number in range(count)]
            results[letter, name] = [(a, *decompose(a, options[i % len(options)])) for i, a in enumerate(matrices)]
    return results


if __name__ == "__main__":
    LAPACKE = ctypes.CDLL("liblapacke.so.3")
    plan = dict(word.split("=") for word in sys.argv[2:])
    Path(sys.argv[1]).write_bytes(pickle.dumps({name: decompose_all(name, int(count)) for name, count in plan.items()}))
