"""briskblas.transpose and briskblas.conv2d, against NumPy."""

import ctypes
import itertools
import sys

import pytest
from programs import HERE, PACKAGE, compile_to, routes, run

np = pytest.importorskip("numpy")
sys.path.insert(0, str(PACKAGE))
with pytest.warns(RuntimeWarning, match="before briskblas"):
    import briskblas
    from briskblas import _native


def random_bits(shape, dtype):
    count = int(np.prod(shape)) * np.dtype(dtype).itemsize
    return np.random.default_rng(count).integers(256, size=count, dtype=np.uint8).view(dtype).reshape(shape)


def misaligned(a):
    moved = np.empty(a.nbytes + 1, np.uint8)[1:].view(a.dtype).reshape(a.shape)
    moved[...] = a
    return moved


def in_records(a):
    """A field, whose strides are no multiples of its size."""
    records = np.zeros(a.shape, [("value", a.dtype), ("gap", "u8"), ("odd", "u1" if a.itemsize < 16 else "u2")])
    records["value"] = a
    return records["value"]


VIEWS = {
    "dense": lambda a: a,
    "fortran": np.asfortranarray,
    "gaps": lambda a: np.repeat(a, 2, axis=-1)[..., ::2],
    "backwards": lambda a: np.flip(np.flip(a).copy()),
    "misaligned": misaligned,
    "records": in_records,
    "swapped": lambda a: a.byteswap().view(a.dtype.newbyteorder()),
    "broadcast": lambda a: np.broadcast_to(a[:1], a.shape),
}


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16", "i4", "u8", "u1", "f2"])
def test_transpose_copies_the_bits_from_any_strides(dtype, view):
    a = VIEWS[view](random_bits((33, 1, 47, 45), dtype))
    for axes in [None, (-1, 0, -2, 1), *itertools.permutations(range(4))]:
        result, expected = briskblas.transpose(a, axes), np.transpose(a, axes)
        assert (result.shape, result.dtype, result.flags.c_contiguous) == (expected.shape, a.dtype, True)
        assert result.tobytes() == expected.tobytes() and not np.shares_memory(a, result), axes


@pytest.mark.parametrize("view", ["gaps", "backwards", "misaligned", "records"])
def test_transpose_of_a_large_matrix_whose_strides_no_plan_takes(view):
    a = VIEWS[view](random_bits((1500, 1501), "i8"))
    assert np.array_equal(briskblas.transpose(a), a.T)


def test_transpose_takes_what_numpy_takes():
    large = np.arange(90_000).reshape(300, 300)
    for a in (2.5, [[1, 2], [3, 4]], np.ones((0, 3)), large.astype(object), large.astype("M8[s]"), large.astype("U2")):
        assert np.array_equal(briskblas.transpose(a), np.transpose(a))


def test_the_library_does_the_work():
    code = "import briskblas as b, numpy as np; a = np.ones((1, 2, 300, 300)); b.transpose(a); "
    trace = run(sys.executable, "-Bc", code + "b.conv2d(a, a)", preload=False, PYTHONPATH=PACKAGE, BRISK_VERBOSE=1)
    assert len(routes(trace)) == 2 and "transpose" in trace.stderr and "conv2d" in trace.stderr


def plain_convolution(x, w, bias, stride, padding, dilation, groups):
    x = np.pad(x.astype(float), [(0, 0), (0, 0), padding[::2], padding[1::2]])
    reach = [(taps - 1) * step + 1 for taps, step in zip(w.shape[2:], dilation)]
    windows = np.lib.stride_tricks.sliding_window_view(x, reach, axis=(2, 3))
    windows = windows[:, :, :: stride[0], :: stride[1], :: dilation[0], :: dilation[1]]
    parts = zip(np.split(windows, groups, axis=1), np.split(w.astype(float), groups))
    return np.concatenate([np.einsum("nchwij,fcij->nfhw", *part) for part in parts], axis=1) + bias[:, None, None]


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("layout", ["NCHW", "NHWC"])
def test_conv2d_agrees_with_plain_sums(layout, view):
    random = np.random.default_rng(list(map(ord, layout + view)))
    for dtype in 3 * ["f4", "f8"]:
        groups, channels, filters, batch, *kernel = random.integers(1, 5, 6)
        stride, dilation, padding = random.integers(1, 3, 2), random.integers(1, 3, 2), random.integers(0, 3, 4)
        order = ["NCHW".index(axis) for axis in layout]
        x = random.normal(size=(batch, groups * channels, 61, 48)).astype(dtype).transpose(order).copy()
        w, bias = (
            random.normal(size=(groups * filters, channels, *kernel)).astype(dtype),
            random.normal(size=groups * filters),
        )
        x, w, bias = map(VIEWS[view], (x, w, bias))
        shape = {"stride": stride, "padding": padding, "dilation": dilation, "groups": groups}
        expected = plain_convolution(x.transpose(np.argsort(order)), w, bias, **shape).transpose(order)
        for relu in (False, True):
            result = briskblas.conv2d(x, w, bias, layout=layout, relu=relu, **shape)
            assert (result.dtype, result.shape) == (dtype, expected.shape)
            error = abs(result - (np.maximum(expected, 0) if relu else expected)).max()
            assert error < (1e-4 if dtype == "f4" else 1e-12), shape


X, W = np.ones((2, 4, 6, 7), "f4"), np.ones((6, 4, 3, 3), "f4")


def test_conv2d_has_short_forms_and_chooses_a_type():
    assert briskblas.conv2d(X, W, padding=(2, 1), stride=2).shape == (2, 6, 4, 4)
    assert briskblas.conv2d(X[:0], W).shape == (0, 6, 4, 5)
    for images, weights, dtype in ((X.astype("u1"), W, "f4"), (X, W.astype(int), "f8"), (X.tolist(), W, "f8")):
        result = briskblas.conv2d(images, weights, [1] * 6)
        assert result.dtype == dtype and (result == 37).all()


@pytest.mark.parametrize(
    ("name", "value", "kind"),
    [
        ("images", X[0], ValueError),
        ("images", X * 1j, TypeError),
        ("images", X[:, :, :0], ValueError),
        ("images", [[1], [2, 3]], ValueError),
        ("images", np.ma.masked_equal(X, 0), TypeError),
        ("weights", W[:, :3], ValueError),
        ("weights", np.ones((6, 4, 7, 1)), ValueError),
        ("weights", "text", TypeError),
        ("bias", [1, 2], ValueError),
        ("stride", 0, ValueError),
        ("stride", 2**64 + 1, ValueError),
        ("stride", 1.5, TypeError),
        ("padding", (1, 2, 3), ValueError),
        ("padding", -1, ValueError),
        ("padding", "same", TypeError),
        ("dilation", (), ValueError),
        ("groups", 3, ValueError),
        ("layout", "CHWN", ValueError),
        ("relu", W, TypeError),
        ("images", {}, TypeError),
    ],
)
def test_conv2d_names_a_bad_argument(name, value, kind):
    with pytest.raises(kind, match=f"^{name} "):
        briskblas.conv2d(**{"images": X, "weights": W, name: value})


@pytest.mark.parametrize("axes", [(0,), (0, 0), (0, 2), (-3, 0), (0, 1, 2), (0.0, 1.0), "01"])
def test_transpose_names_bad_axes(axes):
    with pytest.raises((TypeError, ValueError), match="^axes "):
        briskblas.transpose(np.ones((2, 3)), axes)


def test_the_descriptions_mirror_the_header(tmp_path):
    pairs = {"kernel": "kernel_h", "stride": "stride_h", "dilation": "dilation_h", "padding": "pad_top"}
    facts = ""
    for struct, mirror in (("brisk_transpose_desc", _native.TransposeDesc), ("brisk_conv2d_desc", _native.ConvDesc)):
        facts += f'_Static_assert(sizeof({struct}) == {ctypes.sizeof(mirror)}, "size");\n'
        for name, _ in mirror._fields_:
            facts += (
                f'_Static_assert(offsetof({struct}, {pairs.get(name, name)}) == {getattr(mirror, name).offset}, "");\n'
            )
    (tmp_path / "facts.c").write_text("#include <briskblas.h>\n" + facts)
    compile_to(tmp_path / "facts.o", "cc", "-c", f"-I{HERE.parent / 'include'}", "facts.c")
