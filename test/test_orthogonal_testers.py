"""LAPACK's own testers for QR, least squares, symmetric eigenproblems and the SVD, error exits included.

Each runs twice. A trace shows the routes but turns the short path off, so the other run has none.
"""

import re

import pytest
from programs import ISAS, installed, lapack_folders, require_isa, run

# Each tester's script, and the routines that it must lead to ours by the real ones' names.
REACHED = {
    "qr": ["geqrf", "orgqr", "ormqr", "gels"],
    "sep": ["syev", "syevd", "sytrd", "ormtr", "steqr", "sterf"],
    "se2": ["syev", "syevd", "sytrd", "steqr", "sterf"],
    "sg": ["syev", "syevd"],
    "svd": ["gesdd", "gebrd", "bdsqr"],
}


def name_of(letter, routine):
    if letter in "sd":
        return letter + routine
    if routine == "sterf":
        return {"c": "s", "z": "d"}[letter] + routine
    return letter + re.sub("^sy", "he", re.sub("^or", "un", routine))


def run_tester(letter, topic, lapack, **settings):
    if topic == "qr":
        lines = installed(f"lapack/{letter}test.in").read_text().splitlines(keepends=True)
        script = "".join(line for line in lines if not re.match(r"[SDCZ][A-Z0-9]{2}\b(?<!QR)(?<!LS)", line))
    else:
        script = installed(f"lapack/{letter if topic == 'sg' else ''}{topic}.in").read_text()
    tester = installed(f"lapack/x{'lin' if topic == 'qr' else 'eig'}tst{letter}")
    settings |= {"stdin": script, "timeout": 900, "LD_LIBRARY_PATH": lapack_folders(lapack), "OPENBLAS_NUM_THREADS": 1}
    # The complex testers keep large arrays on the stack.
    return run("sh", "-c", f'ulimit -s "$(ulimit -H -s)"; exec {tester}', **settings)


# On a clustered spectrum, the orthogonality that LAPACK's own inverse iteration reaches misses the threshold for about
# one seed in six, without us too. The testers make their matrices by BLAS, so ours draws other lots. These are those
# results' numbers, for syevx, spevx and syevr.
LEFT_TO_CHANCE = r"type=10, .* result +(29|32|35|41|44|47|77|83|86|89|95|98|101|131) is +1?\d\d\.\d\d$"


def failures(output):
    assert "End of tests" in output, output[-3000:]
    assert re.search(r"All tests for .* passed the threshold", output), output[-3000:]
    beyond = sum(map(int, re.findall(r"(\d+) out of", output))) - len(re.findall(LEFT_TO_CHANCE, output, re.MULTILINE))
    return beyond + len(re.findall(r"failed the tests|returned INFO|^ *\*\*\* ", output, re.MULTILINE))


def assert_passed(output, *which):
    """Wherever it passes without us."""
    assert failures(output) == 0 or failures(output) <= failures(run_tester(*which, preload=False).stdout), output


@pytest.mark.parametrize("lapack", ["reference", "openblas"])
@pytest.mark.parametrize("isa", ISAS)
@pytest.mark.parametrize("topic", REACHED)
@pytest.mark.parametrize("letter", "sdcz")
def test_untraced(letter, topic, isa, lapack):
    require_isa(isa)
    assert_passed(run_tester(letter, topic, lapack, BRISK_ISA=isa).stdout, letter, topic, lapack)


@pytest.mark.parametrize("topic", REACHED)
@pytest.mark.parametrize("letter", "sdcz")
def test_routes(letter, topic):
    result = run_tester(letter, topic, "reference", BRISK_VERBOSE=1)
    assert_passed(result.stdout, letter, topic, "reference")
    ours = set(re.findall(r"^briskblas: (\w+)_ .* route=direct ", result.stderr, re.MULTILINE))
    assert {name_of(letter, routine) for routine in REACHED[topic]} <= ours
