"""The library as a guest in other programs."""

import re
import shutil
import sys

import pytest
from clients import FORWARDS, LARGE, plugin, program
from programs import HERE, LIBRARY, blas_path, compile_to, link_flags, routes, run


def test_a_program_without_blas_notices_nothing():
    assert run("true", BRISK_VERBOSE=1, BRISK_ISA="nonsense").stderr == ""
    result = run("bash", "-c", "grep Threads /proc/$$/status; grep -o 'lib[a-z]*blas' /proc/$$/maps | sort -u")
    assert (result.stdout.split(), result.stderr) == (["Threads:", "1", "libbriskblas"], "")


@pytest.mark.parametrize("blas", ["openblas", "openblas-blas", "briskblas"])
def test_small_calls_are_ours_and_others_reach_openblas(tmp_path, blas):
    result = run(program(tmp_path, blas), "8", LARGE, **FORWARDS)
    assert routes(result) == ["direct"] * 2 + ["fallback"] * 2


def test_nothing_is_printed_unasked(tmp_path):
    result = run(program(tmp_path, "openblas"), "8", LARGE)
    assert result.stdout + result.stderr == ""


def test_a_trace_line_has_routine_shape_route_and_time(tmp_path):
    line = run(program(tmp_path, "openblas"), "8", BRISK_VERBOSE=1).stderr.splitlines()[0]
    assert re.fullmatch(r"briskblas: cblas_dgemm col NN m=8 n=8 k=8 count=1 route=direct isa=\w+ time=[\d.]+us", line)


@pytest.mark.parametrize("blas", ["reference", "gsl"])
def test_an_unoptimised_blas_gets_nothing(tmp_path, blas):
    assert routes(run(program(tmp_path, blas), LARGE, **FORWARDS)) == ["packed"] * 2


@pytest.mark.parametrize("blas", ["openblas", "reference", "gsl"])
def test_disable_forwards_every_call(tmp_path, blas):
    assert set(routes(run(program(tmp_path, blas), "8", BRISK_DISABLE=1, BRISK_VERBOSE=1))) == {"fallback"}


@pytest.mark.parametrize("blas", ["openblas", "openblas64"])
def test_omatcopy_is_ours_unless_disabled(tmp_path, blas):
    linked = program(tmp_path, blas, "-DTRANSPOSES")
    assert routes(run(linked, BRISK_VERBOSE=1)) == ["direct"]
    assert routes(run(linked, BRISK_VERBOSE=1, BRISK_DISABLE=1)) == ["fallback"]


def test_the_fallback_can_be_named_or_refused(tmp_path):
    linked = program(tmp_path, "reference")
    assert routes(run(linked, LARGE, BRISK_FALLBACK=blas_path("openblas"), **FORWARDS)) == ["fallback"] * 2
    linked = program(tmp_path, "openblas")
    assert routes(run(linked, LARGE, BRISK_FALLBACK=blas_path("reference"), **FORWARDS)) == ["packed"] * 2
    assert routes(run(linked, LARGE, BRISK_FALLBACK="none", BRISK_DISABLE=1, **FORWARDS)) == ["packed"] * 2


def test_a_fallback_of_the_other_width_is_passed_over(tmp_path):
    run(program(tmp_path, "openblas"), "8", LARGE, BRISK_FALLBACK=blas_path("openblas64"), BRISK_DISABLE=1)


@pytest.mark.parametrize("kind", ["ourselves", "copy", "text", "missing", "not-blas"])
def test_a_bad_fallback_gets_one_warning_and_the_default(tmp_path, kind):
    path = {
        "ourselves": LIBRARY,
        "copy": shutil.copy(LIBRARY, tmp_path / "libcopy.so"),
        "text": HERE / "client.c",
        "missing": tmp_path / "missing.so",
        "not-blas": "libm.so.6",
    }[kind]
    result = run(program(tmp_path, "openblas"), LARGE, LARGE, BRISK_FALLBACK=path, **FORWARDS)
    assert result.stderr.count("ignoring BRISK_FALLBACK") == 1
    assert routes(result) == ["fallback"] * 4


def test_two_preloaded_copies_do_not_loop(tmp_path):
    both = f"{LIBRARY} {shutil.copy(LIBRARY, tmp_path / 'libcopy.so')}"
    result = run(program(tmp_path, "openblas"), LARGE, preload=False, LD_PRELOAD=both, **FORWARDS)
    assert routes(result) == ["fallback"] * 2


@pytest.mark.parametrize("name", ["ISA", "NUM_THREADS", "DISABLE", "VERBOSE", "ROUTE"])
@pytest.mark.parametrize("value", ["nonsense", "-3"])
def test_a_senseless_setting_gets_one_warning(tmp_path, name, value):
    lines = run(program(tmp_path, "openblas"), "8", LARGE, **{f"BRISK_{name}": value}).stderr.splitlines()
    assert len(lines) == 1
    assert lines[0].startswith(f"briskblas: ignoring BRISK_{name}={value}: expected ")


@pytest.mark.parametrize("settings", [{}, {"BRISK_DISABLE": 1}, FORWARDS])
@pytest.mark.parametrize("blas", ["openblas64", "reference64"])
def test_a_program_with_64_bit_integers_is_right(tmp_path, blas, settings):
    run(program(tmp_path, blas), "8", "8", LARGE, **settings)


def test_a_blas_that_a_plugin_loaded_locally_is_found(tmp_path, host):
    result = run(
        host, "side-by-side", plugin(tmp_path, "reference"), BRISK_DISABLE=1, BRISK_VERBOSE=1, LD_DEBUG="files"
    )
    assert set(routes(result)) == {"fallback"}
    assert "libopenblas" not in result.stderr


@pytest.mark.parametrize("settings", [{}, {"BRISK_DISABLE": 1}])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("pair", [("openblas", "openblas64"), ("reference", "reference64")])
def test_plugins_of_both_widths_are_right(tmp_path, host, pair, order, settings):
    run(host, "side-by-side", *[plugin(tmp_path, blas) for blas in pair[::order]], **settings)


@pytest.mark.parametrize("flags", [[], ["-nostartfiles"]])  # without those files, dlclose runs no handlers
def test_a_plugin_of_the_other_width_may_take_the_place_of_one(tmp_path, host, flags):
    plugins = [plugin(tmp_path, blas, "-DBATCHES", *flags) for blas in ("reference", "reference64")]
    if int(run(host, "reload", *plugins).stdout) == 0:
        pytest.skip("no plugin landed where the last one was")


@pytest.mark.parametrize("blas", ["openblas", "briskblas"])
def test_calls_from_a_constructor_and_at_exit_are_right(tmp_path, blas):
    assert len(routes(run(program(tmp_path, blas, "-DAT_LOAD"), **FORWARDS))) == 8


@pytest.mark.parametrize("scenario", ["reload", "thread-outlives-plugin"])
@pytest.mark.parametrize("settings", [{"BRISK_NUM_THREADS": 2}, {"BRISK_DISABLE": 1}])
def test_unloading_ends_cleanly(tmp_path, host, scenario, settings):
    run(host, scenario, plugin(tmp_path, "briskblas"), preload=False, **settings)
    run(host, scenario, plugin(tmp_path, "openblas"), **settings)


def test_a_fork_while_the_fallback_is_resolved_goes_on(tmp_path, host):
    slow = compile_to(tmp_path / "slow.so", "cc", "-shared", "-fPIC", HERE / "slow_blas.c")
    run(host, "fork-while-resolving", plugin(tmp_path, "briskblas"), BRISK_FALLBACK=slow, BRISK_DISABLE=1)


@pytest.mark.parametrize("blas", ["openblas", "openblas64"])
def test_a_fork_while_the_program_is_in_the_loader_goes_on(tmp_path, host, blas):
    run(host, "fork-in-loader", plugin(tmp_path, blas, "-DSOLVES"), BRISK_NUM_THREADS=2)


@pytest.mark.parametrize("blas", ["openblas", "openblas64"])
def test_a_walk_over_the_loaded_objects_may_wait_for_a_thread_that_calls(tmp_path, host, blas):
    run(host, "walk-waits", plugin(tmp_path, blas, "-DSOLVES", "-DBATCHES"), timeout=30)


@pytest.mark.parametrize("settings", [{"BRISK_NUM_THREADS": 2}, {"BRISK_DISABLE": 1}])
@pytest.mark.parametrize("others", [[], ["reference"]])
def test_a_constructor_may_wait_for_a_thread_that_calls(tmp_path, host, others, settings):
    waiting = plugin(tmp_path, "openblas", "-DAT_LOAD", "-DON_THREAD", "-DSOLVES")
    result = run(host, "together", *map(blas_path, others), waiting, timeout=30, BRISK_VERBOSE=1, **settings)
    assert "BRISK_DISABLE" not in settings or set(routes(result)) == {"fallback"}


def test_a_thread_that_a_constructor_waits_for_does_without_loading_openblas(tmp_path):
    waiting = plugin(tmp_path, "briskblas", "-DAT_LOAD", "-DON_THREAD")
    code = """import ctypes, pathlib, os, sys
trace = pathlib.Path(sys.argv[2])
os.dup2(os.open(trace, os.O_WRONLY | os.O_CREAT), 2)
check = ctypes.CDLL(sys.argv[1]).check
assert "route=direct" in trace.read_text()
while "route=fallback" not in trace.read_text():  # it is loaded once the constructor has ended
    assert check(8)"""
    run(sys.executable, "-c", code, waiting, tmp_path / "trace", timeout=30, BRISK_VERBOSE=1, BRISK_DISABLE=1)


def test_our_threads_do_not_keep_a_process_alive(tmp_path, host):
    run(host, "pthread-exit", plugin(tmp_path, "reference"), BRISK_NUM_THREADS=2)


def test_a_constructor_may_call_while_the_fallback_is_resolved(tmp_path, host):
    plugins = plugin(tmp_path, "briskblas"), plugin(tmp_path, "briskblas", "-DAT_LOAD")
    run(host, "constructor-while-resolving", *plugins, BRISK_DISABLE=1)


@pytest.mark.parametrize("blas", ["openblas", "briskblas"])
def test_a_fortran_program_is_right(tmp_path, blas):
    caller = compile_to(tmp_path / "caller", "gfortran", HERE / "caller.f90", *link_flags(blas))
    assert routes(run(caller, BRISK_VERBOSE=1)).count("direct") >= 40


def test_no_thread_is_added_inside_an_openmp_region(tmp_path):
    caller = compile_to(tmp_path / "caller", "gfortran", "-fopenmp", HERE / "caller.f90", *link_flags("briskblas"))
    result = run(caller, OMP_NUM_THREADS=2, BRISK_NUM_THREADS=4, BRISK_FALLBACK="none")
    assert result.stdout.split() == ["Threads:", "2"]


@pytest.mark.parametrize("blas", ["openblas", "briskblas"])
def test_a_bad_argument_prints_what_openblas_prints(tmp_path, blas):
    source = tmp_path / "bad.c"
    source.write_text(
        "#include <cblas.h>\nint main(void) { cblas_dgemm(102, 111, 111, 2, 2, 2, 1, 0, 1, 0, 2, 0, 0, 2); }"
    )
    plain = compile_to(tmp_path / "plain", "cc", source, *link_flags("openblas"))
    ours = compile_to(tmp_path / "ours", "cc", source, *link_flags(blas))
    assert run(ours).stdout == run(plain, preload=False).stdout != ""
