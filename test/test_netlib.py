"""The netlib level-2 and level-3 testers, on every routine that the library exports and at sizes past our tiles.

Each runs twice. A trace shows the routes but turns the short path off, so the other run has none.
The testers exit with 0 even when they fail.
"""

import re
import subprocess

import pytest
from bindings import bound_to_us, recording
from programs import ISAS, LIBRARY, installed, require_isa, routes, run

SYMBOLS = subprocess.check_output(["nm", "--dynamic", "--defined-only", LIBRARY], text=True)
EXPORTS = set(re.findall(r" T (\w+)", SYMBOLS))
ROUTINE_LINE = re.compile(r"^(\w+)( +)T( PUT F)", re.MULTILINE)

pytestmark = [
    pytest.mark.parametrize("isa", ISAS),
    pytest.mark.parametrize("is_traced", [False, True], ids=["short", "traced"]),
    pytest.mark.parametrize("letter", "sdcz"),
    pytest.mark.parametrize("level", [2, 3]),
]


def script_for_ours(stock, sizes, symbol_of):
    """A tester's input with other sizes and only our routines turned on, and the names that it has for those."""
    text = installed(f"blas/{stock}").read_text()
    ours = [name for name, _, _ in ROUTINE_LINE.findall(text) if symbol_of(name) in EXPORTS]
    assert ours, f"the library exports no routine of {stock}"
    text = re.sub(r"^\d+(\s+NUMBER OF VALUES OF N\n).*", rf"{len(sizes.split())}\g<1>{sizes}", text, flags=re.MULTILINE)
    return ROUTINE_LINE.sub(lambda line: line[0] if line[1] in ours else line.expand(r"\1\2F\3"), text), ours


def run_in_our_kernels(tester, script, symbols, folder, isa, is_traced, **variables):
    require_isa(isa)
    variables |= {"BRISK_VERBOSE": 1} if is_traced else {"BRISK_FALLBACK": "none", **recording(folder)}
    result = run(tester, stdin=script, cwd=folder, BRISK_ISA=isa, **variables)
    if is_traced:
        assert "fallback" not in routes(result)
        for symbol in symbols:
            assert len(re.findall(rf" {symbol} .* route=direct", result.stderr)) > 100, symbol
    else:
        assert set(symbols) <= bound_to_us(folder, tester.name)
    return result


def fortran_symbol(name):
    return name.lower() + "_"


def test_fortran(tmp_path, level, letter, is_traced, isa):
    sizes = "0 1 3 7 9 16 35 65" if level == 2 else "0 1 7 16 35 65"
    script, names = script_for_ours(f"{letter}blat{level}.in", sizes, fortran_symbol)
    tester = installed(f"blas/xblat{level}{letter}")
    run_in_our_kernels(tester, script, map(fortran_symbol, names), tmp_path, isa, is_traced)
    summary = (tmp_path / f"{letter}blat{level}.out").read_text()
    for name in names:
        for part in ("TESTS OF ERROR-EXITS", "COMPUTATIONAL TESTS"):
            assert re.search(rf"{name} +PASSED THE {part}", summary), summary


def test_cblas(tmp_path, level, letter, is_traced, isa):
    script, names = script_for_ours(f"{letter}in{level}", "1 3 16 31 65", str)
    # The error exits expect the reference's own numbers for CBLAS. Ours are OpenBLAS's, and tested in ctest/.
    script = re.sub(r"^T(\s+LOGICAL FLAG, T TO TEST ERROR)", r"F\1", script, flags=re.MULTILINE)
    tester = installed(f"blas/x{letter}cblat{level}")
    # The tester needs RowMajorStrg, a variable of the reference library beside it.
    result = run_in_our_kernels(tester, script, names, tmp_path, isa, is_traced, LD_LIBRARY_PATH=tester.parent)
    for name in names:
        # Once for each layout, which the lines for ger do not name.
        assert len(re.findall(rf"{name} +PASSED THE (?:\w+-MAJOR +)?COMPUTATIONAL", result.stdout)) == 2, result.stdout
