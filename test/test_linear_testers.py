"""LAPACK's own testers for general, definite and triangular systems, error exits included.

Each runs twice. A trace shows the routes but turns the short path off, so the other run has none.
"""

import re

import pytest
from bindings import bound_to_us, recording
from programs import ISAS, LINEAR_ROUTINES, installed, lapack_folders, require_isa, run

LAPACKS = ["reference", "openblas"]
# The testers take no order above 132, and no more than 16 right-hand sides.
ORDERS = "0 1 2 3 4 5 8 9 17 36 131"


def script_of(letter):
    stock = installed(f"lapack/{letter}test.in").read_text()
    head, *paths = re.split(r"^(?=[SDCZ][A-Z0-9]{2}\b)", stock, flags=re.MULTILINE)
    lines = head.splitlines()
    lines[1:5] = 2 * [str(len(ORDERS.split())), ORDERS]
    lines[7:10] = ["2", "1 20", "1 1"]  # block sizes, which only a forwarded call has
    return "\n".join(lines) + "\n" + "".join(path for path in paths if path[1:3] in ("GE", "PO", "TR"))


def run_tester(letter, lapack, **settings):
    folders = lapack_folders(lapack)
    settings |= {"stdin": script_of(letter), "timeout": 900, "LD_LIBRARY_PATH": folders, "OPENBLAS_NUM_THREADS": 1}
    return run(installed(f"lapack/xlintst{letter}"), **settings)


def failures(output):
    return set(re.findall(r"^(.*test\( ?\d+\)) *=", output, re.MULTILINE))


def assert_passed(output, letter, lapack):
    """Some releases of OpenBLAS fail tests of a triangular routine that is not ours."""
    paths = ["GE routines", "GE drivers", "PO routines", "PO drivers", "TR routines"]
    for path in paths:
        assert re.search(rf"{path.replace(' ', ' +')} passed the tests of the error exits", output), output
    if lapack == "openblas" and failures(output):
        assert failures(output) <= failures(run_tester(letter, lapack, preload=False).stdout)
        paths.remove("TR routines")
    for path in paths:
        assert re.search(rf"All tests for .{path.replace(' ', ' +')} +passed the threshold", output), output


@pytest.mark.parametrize("lapack", LAPACKS)
@pytest.mark.parametrize("isa", ISAS)
@pytest.mark.parametrize("letter", "sdcz")
def test_short_path(tmp_path, letter, isa, lapack):
    require_isa(isa)
    assert_passed(run_tester(letter, lapack, BRISK_ISA=isa, **recording(tmp_path)).stdout, letter, lapack)
    assert {f"{letter}{routine}_" for routine in LINEAR_ROUTINES} <= bound_to_us(tmp_path, "xlintst")


@pytest.mark.parametrize("lapack", LAPACKS)
@pytest.mark.parametrize("letter", "sdcz")
def test_routes(letter, lapack):
    result = run_tester(letter, lapack, BRISK_VERBOSE=1, BRISK_FALLBACK="none")
    assert_passed(result.stdout, letter, lapack)
    seen = set(re.findall(rf"^briskblas: {letter}(\w+)_ .* route=(\w+) ", result.stderr, re.MULTILINE))
    assert {(routine, route) for routine in LINEAR_ROUTINES for route in ("direct", "blocked", "invalid")} <= seen
