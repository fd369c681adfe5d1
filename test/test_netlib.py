"""The netlib level-3 testers, at sizes that reach past our tiles. They exit with 0 even when they fail."""

import re

import pytest
from programs import ISAS, installed, require_isa, routes, run

SIZES = "0 1 7 16 35 65"


def only_gemm_at_larger_sizes(text, sizes):
    text = re.sub(r"^\d+(\s+NUMBER OF VALUES OF N\n).*", rf"{len(sizes.split())}\g<1>{sizes}", text, flags=re.MULTILINE)
    return re.sub(r"^(?!\S*(?:GEMM|gemm) )(\S+ +)T( PUT F)", r"\1F\2", text, flags=re.MULTILINE)


@pytest.mark.parametrize("isa", ISAS)
@pytest.mark.parametrize("letter", "sdcz")
def test_fortran(tmp_path, letter, isa):
    require_isa(isa)
    script = only_gemm_at_larger_sizes(installed(f"blas/{letter}blat3.in").read_text(), SIZES)
    result = run(installed(f"blas/xblat3{letter}"), stdin=script, cwd=tmp_path, BRISK_ISA=isa, BRISK_VERBOSE=1)
    summary = (tmp_path / f"{letter}blat3.out").read_text()
    assert "GEMM  PASSED THE TESTS OF ERROR-EXITS" in summary
    assert "GEMM  PASSED THE COMPUTATIONAL TESTS" in summary
    assert routes(result).count("direct") > 5000


@pytest.mark.parametrize("isa", ISAS)
@pytest.mark.parametrize("letter", "sdcz")
def test_cblas(tmp_path, letter, isa):
    require_isa(isa)
    script = only_gemm_at_larger_sizes(installed(f"blas/{letter}in3").read_text(), "1 3 16 31 65")
    # The error exits expect the reference's own numbers for CBLAS. Ours are OpenBLAS's, and tested in ctest/.
    script = re.sub(r"^T(\s+LOGICAL FLAG, T TO TEST ERROR)", r"F\1", script, flags=re.MULTILINE)
    tester = installed(f"blas/x{letter}cblat3")
    # The tester needs RowMajorStrg, a variable of the reference library beside it.
    result = run(tester, stdin=script, cwd=tmp_path, LD_LIBRARY_PATH=tester.parent, BRISK_ISA=isa, BRISK_VERBOSE=1)
    for layout in ("COLUMN-MAJOR", "ROW-MAJOR"):
        assert re.search(rf"gemm +PASSED THE {layout} +COMPUTATIONAL TESTS", result.stdout), result.stdout
    assert routes(result).count("direct") > 5000
