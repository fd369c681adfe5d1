#!/usr/bin/env python3
"""Times chains of convolutions against ONNX Runtime, in NCHW on one thread, in alternating turns of one process.

A network is its convolutions alone, each with a bias and ReLU, without the shortcuts. ONNX Runtime gets the chain as
one graph, and so may keep a layout of its own between the layers. The two results must agree.
Needs `pip install numpy onnx onnxruntime`.
"""

import argparse
import importlib
from collections.abc import Callable
from typing import Any, NamedTuple

import briskblas  # noqa: F401 (before NumPy, or it warns)
import numpy as np
from extensions import Array, Layer, best_times, plan_layer, timed

LARGEST_IMAGE = 96 * 112 * 112


class Network(NamedTuple):
    channels: int
    size: int
    layers: list[Layer]


def mobilenet_v2() -> Network:
    layers = [Layer(32, 3, 2), Layer(32, 3, groups=32), Layer(16, 1)]
    for channels, repeats, stride in (24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1):
        for repeat in range(repeats):
            wide = 6 * layers[-1].filters
            layers += [Layer(wide, 1), Layer(wide, 3, 1 if repeat else stride, wide), Layer(channels, 1)]
    return Network(3, 224, [*layers, Layer(1280, 1)])


def resnet_18() -> Network:
    """A strided layer stands in for the pooling."""
    stages = [Layer(64 << stage, 3, 1 if i else 2) for stage in range(4) for i in range(4)]
    return Network(3, 224, [Layer(64, 7, 2), *stages])


NETWORKS = {
    "MobileNetV2": mobilenet_v2(),
    "ResNet-18": resnet_18(),
    "depthwise 7x7, 96x56": Network(96, 56, [Layer(96, 7, groups=96)]),
    "depthwise 7x7, 384x14": Network(384, 14, [Layer(384, 7, groups=384)]),
    "dilation 4, 128x56": Network(128, 56, [Layer(128, 3, dilation=4)]),
    "dilation 18, 256x33": Network(256, 33, [Layer(256, 3, dilation=18)]),
}


def plan_ours(network: Network, weights: list[Array], bias: Array, image: Array) -> Callable[[], Array]:
    steps: list[Callable[[], int]] = []
    buffers = np.empty((2, LARGEST_IMAGE), np.float32)  # which the layers take in turn
    for layer, filters in zip(network.layers, weights):
        size = layer.output_size(image.shape[-1])
        output = buffers[len(steps) % 2, : layer.filters * size * size].reshape(1, -1, size, size)
        steps.append(plan_layer(layer, filters, bias, image, output, relu=True))
        image = output

    def run() -> Array:
        for step in steps:
            step()
        return image

    return run


def onnx_model(network: Network, weights: list[Array], bias: Array, image: Array) -> Any:
    onnx: Any = importlib.import_module("onnx")
    make, nodes = onnx.helper, []
    constants: list[Any] = []
    for i, (layer, filters) in enumerate(zip(network.layers, weights)):
        constants += map(onnx.numpy_helper.from_array, (filters, bias[: layer.filters]), (f"w{i}", f"b{i}"))
        shape = {"strides": [layer.stride] * 2, "dilations": [layer.dilation] * 2, "pads": [layer.padding()] * 4}
        nodes.append(make.make_node("Conv", [f"x{i}", f"w{i}", f"b{i}"], [f"y{i}"], group=layer.groups, **shape))
        nodes.append(make.make_node("Relu", [f"y{i}"], [f"x{i + 1}"]))
    first = make.make_tensor_value_info("x0", onnx.TensorProto.FLOAT, image.shape)
    last = make.make_tensor_value_info(f"x{len(weights)}", onnx.TensorProto.FLOAT, None)
    graph = make.make_graph(nodes, "chain", [first], [last], constants)
    return make.make_model(graph, ir_version=8, opset_imports=[make.make_opsetid("", 17)]).SerializeToString()


def plan_theirs(model: bytes, image: Array) -> Callable[[], Array]:
    runtime: Any = importlib.import_module("onnxruntime")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    session = runtime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    return lambda: session.run(None, {"x0": image})[0]


def compare(name: str, turns: int) -> None:
    network, random = NETWORKS[name], np.random.default_rng(1)
    image = random.standard_normal((1, network.channels, network.size, network.size), np.float32)
    bias, weights = random.random(2048, np.float32) / 10, []
    for layer, channels in zip(network.layers, [network.channels, *(layer.filters for layer in network.layers)]):
        filters = random.standard_normal((layer.filters, channels // layer.groups, layer.kernel, layer.kernel))
        weights.append((filters * (2 / filters[0].size) ** 0.5).astype(np.float32))
    our_start, ours = timed(plan_ours, network, weights, bias, image)
    their_start, theirs = timed(plan_theirs, onnx_model(network, weights, bias, image), image)
    if not np.abs(ours() - theirs()).max() <= 1e-3 * np.abs(theirs()).max():
        raise SystemExit(f"the results of {name} differ")
    best = best_times([ours, theirs], turns)
    print(f"{name:24}{best[0]:10.2f}{best[1]:14.2f}{our_start:18.1f}{their_start:14.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=20)
    arguments = parser.parse_args()
    print(f"{'ms':24}{'BriskBLAS':>10}{'ONNX Runtime':>14}{'To plan: ours':>18}{'theirs':>14}")
    for name in NETWORKS:
        compare(name, arguments.turns)


if __name__ == "__main__":
    main()
