"""The netlib level-2 and level-3 testers, at sizes that reach past our tiles. They exit with 0 even when they fail."""

import re

import pytest
from programs import ISAS, installed, require_isa, routes, run

# The level, the type's letter, and the routines of ours that its tester has.
SUITES = [(2, x, ["gemv"]) for x in "sd"] + [(3, x, ["gemm"] + ["syrk", "trsm"] * (x in "sd")) for x in "sdcz"]


def only_ours_at_larger_sizes(text, routines, sizes):
    text = re.sub(r"^\d+(\s+NUMBER OF VALUES OF N\n).*", rf"{len(sizes.split())}\g<1>{sizes}", text, flags=re.MULTILINE)
    ours = "|".join(routines)
    return re.sub(rf"^(?!\S*(?:{ours}) )(\S+ +)T( PUT F)", r"\1F\2", text, flags=re.MULTILINE | re.IGNORECASE)


@pytest.mark.parametrize("isa", ISAS)
@pytest.mark.parametrize(("level", "letter", "routines"), SUITES)
def test_fortran(tmp_path, level, letter, routines, isa):
    require_isa(isa)
    stock = installed(f"blas/{letter}blat{level}.in").read_text()
    script = only_ours_at_larger_sizes(stock, routines, "0 1 7 16 35 65")
    result = run(installed(f"blas/xblat{level}{letter}"), stdin=script, cwd=tmp_path, BRISK_ISA=isa, BRISK_VERBOSE=1)
    summary = (tmp_path / f"{letter}blat{level}.out").read_text()
    for routine in routines:
        assert f"{routine.upper()}  PASSED THE TESTS OF ERROR-EXITS" in summary
        assert f"{routine.upper()}  PASSED THE COMPUTATIONAL TESTS" in summary
        assert len(re.findall(rf"{routine}_ .* route=direct", result.stderr)) > 500
    assert "fallback" not in routes(result)


@pytest.mark.parametrize("isa", ISAS)
@pytest.mark.parametrize(("level", "letter", "routines"), SUITES)
def test_cblas(tmp_path, level, letter, routines, isa):
    require_isa(isa)
    script = only_ours_at_larger_sizes(installed(f"blas/{letter}in{level}").read_text(), routines, "1 3 16 31 65")
    # The error exits expect the reference's own numbers for CBLAS. Ours are OpenBLAS's, and tested in ctest/.
    script = re.sub(r"^T(\s+LOGICAL FLAG, T TO TEST ERROR)", r"F\1", script, flags=re.MULTILINE)
    tester = installed(f"blas/x{letter}cblat{level}")
    # The tester needs RowMajorStrg, a variable of the reference library beside it.
    result = run(tester, stdin=script, cwd=tmp_path, LD_LIBRARY_PATH=tester.parent, BRISK_ISA=isa, BRISK_VERBOSE=1)
    for routine in routines:
        for layout in ("COLUMN-MAJOR", "ROW-MAJOR"):
            assert re.search(rf"{routine} +PASSED THE {layout} +COMPUTATIONAL TESTS", result.stdout), result.stdout
        assert len(re.findall(rf"cblas_.{routine} .* route=direct", result.stderr)) > 500
