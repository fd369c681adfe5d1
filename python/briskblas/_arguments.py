"""What the array functions' argument checks share."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def array_of(name: str, value: ArrayLike) -> NDArray[Any]:
    if hasattr(type(value), "recordmask"):
        raise TypeError(f"{name} is a masked array, whose mask would be lost; pass {name}.filled(...)")
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} is not an array: {error}") from None
    if array.ndim == 0 and array.dtype == object and array is not value:
        raise TypeError(f"{name} is a {type(value).__name__}, which NumPy does not take for an array")
    return array


def integers_of(name: str, value: Any) -> tuple[int, ...]:
    """Of one integer, or of a sequence."""
    try:
        return tuple(map(operator.index, value if np.iterable(value) else [value]))
    except TypeError:
        raise TypeError(f"{name} is {value!r}, and must be an integer or a sequence of integers") from None
