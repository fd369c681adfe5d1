"""Loads libbriskblas, and mirrors the part of briskblas.h that the package calls."""

import ctypes
import os

FOLDER = os.path.join(os.path.dirname(__file__), "lib")
_process = ctypes.CDLL(None)
was_preloaded = hasattr(_process, "brisk_version")


def _load() -> ctypes.CDLL:
    """The loader binds a module's BLAS names as it opens the module, and looks among the global libraries first."""
    if hasattr(_process, "brisk_set_num_threads"):  # a preloaded copy gets the calls, so its threads are the ones
        return _process
    is_off = os.environ.get("BRISK_DISABLE") == "1"  # then calls are spared even the forwarding
    return ctypes.CDLL(os.path.join(FOLDER, "libbriskblas.so.0"), ctypes.RTLD_LOCAL if is_off else ctypes.RTLD_GLOBAL)


library = _load()
library.brisk_version.restype = library.brisk_last_error.restype = ctypes.c_char_p

OK, NO_MEMORY = 0, 2
ESTIMATE = 0
ROW_MAJOR = 1


def check(status: int) -> None:
    """Raises the library's message for a brisk_status of failure."""
    if status != OK:
        raise (MemoryError if status == NO_MEMORY else ValueError)(library.brisk_last_error().decode())


class TransposeDesc(ctypes.Structure):
    _fields_ = [
        ("size", ctypes.c_size_t),
        ("rank", ctypes.c_int),
        ("order", ctypes.c_int),
        ("perm", ctypes.POINTER(ctypes.c_int)),
        *((name, ctypes.POINTER(ctypes.c_int64)) for name in ("extents", "a_strides", "b_strides")),
        *((name, ctypes.c_int) for name in ("conjugate", "accumulate", "threads", "max_candidates")),
        ("time_limit", ctypes.c_double),
    ]


class ConvDesc(ctypes.Structure):
    _fields_ = [
        ("size", ctypes.c_size_t),
        *((name, ctypes.c_int) for name in ("layout", "activation", "algorithm", "threads")),
        *((name, ctypes.c_int64) for name in ("batch", "in_channels", "height", "width", "out_channels")),
        *((name, ctypes.c_int64 * 2) for name in ("kernel", "stride", "dilation")),
        ("padding", ctypes.c_int64 * 4),
        ("groups", ctypes.c_int64),
    ]
