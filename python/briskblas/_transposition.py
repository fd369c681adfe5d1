from __future__ import annotations

import ctypes
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import array_of, integers_of
from ._native import ESTIMATE, ROW_MAJOR, TransposeDesc, check, library

# Below this many elements, NumPy has finished before a plan is made through ctypes.
LEAST_ELEMENTS = 1 << 15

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
        a: An array with any strides and any dtype. Large ones with elements of 4, 8 or 16 bytes gain.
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


def contiguous_copy(view: NDArray[Any]) -> NDArray[Any]:
    if view.size < LEAST_ELEMENTS or view.itemsize not in COPIERS or view.dtype.kind not in "iufcmM":
        return view.copy()
    source = view.squeeze()
    if not source.flags.aligned or any(stride < 0 or stride % source.itemsize for stride in source.strides):
        if min(source.strides, key=abs) == source.strides[-1]:  # nothing is turned, so one pass does it
            return view.copy()
        source = source.copy(order="K")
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
