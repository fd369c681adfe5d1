#!/usr/bin/env python3
"""Times single convolutions against oneDNN 3, in single precision, at batch 1 and on one thread.

Both sides prepare their weights beforehand, and take and give images in the caller's layout. oneDNN counts with the
faster of working in that layout, and of reordering into the one that it prefers. The results must agree.
"""

import argparse
import ctypes
import os
from collections.abc import Callable, Sequence
from statistics import geometric_mean
from typing import Any

import briskblas  # noqa: F401 (before NumPy, or it warns)
import numpy as np
from extensions import Array, Layer, best_times, plan_layer

# By their input's channels and size.
CLASSES = {
    "3×3, of VGG-16 and ResNet": [
        *((c, size, Layer(c, 3)) for c, size in ((64, 224), (128, 112), (256, 56), (512, 28), (512, 14))),
        *((c, size, Layer(2 * c, 3)) for c, size in ((64, 112), (128, 56), (256, 28))),
        *((c, size, Layer(c, 3)) for c, size in ((64, 56), (128, 28), (256, 14), (512, 7))),
    ],
    "5×5": [(32, 28, Layer(96, 5)), (96, 27, Layer(256, 5))],
    "First, pointwise and strided": [
        (3, 224, Layer(64, 7, 2)),
        (3, 224, Layer(32, 3, 2)),
        (256, 56, Layer(64, 1)),
        (512, 14, Layer(1024, 1)),
        (128, 56, Layer(128, 3, 2)),
    ],
    "Depthwise and grouped": [
        (144, 56, Layer(144, 3, groups=144)),
        (384, 14, Layer(384, 3, groups=384)),
        (128, 56, Layer(128, 3, groups=32)),
    ],
}

# From dnnl_types.h.
CPU, IN_ORDER, FLOAT, ANY_FORMAT, INFERENCE, AUTOMATIC, ALLOCATE = 1, 1, 3, 1, 96, 3, -1
SOURCE, TARGET, WEIGHTS, BIAS = 1, 17, 33, 41
QUERIES = {SOURCE: 129, WEIGHTS: 131, TARGET: 133}

Handle = ctypes.c_void_p


class Argument(ctypes.Structure):
    _fields_ = [("role", ctypes.c_int), ("memory", Handle)]


def dims(values: Sequence[int]) -> Any:
    return (ctypes.c_int64 * 12)(*values)


class OneDnn:
    def __init__(self, path: str) -> None:
        self.library = ctypes.CDLL(path)
        self.library.dnnl_primitive_desc_query_md.restype = Handle
        self.engine = self.make("engine_create", CPU, ctypes.c_size_t(0))
        self.stream = self.make("stream_create", self.engine, IN_ORDER)

    def make(self, name: str, *arguments: object) -> Handle:
        made = Handle()
        if getattr(self.library, f"dnnl_{name}")(ctypes.byref(made), *arguments):
            raise SystemExit(f"dnnl_{name} failed")
        return made

    def as_it_lies(self, a: Array) -> Handle:
        strides = dims([step // a.itemsize for step in a.strides])
        return self.make("memory_desc_create_with_strides", a.ndim, dims(a.shape), FLOAT, strides)

    def step(self, description: Handle, memories: dict[int, Handle]) -> Callable[[], object]:
        primitive = self.make("primitive_create", description)
        arguments = (Argument * len(memories))(*(Argument(*each) for each in memories.items()))
        return lambda: self.library.dnnl_primitive_execute(primitive, self.stream, len(memories), arguments)

    def plan(self, layer: Layer, arrays: dict[int, Array], may_reorder: Sequence[int]) -> Callable[[], object]:
        given = {role: self.as_it_lies(a) for role, a in arrays.items()}
        asked = given | {
            role: self.make("memory_desc_create_with_tag", a.ndim, dims(a.shape), FLOAT, ANY_FORMAT)
            for role, a in arrays.items()
            if role in may_reorder
        }
        geometry = (dims([n, n]) for n in (layer.stride, layer.dilation - 1, layer.padding(), layer.padding()))
        operands = (asked[role] for role in (SOURCE, WEIGHTS, BIAS, TARGET))
        convolution = self.make(
            "convolution_forward_primitive_desc_create", self.engine, INFERENCE, AUTOMATIC, *operands, *geometry, None
        )
        memories = {role: self.make("memory_create", given[role], self.engine, a.ctypes) for role, a in arrays.items()}
        reorders = {}
        for role in may_reorder:
            chosen = Handle(self.library.dnnl_primitive_desc_query_md(convolution, QUERIES[role], 0))
            if not self.library.dnnl_memory_desc_equal(chosen, given[role]):
                own = self.make("memory_create", chosen, self.engine, Handle(ALLOCATE))
                start, end = ((given[role], memories[role]), (chosen, own))[:: -1 if role == TARGET else 1]
                reorder = self.make("reorder_primitive_desc_create", start[0], self.engine, end[0], self.engine, None)
                reorders[role], memories[role] = self.step(reorder, {SOURCE: start[1], TARGET: end[1]}), own
        if WEIGHTS in reorders:
            reorders[WEIGHTS]()
        steps = [reorders.get(SOURCE), self.step(convolution, memories), reorders.get(TARGET)]
        return lambda: [step() for step in steps if step]


def images(channels: int, size: int, layout: str) -> Array:
    """Aligned to a cache line, as frameworks have them."""
    count = channels * size * size
    values = np.random.default_rng(count).standard_normal(count + 16, np.float32)
    values = values[-values.ctypes.data % 64 // 4 :][:count]
    is_nchw = layout == "NCHW"
    return values.reshape(1, -1, size, size) if is_nchw else values.reshape(1, size, size, -1).transpose(0, 3, 1, 2)


def compare(peer: OneDnn, channels: int, size: int, layer: Layer, layout: str) -> tuple[float, float]:
    """Our GFLOP/s, counted as for a direct convolution, and the speed-up."""
    random = np.random.default_rng(1)
    weights = random.standard_normal((layer.filters, channels // layer.groups, layer.kernel, layer.kernel), np.float32)
    bias, image = random.random(layer.filters, np.float32), images(channels, size, layout)
    output = images(layer.filters, layer.output_size(size), layout)
    grouped = weights.reshape(layer.groups, -1, *weights.shape[1:]) if layer.groups > 1 else weights
    arrays = {SOURCE: image, WEIGHTS: grouped, BIAS: bias, TARGET: output}
    sides: list[Callable[[], object]] = [plan_layer(layer, weights, bias, image, output, relu=False)]
    sides += [peer.plan(layer, arrays, roles) for roles in ([WEIGHTS], [SOURCE, WEIGHTS, TARGET])]
    results = []
    for side in sides:
        output[...] = np.nan
        side()
        results.append(output.copy())
    if not np.ptp(results, axis=0).max() <= 1e-4 * np.abs(output).max():
        raise SystemExit(f"the results of {layer} differ")
    ours, *theirs = best_times(sides, turns=8)
    return 2e-6 * output.size * weights[0].size / ours, min(theirs) / ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("onednn", help="the path of libdnnl.so.3")
    os.environ["OMP_NUM_THREADS"] = "1"
    peer = OneDnn(parser.parse_args().onednn)
    print("| Layers | NCHW: GFLOP/s | Speed-up | Worst | NHWC: GFLOP/s | Speed-up | Worst |\n|---" + "|--:" * 6 + "|")
    for name, layers in CLASSES.items():
        print(f"| {name} ({len(layers)}) |", end="")
        for layout in ("NCHW", "NHWC"):
            rates, ratios = zip(*(compare(peer, *each, layout) for each in layers))
            print(f" {geometric_mean(rates):.0f} | {geometric_mean(ratios):.2f} | {min(ratios):.2f} |", end="")
        print()


if __name__ == "__main__":
    main()
