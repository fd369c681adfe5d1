"""Other projects' test suites under preload. Whatever fails with us must fail without us too."""

import re
import subprocess
import sys

import pytest
from programs import LIBRARY, installed, run


def failures(cwd, arguments, preload):
    prefix = ["env", "OPENBLAS_NUM_THREADS=1"] + [f"LD_PRELOAD={LIBRARY}"] * preload
    command = [*prefix, sys.executable, "-m", "pytest", "-q", "-rfE", "-p", "no:cacheprovider", "-m", "not slow"]
    output = subprocess.run([*command, *arguments], cwd=cwd, capture_output=True, text=True, check=False).stdout
    assert re.search(r"\d+ passed|\d+ failed", output), output[-3000:]
    return set(re.findall(r"^(?:FAILED|ERROR) (\S+)", output, re.MULTILINE))


@pytest.mark.parametrize(
    "arguments",
    [
        pytest.param(["numpy.linalg"], id="numpy.linalg"),
        pytest.param(["numpy.core.tests.test_multiarray", "-k", "dot or matmul or inner"], id="numpy.matmul"),
        pytest.param(["scipy.linalg"], id="scipy.linalg"),
    ],
)
def test_python(tmp_path, arguments):
    pytest.importorskip(arguments[0].split(".")[0])
    with_us = failures(tmp_path, ["--pyargs", *arguments], preload=True)
    assert not with_us or with_us <= failures(tmp_path, ["--pyargs", *arguments], preload=False)


def lapack_failures(letter, preload):
    tester, script = installed(f"lapack/xlintst{letter}"), installed(f"lapack/{letter}test.in").read_text()
    output = run(tester, stdin=script, preload=preload, timeout=900, OPENBLAS_NUM_THREADS=1).stdout
    assert "End of tests" in output
    return {path: int(count) for path, count in re.findall(r"(\w+(?: drivers)?): +(\d+) out of", output)}


@pytest.mark.parametrize("letter", "sdcz")
def test_lapack(letter):
    with_us = lapack_failures(letter, preload=True)
    without = lapack_failures(letter, preload=False) if with_us else {}
    assert {path: count for path, count in with_us.items() if count > without.get(path, 0)} == {}
