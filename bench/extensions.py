"""What the benchmarks of convolution and transposition share. They need build/python on PYTHONPATH."""

import ctypes
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from briskblas._native import ESTIMATE, ConvDesc, check, library

Array = Any


class Layer(NamedTuple):
    filters: int
    kernel: int
    stride: int = 1
    groups: int = 1
    dilation: int = 1

    def padding(self) -> int:
        return self.kernel // 2 * self.dilation

    def output_size(self, size: int) -> int:
        return (size - 1) // self.stride + 1


def plan_layer(layer: Layer, weights: Array, bias: Array, image: Array, output: Array, relu: bool) -> Callable[[], int]:
    """On one thread. The axes of the image and the output are NCHW, and their strides give the layout."""
    desc = ConvDesc(ctypes.sizeof(ConvDesc), not image.flags.c_contiguous, relu, 0, 1, *image.shape, layer.filters)
    desc.kernel, desc.stride, desc.dilation = (layer.kernel,) * 2, (layer.stride,) * 2, (layer.dilation,) * 2
    desc.padding, desc.groups = (layer.padding(),) * 4, layer.groups
    plan = ctypes.c_void_p()
    check(library.brisk_sconv2d_plan(ctypes.byref(plan), ctypes.byref(desc), weights.ctypes, bias.ctypes, ESTIMATE))
    source, target = ctypes.c_void_p(image.ctypes.data), ctypes.c_void_p(output.ctypes.data)
    return lambda: library.brisk_sconv2d_execute(plan, source, target)


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    """The milliseconds, and the result."""
    start = time.perf_counter()
    result = function(*arguments)
    return 1e3 * (time.perf_counter() - start), result


def best_times(sides: Sequence[Callable[[], object]], turns: int) -> list[float]:
    """The sides take turns of two runs each, so that one run finds its own data in the caches."""
    times = [[min(timed(side)[0], timed(side)[0]) for side in sides] for _ in range(turns)]
    return [min(column) for column in zip(*times)]
