"""The matrix toolkit from outside: its binary, its header, and its agreement with NumPy."""

import ctypes
import itertools
import re
import shutil
import sys
from pathlib import Path

import pytest
from programs import HERE, LIBRARY, compile_to, run

np = pytest.importorskip("numpy")

TOOLKIT = LIBRARY.with_name("libbriskblas_matrix.so.0")
DTYPES = [np.dtype(name) for name in ("float32", "float64", "complex64", "complex128", "int64")]
SPECIALS = [np.nan, np.inf, -np.inf, 0.0, -0.0, 1.0, -2.5, 30.0]


class Matrix(ctypes.Structure):
    _fields_ = [("record", ctypes.c_void_p), ("serial", ctypes.c_uint64)]


class Toolkit:
    def __init__(self):
        self.library, self.context = ctypes.CDLL(str(TOOLKIT)), ctypes.c_void_p()
        assert self.library.brisk_context_create(ctypes.byref(self.context), None) == 0

    def call(self, name, *arguments):
        function = getattr(self.library, f"brisk_{name}")
        function.restype = Matrix
        return function(*(self.upload(a) if isinstance(a, np.ndarray) else a for a in arguments))

    def upload(self, a):
        a = np.ascontiguousarray(a)
        return self.call("from_host", self.context, DTYPES.index(a.dtype), *map(ctypes.c_int64, a.shape), a.ctypes)

    def __call__(self, name, *arguments):
        matrix, library = self.call(name, *arguments), self.library
        a = np.empty((library.brisk_rows(matrix), library.brisk_cols(matrix)), DTYPES[library.brisk_type(matrix)])
        assert library.brisk_to_host(matrix, DTYPES.index(a.dtype), a.ctypes, ctypes.c_int64(a.size)) == 0
        return a


@pytest.fixture
def toolkit():
    instance = Toolkit()
    with np.errstate(all="ignore"):
        yield instance
    instance.library.brisk_context_destroy(instance.context)


def specials(dtype):
    if dtype.kind == "c":
        return np.array([[complex(re, im) for re in SPECIALS for im in SPECIALS]], dtype)
    return np.array([SPECIALS if dtype.kind == "f" else [0, 1, -7, 30]], dtype)


def assert_agrees(ours, theirs):
    assert ours.dtype == theirs.dtype
    for part in (np.real, np.imag):
        np.testing.assert_allclose(part(ours), part(theirs), rtol=8 * np.finfo(np.result_type(ours, 1.0)).eps)


@pytest.mark.parametrize("name", ["add", "subtract", "multiply", "divide"])
def test_operators_agree_with_numpy_on_types_and_special_values(toolkit, name):
    for first, second in itertools.product(DTYPES, DTYPES):
        a, b = specials(first).T, specials(second)
        assert_agrees(toolkit(name, a, b), getattr(np, name)(a, b))


@pytest.mark.parametrize("name", ["sin", "cos", "abs", "conj", "real", "imag", "angle", "sign"])
def test_functions_agree_with_numpy_on_types_and_special_values(toolkit, name):
    for dtype in DTYPES:
        if name != "sign" or dtype.kind != "c" or int(np.__version__.split(".")[0]) >= 2:
            assert_agrees(toolkit(name, specials(dtype)), getattr(np, name)(specials(dtype)))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_numpy_and_the_toolkit_read_each_others_files(toolkit, tmp_path, dtype):
    parts = np.random.default_rng(1).normal(0, 1e3, (2, 4, 3))
    a, path = (parts[0] + 1j * parts[1] if dtype.kind == "c" else parts[0]).astype(dtype), tmp_path / "a.csv"
    np.savetxt(path, a, delimiter=",", header="x,y,z")
    assert (toolkit("load_csv", toolkit.context, bytes(path), DTYPES.index(dtype)) == a).all()
    assert toolkit.library.brisk_save_csv(toolkit.upload(a), bytes(path)) == 0
    assert (np.loadtxt(path, dtype, delimiter=",") == a).all()


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_a_matrix_that_the_first_release_saved_loads_whole(toolkit, dtype):
    if dtype.kind == "i":
        expected = np.array([-(2**63), 2**63 - 1, 0, -1, 1, 234], dtype)
    else:
        real = np.finfo(dtype)
        values = [0.1, -0.0, 1 / 3, real.max, real.smallest_subnormal, np.inf, -np.inf, np.nan, 1234, -2.5e-7, 0, 1e22]
        expected = np.array(values, real.dtype).view(dtype)
    loaded = toolkit("load_csv", toolkit.context, bytes(HERE / f"stored/{dtype}.csv"), DTYPES.index(dtype))
    assert (loaded.shape, loaded.tobytes()) == (expected.reshape(3, -1).shape, expected.tobytes())


def test_it_links_no_cuda_and_calls_no_blas_name():
    assert not re.search(r"NEEDED.*libcu", run("readelf", "-d", TOOLKIT, preload=False).stdout)
    imports = run("nm", "-D", "--undefined-only", TOOLKIT, preload=False).stdout
    assert re.findall(r"\w*(?:gemm|matcopy|abort|exit)\w*", imports) == ["brisk_private_gemm"]


def build_user(folder, compiler, source, *flags):
    source_path = folder / ("user.cc" if compiler == "c++" else "user.c")
    source_path.write_text(source)
    strict = ["-pedantic", "-Wall", "-Wextra", "-Werror", f"-I{HERE.parent / 'include'}", *flags]
    return compile_to(folder / "user", compiler, *strict, source_path, TOOLKIT, f"-Wl,-rpath,{TOOLKIT.parent}")


@pytest.mark.parametrize(("compiler", "standard"), [("cc", "-std=c11"), ("c++", "-std=c++11")])
def test_the_manuals_program_works(tmp_path, compiler, standard):
    manual = (HERE.parent / "docs" / "matrix.md").read_text()
    source, output = re.search(r"```c root.c\n(.*?)```.*?\./root\n(.*?)```", manual, re.DOTALL).groups()
    assert run(build_user(tmp_path, compiler, source, standard), preload=False).stdout == output


def test_the_locale_changes_nothing(tmp_path):
    source = """#include <briskblas_matrix.h>
        #include <locale.h>
        int main(void) {
            brisk_context *context;
            setlocale(LC_ALL, "");
            brisk_context_create(&context, NULL);
            brisk_matrix a = brisk_load_csv(context, "/dev/stdin", BRISK_FLOAT64);
            brisk_save_csv(a, "/dev/stderr");
            brisk_print(a, stdout);
            printf("%.1f", 0.5);
            return brisk_end_step(context);
        }"""
    if not shutil.which("localedef") or not Path("/usr/share/i18n/locales/de_DE").exists():
        pytest.skip("the locales package is not installed")
    run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE", preload=False)
    user = build_user(tmp_path, "cc", source)
    result = run(user, preload=False, stdin="1.5,2.25\n", LOCPATH=tmp_path, LC_ALL="de_DE")
    assert (result.stdout, result.stderr) == ("1x2 float64\n   1.5  2.25\n0,5", "1.5,2.25\n")


def test_an_unusable_cuda_module_is_a_clear_status(tmp_path):
    lone = shutil.copy(TOOLKIT, tmp_path)
    (tmp_path / "libbriskblas_matrix_cuda.so").touch()
    script = f"""import ctypes as c, struct
library, context = c.CDLL({str(lone)!r}), c.c_void_p()
library.brisk_context_message.restype = c.c_char_p
status = library.brisk_context_create(c.byref(context), struct.pack("NiiNP", struct.calcsize("NiiNP"), 1, 0, 0, 0))
print(status, context.value, library.brisk_context_message(None).decode())"""
    output = run(sys.executable, "-c", script, preload=False).stdout
    assert output.startswith("12 None brisk_context_create: the CUDA back end cannot be loaded")
