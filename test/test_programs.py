"""The benchmark and the examples."""

import subprocess

import pytest
from programs import LIBRARY, compile_to, run

BENCH = LIBRARY.parent / "briskblas-bench"


def test_the_benchmark_prints_csv():
    result = run(
        BENCH, "--csv", "--seconds", "0.001", "dgemm:NT:3x4x5:beta=1", "cgemm_batch:NN:2:count=3", preload=False
    )
    rows = [line.split(",") for line in result.stdout.splitlines()]
    assert rows[0] == ["case", "unit", "briskblas", "openblas", "ratio"]
    assert [row[0] for row in rows[1:]] == ["dgemm:NT:3x4x5:beta=1", "cgemm_batch:NN:2:count=3"]
    assert all(float(row[2]) > 0 for row in rows[1:])


def test_the_benchmark_agrees_with_openblas_on_transposes():
    cases = ["somatcopy:T:30x20", "zimatcopy:T:40", "ctensor:2,0,1:3x4x5:beta=1", "dplan:1,0:9x8:effort=1"]
    lines = run(BENCH, "--seconds", "0.001", *cases, preload=False).stdout.splitlines()
    assert [line.split()[:2] for line in lines[1:5]] == [[case, "GB/s"] for case in cases]


def test_the_benchmark_agrees_with_openblas_on_the_other_routines():
    cases = ["dgemv:T:30x20", "ssyrk:LN:16x40:beta=1", "dtrsm:RUT:16x4", "cgesv::5x2:count=3", "sgetrf::7x4"]
    lines = run(BENCH, "--seconds", "0.001", *cases, preload=False).stdout.splitlines()
    assert [line.split()[0] for line in lines[1:-1]] == cases


def test_the_benchmark_stops_when_a_library_is_wrong(tmp_path):
    (tmp_path / "idle.c").write_text("void cblas_dgemv(void) {}\nvoid cblas_strsm(void) {}\nvoid dgesv_(void) {}\n")
    idle = compile_to(tmp_path / "idle.so", "cc", "-shared", "-fPIC", "idle.c")
    for case in ("dgemv:N:5", "strsm:LLN:5", "dgesv::5"):
        result = subprocess.run([BENCH, "--lib", idle, case], capture_output=True, text=True, check=False)
        assert (result.returncode, "different results" in result.stderr) == (2, True)


def swept(*arguments):
    """Every call of a sweep, which stops if a result differs from OpenBLAS's."""
    output = run(BENCH, "--csv", "--seconds", "0.0001", "--under", "1e9", "--sweep", *arguments, preload=False).stdout
    return [line.split(",") for line in output.splitlines()[1:]]


def test_a_sweep_draws_every_routine_and_lists_the_slowest_call_first():
    table = run(BENCH, "--help", preload=False).stdout.split("forms and sizes:")[1]
    expected = {name for line in table.splitlines() for name in line.split("  ")[-1].split() if "imatcopy" not in name}
    assert expected >= {"sgemm", "dgemv", "ssyrk", "dtrsm", "zomatcopy", "cgerc", "dgetrf", "zgesv"}
    rows = swept(str(2 * len(expected)))
    assert sorted(row[0].split(":")[0] for row in rows) == sorted(2 * list(expected))
    ratios = [float(row[-1]) for row in rows]
    assert ratios == sorted(ratios)


def test_a_sweep_follows_its_seed_and_the_routines_named():
    first, again, other = ({row[0] for row in swept("8", "--seed", seed, "dgemv")} for seed in ("5", "5", "6"))
    assert first == again != other
    assert all(case.startswith("dgemv:") for case in first)


def test_a_sweep_with_nothing_to_compare_fails():
    command = [BENCH, "--lib", "libm.so.6", "--sweep", "3", "dgemv"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 2
    assert "no other library has these routines" in result.stderr


def test_the_benchmark_times_a_convolution():
    lines = run(BENCH, "--csv", "--seconds", "0.001", "sconv:nhwc:8x9x4x3:stride=2:groups=2", preload=False).stdout
    assert float(lines.splitlines()[1].split(",")[2]) > 0


def test_the_vgg_example_names_each_layers_algorithm():
    lines = run(LIBRARY.parent / "vgg16", "32", preload=False).stdout.splitlines()
    layers = [line.split() for line in lines if line.startswith("conv")]
    assert len(layers) == 13
    assert {"direct", "implicit-gemm"} & set(layers[0])
    assert any(word.startswith("winograd") for word in layers[1])


@pytest.mark.parametrize(
    "case", ["dgemm", "xgemm:NN:4", "dgemm:NX:4", "dgemm:NN:4x4", "dgemm:NN:0", "dgemm:NN:4:size=1"]
)
def test_the_benchmark_refuses_a_bad_case(case):
    result = subprocess.run([BENCH, case], capture_output=True, text=True, check=False)
    assert result.returncode == 2
    assert "briskblas-bench: " in result.stderr
