"""Other projects' test suites under preload. Whatever fails with us must fail without us too."""

import re
import sys

import pytest
from bindings import bound_to_us, recording
from programs import conda_python, installed, run


def failures(cwd, arguments, preload, python=sys.executable):
    # The summary tells of failures, so pytest's own status is dropped.
    command = [python, "-c", "import pytest; pytest.main()", "-q", "-rfE", "-p", "no:cacheprovider"]
    settings = {"preload": preload, "cwd": cwd, "timeout": 900, "OPENBLAS_NUM_THREADS": 1, **recording(cwd)}
    output = run(*command, "-m", "not slow", "--pyargs", *arguments, **settings).stdout
    assert re.search(r"\d+ passed|\d+ failed", output), output[-3000:]
    return set(re.findall(r"^(?:FAILED|ERROR) (\S+)", output, re.MULTILINE))


# What to give pytest, a module that the suite exercises, and a routine that this module must take from us.
@pytest.mark.parametrize(
    ("arguments", "module", "routine"),
    [
        (["numpy.linalg"], "_umath_linalg", "dgesv_"),
        (["numpy.core.tests.test_multiarray", "-k", "dot or matmul or inner"], "_multiarray_umath", "cblas_dgemm"),
        (["scipy.linalg"], "_fblas", "dtrsm_"),
    ],
    ids=["numpy.linalg", "numpy.matmul", "scipy.linalg"],
)
def test_python(tmp_path, arguments, module, routine):
    pytest.importorskip(arguments[0].split(".")[0])
    with_us = failures(tmp_path, arguments, preload=True)
    assert routine in bound_to_us(tmp_path, module)
    assert not with_us or with_us <= failures(tmp_path, arguments, preload=False)


def newest_wheels():
    """They need a newer Python than Debian's."""
    return conda_python("newest-wheels", ["python=3.13", "pip"], ["numpy", "scipy", "pytest", "hypothesis"])


@pytest.mark.parametrize(
    ("suite", "module", "routine"),
    [("numpy.linalg", "_umath_linalg", "scipy_dpotrf_64_"), ("scipy.linalg", "_flapack", "scipy_zgecon_")],
)
def test_python_wheels(tmp_path, suite, module, routine):
    with_us = failures(tmp_path, [suite], preload=True, python=newest_wheels())
    assert routine in bound_to_us(tmp_path, module)
    assert not with_us or with_us <= failures(tmp_path, [suite], preload=False, python=newest_wheels())


def lapack_failures(letter, preload, **variables):
    tester, script = installed(f"lapack/xlintst{letter}"), installed(f"lapack/{letter}test.in").read_text()
    output = run(tester, stdin=script, preload=preload, timeout=900, OPENBLAS_NUM_THREADS=1, **variables).stdout
    assert "End of tests" in output
    return {path: int(count) for path, count in re.findall(r"(\w+(?: drivers)?): +(\d+) out of", output)}


@pytest.mark.parametrize("letter", "sdcz")
def test_lapack(tmp_path, letter):
    with_us = lapack_failures(letter, preload=True, **recording(tmp_path))
    assert f"{letter}gemm_" in bound_to_us(tmp_path, "xlintst")
    without = lapack_failures(letter, preload=False) if with_us else {}
    assert {path: count for path, count in with_us.items() if count > without.get(path, 0)} == {}
