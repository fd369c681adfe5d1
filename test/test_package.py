"""Importing the Python package from the build folder, with Debian's NumPy and PyPI's. test_pip.py installs it."""

import os
import re
import sys
from pathlib import Path

import pytest
from programs import LIBRARY, NUMPY_AND_SCIPY_WORK, PACKAGE, routes, run, within_quota

pytest.importorskip("numpy")


@pytest.fixture(params=[sys.executable, LIBRARY.parent / "wheels/bin/python"], ids=["debian", "pypi"])
def python(request):
    if not Path(request.param).exists():
        pytest.skip("there is no environment with the wheels")

    def start(*arguments, preload=False, **settings):
        return run(request.param, "-B", *arguments, preload=preload, PYTHONPATH=PACKAGE, **settings)

    return start


def test_importing_it_first_speeds_up_numpy_and_scipy(python):
    pytest.importorskip("scipy")
    code = "import briskblas\n" + NUMPY_AND_SCIPY_WORK
    python("-Werror", "-c", code)
    trace = python("-Werror", "-c", code, BRISK_VERBOSE=1).stderr
    for name in ("dgemm", "dgesv", "dsyevd", "dpotrf", "dpotrs"):
        assert re.search(rf"{name}\w* .*route=direct", trace), name
    assert re.search(r"zgesv\w* .*route=fallback", trace)


def test_importing_it_late_warns_at_that_line_unless_it_was_preloaded(python):
    code = "import numpy\nimport briskblas"
    assert re.match(r"<string>:2: RuntimeWarning: .*restart the kernel.*briskblas enable", python("-c", code).stderr)
    assert python("-c", code, preload=True).stderr == ""


def test_importing_it_brings_in_nothing_heavy_and_starts_no_thread(python):
    code = "import os, sys, briskblas; print(*sys.modules); print(len(os.listdir('/proc/self/task')))"
    modules, threads = python("-c", code).stdout.splitlines()
    assert ({"numpy", "threadpoolctl"} & set(modules.split()), threads) == (set(), "1")


def test_brisk_disable_keeps_it_out_of_numpys_way(python):
    code = "import briskblas, numpy as np; a = np.ones((300, 300)); a @ a; briskblas.transpose(a)"
    assert routes(python("-c", code, BRISK_VERBOSE=1, BRISK_DISABLE=1)) == ["plan"]


def test_a_script_runs_as_it_would_and_its_children_gain(python, tmp_path):
    (tmp_path / "beside.py").write_text("import numpy as np\ndef square(n): return (np.eye(n) @ np.eye(n)).trace()\n")
    (tmp_path / "script.py").write_text(
        "import multiprocessing, subprocess, sys, beside\n"
        "def work(n): return beside.square(n)\n"
        "if __name__ == '__main__':\n"
        "    with multiprocessing.get_context('spawn').Pool(1) as pool:\n"
        "        print(sys.argv, work(3), pool.map(work, [4]))\n"
    )
    arguments = [tmp_path / "script.py", "-m", "two words"]
    result = python("-m", "briskblas", *arguments, BRISK_VERBOSE=1)
    assert result.stdout == python(*arguments).stdout
    assert re.findall(r" m=(\d) ", result.stderr) == ["3", "4"]
    assert (
        python("-m", "briskblas", "-m", "script", "x", cwd=tmp_path).stdout
        == python("-m", "script", "x", cwd=tmp_path).stdout
    )


@pytest.mark.parametrize("runner", [["-Om", "briskblas"], ["-O", "-mbriskblas"], ["-O", "-m", "briskblas"]])
def test_a_script_ends_as_it_would_and_keeps_its_options_and_its_sitecustomize(tmp_path, runner):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text("print('customised')")
    (tmp_path / "script.py").write_text(
        "import atexit, pickle, sys\n"
        "class Model: pass\n"
        "atexit.register(lambda: print(len(pickle.dumps(Model()))))\n"
        "unclosed = open('result', 'w'); unclosed.write('whole')\n"
        "print(__file__, __debug__, sys.argv, sys.path, 'briskblas' in sys.modules)\n"
    )
    settings = {"preload": False, "cwd": tmp_path, "PYTHONUNBUFFERED": "", "PYTHONPATH": f"{PACKAGE}:{tmp_path}/site"}
    printed = run(sys.executable, "-B", *runner, "script.py", "", **settings).stdout
    assert (tmp_path / "result").read_text() == "whole"
    usual = run(sys.executable, "-BO", "script.py", "", **settings).stdout
    assert "customised" in printed and printed == usual.replace("] False", "] True")


@pytest.mark.parametrize(("arguments", "status"), [("", 2), ("missing.py", 2), ("compare", 125), ("ends.py", 9)])
def test_the_runners_exit_status(tmp_path, arguments, status):
    (tmp_path / "ends.py").write_text("raise SystemExit(9)")
    shell = f"{sys.executable} -Bm briskblas {arguments}; echo $?"
    assert run("sh", "-c", shell, preload=False, cwd=tmp_path, PYTHONPATH=PACKAGE).stdout == f"{status}\n"


THREADS = """
import ctypes, os, numpy as np
ours = threadpoolctl.ThreadpoolController().select(internal_api="briskblas")
openblas = threadpoolctl.ThreadpoolController().select(internal_api="openblas")
(info,) = ours.info()
assert (info["user_api"], info["version"]) == ("blas", briskblas.__version__), info
count = lambda: ours.info()[0]["num_threads"]
def new_threads():
    before = len(os.listdir("/proc/self/task"))
    np.ones((300, 300)) @ np.ones((300, 300))
    return len(os.listdir("/proc/self/task")) - before
with ours.limit(limits=1):
    print(count(), new_threads())
with ours.limit(limits=4):
    print(count(), new_threads())
    with ours.limit(limits=1):
        print(count())
    print(count())
with threadpoolctl.threadpool_limits(1):
    print(count())
    with threadpoolctl.threadpool_limits({"libbriskblas": 2}):
        print(count())
print(count())
with openblas.limit(limits=1):  # which it follows again
    print(count())
"""


@pytest.mark.parametrize("modules", ["briskblas, threadpoolctl", "threadpoolctl, briskblas"])
def test_threadpoolctl_lists_and_limits_us(python, modules):
    if python("-c", "import threadpoolctl as t; print(hasattr(t, 'register'))").stdout != "True\n":
        pytest.skip("this threadpoolctl takes no new library")
    result = python("-c", f"import {modules}" + THREADS, BRISK_ROUTE="packed", OPENBLAS_NUM_THREADS=2)
    usual = min(within_quota(2), len(os.sched_getaffinity(0)))
    assert list(map(int, result.stdout.split())) == [1, 0, 4, 3, 1, 4, 1, 2, usual, 1]


def test_compare_names_each_blas_of_a_program_that_imports_us(python):
    pytest.importorskip("scipy")
    executable = python("-c", "import sys; print(sys.executable)").stdout.strip()
    program = [executable, "-Bc", "import briskblas\n" + NUMPY_AND_SCIPY_WORK]
    command = "import briskblas._command as c; c.main()"
    report = python("-c", command, "compare", "--runs=2", "--", *program).stdout
    rivals = re.findall(r"^rival +(.*)\n +OpenBLAS \d\S+ on its \w+ kernels", report, re.MULTILINE)
    assert len(rivals) == len(set(rivals)) == report.count("rival") == 2
