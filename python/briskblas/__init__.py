"""Makes NumPy's and SciPy's linear algebra faster. Import it before them:

    import briskblas
    import numpy as np

`python -m briskblas script.py` does that for a script as it is, and `briskblas enable` for a whole environment.
"""

import sys

from . import _native, _threads

# An environment that is enabled imports this at every start, so typing and NumPy wait until they are needed.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._convolution import conv2d
    from ._transposition import transpose

__all__ = ["conv2d", "transpose"]
__version__: str = _native.library.brisk_version().decode()

_MODULES = {"conv2d": "_convolution", "transpose": "_transposition"}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(__import__(f"{__name__}.{_MODULES[name]}", fromlist=[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


_threads.join_threadpoolctl()

if "numpy" in sys.modules and not _native.was_preloaded:
    import warnings

    warnings.warn(
        "NumPy was imported before briskblas, so it keeps its own BLAS and gets no faster. Put `import briskblas` "
        "first, and in a notebook restart the kernel. Or run `briskblas enable` once for this environment.",
        RuntimeWarning,
        stacklevel=2,
    )
