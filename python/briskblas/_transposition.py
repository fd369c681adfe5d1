from __future__ import annotations

import ctypes
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import array_of, integers_of
from ._native import ESTIMATE, ROW_MAJOR, TransposeDesc, check, library

# Below this many elements, NumPy has finished before a plan is made through ctypes.
LEAST_ELEMENTS = 1 << 16

# NumPy copies a run of so many bytes at the speed of memory.
LONG_RUN_BYTES = 256

# Where a plan cannot take the strides, or finds no dense axis, a copy in the array's own order comes first. That is
# repaid from this size, if each of NumPy's inner loops would touch so many pages.
LEAST_BYTES_TO_COPY_TWICE, MANY_PAGES, PAGE_BYTES = 16 << 20, 1024, 4096

# With alpha = 1 and beta = 0 a plan copies bits, so one type serves all whose elements are as large.
COPIERS: dict[int, tuple[Any, Any, Any, Any]] = {
    4: (library.brisk_stranspose_plan, library.brisk_stranspose_execute, ctypes.c_float(1), ctypes.c_float(0)),
    8: (library.brisk_dtranspose_plan, library.brisk_dtranspose_execute, ctypes.c_double(1), ctypes.c_double(0)),
    16: (
        library.brisk_ztranspose_plan,
        library.brisk_ztranspose_execute,
        (ctypes.c_double * 2)(1, 0),
        (ctypes.c_double * 2)(0, 0),
    ),
}


def transpose(a: ArrayLike, axes: Sequence[int] | None = None) -> NDArray[Any]:
    """Returns a new C-contiguous array with the axes of `a` permuted, as `np.transpose(a, axes).copy()` does.

    Args:
        a: An array with any strides and any dtype. Large ones with elements of 4, 8 or 16 bytes gain, and NumPy copies
            the others.
        axes: Axis i of the result is axis `axes[i]` of `a`; negative ones count from the end. By default the axes
            are reversed.

    Raises:
        TypeError, ValueError: With the name of the bad argument.
    """
    array = array_of("a", a)
    return contiguous_copy(array.transpose(None if axes is None else _permutation(axes, array.ndim)))


def _permutation(axes: Sequence[int], rank: int) -> tuple[int, ...]:
    order = integers_of("axes", axes)
    if sorted(axis + rank if axis < 0 else axis for axis in order) != list(range(rank)):
        raise ValueError(f"axes is {order}, and must name each of the {rank} axes of a once")
    return order


def _source_for_plan(view: NDArray[Any]) -> NDArray[Any] | None:
    """None if NumPy is as fast."""
    size = view.itemsize
    if view.size < LEAST_ELEMENTS or size not in COPIERS or view.dtype.kind not in "iufcmM":
        return None
    source, run = view.squeeze(), size
    for extent, stride in zip(reversed(source.shape), reversed(source.strides)):
        if stride != run:
            break
        run *= extent
    if run >= LONG_RUN_BYTES:
        return None
    if (
        source.flags.aligned
        and size in source.strides
        and all(step >= 0 and step % size == 0 for step in source.strides)
    ):
        return source
    is_scattered = source.shape[-1] >= MANY_PAGES and abs(source.strides[-1]) >= PAGE_BYTES
    return source.copy(order="K") if is_scattered and source.nbytes >= LEAST_BYTES_TO_COPY_TWICE else None


def contiguous_copy(view: NDArray[Any]) -> NDArray[Any]:
    source = _source_for_plan(view)
    if source is None:
        return view.copy()
    make_plan, execute, one, zero = COPIERS[source.itemsize]
    rank = source.ndim
    desc = TransposeDesc(
        size=ctypes.sizeof(TransposeDesc),
        rank=rank,
        order=ROW_MAJOR,
        perm=(ctypes.c_int * rank)(*range(rank)),
        extents=(ctypes.c_int64 * rank)(*source.shape),
        a_strides=(ctypes.c_int64 * rank)(*(stride // source.itemsize for stride in source.strides)),
    )
    result, plan = np.empty(view.shape, view.dtype), ctypes.c_void_p()
    try:
        check(make_plan(ctypes.byref(plan), ctypes.byref(desc), ESTIMATE))
        check(execute(plan, one, source.ctypes, zero, result.ctypes))
    finally:
        library.brisk_transpose_plan_destroy(plan)
    return result
