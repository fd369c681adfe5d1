from __future__ import annotations

import ctypes
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import array_of, integers_of
from ._native import ConvDesc, check, library
from ._transposition import contiguous_copy

LAYOUTS = ("NCHW", "NHWC")  # by their values in briskblas.h
LARGEST = 2**31 - 1  # ctypes would wrap a number that its field cannot hold


def conv2d(
    images: ArrayLike,
    weights: ArrayLike,
    bias: ArrayLike | None = None,
    *,
    stride: int | Sequence[int] = 1,
    padding: int | Sequence[int] = 0,
    dilation: int | Sequence[int] = 1,
    groups: int = 1,
    layout: Literal["NCHW", "NHWC"] = "NCHW",
    relu: bool = False,
) -> NDArray[Any]:
    """Returns the cross-correlation of a batch of images with a set of filters, as ONNX's Conv defines it.

    The arrays may have any strides. The result is new and C-contiguous. It is float32 if that holds every value of the
    dtypes of `images` and `weights`, and else float64.

    Args:
        images: Real, of shape (batch, channels, height, width), or (batch, height, width, channels) for "NHWC".
        weights: Real, of shape (filters, channels / groups, height, width) in both layouts. They are not flipped.
        bias: One number for each filter.
        stride: One number, or (down, across).
        padding: Rows and columns of zeros: one number, (top and bottom, left and right), or (top, left, bottom, right).
        dilation: The step between a filter's taps: one number, or (down, across).
        groups: Channels and filters are divided into this many groups, which do not mix.
        layout: Of `images` and of the result. "NHWC" is usually the faster.
        relu: Whether negative outputs become 0, after the bias.

    Raises:
        TypeError, ValueError: With the name of the bad argument.
    """
    if not isinstance(layout, str) or layout not in LAYOUTS:
        raise ValueError(f"layout is {layout!r}, and must be 'NCHW' or 'NHWC'")
    if not isinstance(relu, (int, np.bool_)):
        raise TypeError(f"relu is {relu!r}, and must be True or False")
    x, filters = _real_array("images", images, 4), _real_array("weights", weights, 4)
    batch, channels, height, width = (x.shape[layout.index(axis)] for axis in "NCHW")
    desc = ConvDesc(
        size=ctypes.sizeof(ConvDesc),
        layout=LAYOUTS.index(layout),
        activation=bool(relu),
        batch=max(batch, 1),
        in_channels=channels,
        height=height,
        width=width,
        out_channels=len(filters),
        kernel=filters.shape[2:],
        stride=_repeated("stride", stride, 2, least=1),
        dilation=_repeated("dilation", dilation, 2, least=1),
        padding=_repeated("padding", padding, 4, least=0),
        groups=_repeated("groups", groups, 1, least=1)[0],
    )
    _check_shapes(desc, x.shape, filters.shape)
    dtype = np.float32 if np.can_cast(x.dtype, np.float32) and np.can_cast(filters.dtype, np.float32) else np.float64
    offsets = None if bias is None else _dense(_real_array("bias", bias, 1), dtype)
    if offsets is not None and len(offsets) != len(filters):
        raise ValueError(f"bias has {len(offsets)} elements, but weights has {len(filters)} filters")

    rows, columns = ctypes.c_int64(), ctypes.c_int64()
    check(library.brisk_conv2d_output_shape(ctypes.byref(desc), ctypes.byref(rows), ctypes.byref(columns)))
    extents = {"N": batch, "C": len(filters), "H": rows.value, "W": columns.value}
    result = np.empty([extents[axis] for axis in layout], dtype)
    if batch == 0:
        return result
    operands = (_dense(filters, dtype), offsets, _dense(x, dtype), result)
    convolve = library.brisk_sconv2d if dtype == np.float32 else library.brisk_dconv2d
    check(convolve(ctypes.byref(desc), *(None if each is None else each.ctypes for each in operands)))
    return result


def _real_array(name: str, value: ArrayLike, rank: int) -> NDArray[Any]:
    array = array_of(name, value)
    if not np.can_cast(array.dtype, np.float64):
        raise TypeError(f"{name} has the dtype {array.dtype}, and must have a real one that float64 holds")
    if array.ndim != rank:
        raise ValueError(f"{name} has the shape {array.shape}, and must have {rank} {'axes' if rank > 1 else 'axis'}")
    return array


def _repeated(name: str, value: int | Sequence[int], count: int, least: int) -> tuple[int, ...]:
    numbers = integers_of(name, value)
    if not numbers or count % len(numbers):
        lengths = " or ".join(str(length) for length in (1, 2, 4) if length <= count)
        raise ValueError(f"{name} has {len(numbers)} numbers, and must have {lengths}")
    if min(numbers) < least or max(numbers) > LARGEST:
        raise ValueError(f"{name} is {value!r}, and must be from {least} to {LARGEST}")
    return numbers * (count // len(numbers))


def _check_shapes(desc: ConvDesc, images: tuple[int, ...], weights: tuple[int, ...]) -> None:
    """The library would name the fields of its description, and cannot see the weights' channels."""
    if 0 in images[1:] or 0 in weights:
        raise ValueError(f"images has the shape {images} and weights {weights}, but only the batch may be empty")
    if desc.in_channels % desc.groups or desc.out_channels % desc.groups:
        raise ValueError(
            f"groups is {desc.groups}, and must divide {desc.in_channels} channels and {weights[0]} filters"
        )
    if weights[1] * desc.groups != desc.in_channels:
        raise ValueError(
            f"weights has the shape {weights}, but {LAYOUTS[desc.layout]} images of the shape {images} have "
            f"{desc.in_channels // desc.groups} channels in each group"
        )
    for axis, size in enumerate((desc.height, desc.width)):
        reach, padded = (weights[2 + axis] - 1) * desc.dilation[axis] + 1, size + sum(desc.padding[axis::2])
        if reach > padded:
            raise ValueError(
                f"weights spans {reach} pixels with its dilation, but images has {padded} with its padding"
            )


def _dense(array: NDArray[Any], dtype: type) -> NDArray[Any]:
    converted = array.astype(dtype, copy=False)
    return converted if converted.flags.c_contiguous and converted.flags.aligned else contiguous_copy(converted)
