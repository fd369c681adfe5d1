"""Builds client.c in its several forms."""

from programs import HERE, compile_to, link_flags

# More threads than our routes are timed with, so that a product of this size wants the fallback.
FORWARDS = {"BRISK_NUM_THREADS": 16, "BRISK_VERBOSE": 1}
LARGE = "300"


def client(folder, blas, *flags):
    flags += ("-DWIDE",) * blas.endswith("64") + ("-DNO_FORTRAN",) * (blas == "gsl")
    return compile_to(folder / (blas + "".join(flags)), "cc", *flags, HERE / "client.c", *link_flags(blas))


def program(folder, blas, *flags):
    return client(folder, blas, "-DPROGRAM", *flags)


def plugin(folder, blas, *flags):
    return client(folder, blas, "-shared", "-fPIC", *flags)


def shared(output, source, *flags):
    """A library that is linked to all that the flags name, and finds them beside itself."""
    return compile_to(output, "cc", "-shared", "-fPIC", HERE / source, "-Wl,--no-as-needed,-rpath,$ORIGIN", *flags)
