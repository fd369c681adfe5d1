"""Which names the libraries export, and in which version nodes."""

import re
import sys
from collections import defaultdict

import pytest
from programs import HERE, LIBRARY, run

TOP = HERE.parent
LIBRARIES = [
    ("libbriskblas", "interface/exports.map", "libbriskblas0"),
    ("libbriskblas_matrix", "interface/matrix/exports.map", "libbriskblas-matrix0"),
]


def by_node(pairs):
    nodes = defaultdict(set)
    for name, node in pairs:
        nodes[node].add(name)
    return nodes


def exports(library):
    path = LIBRARY.parent / f"{library}.so.0"
    if not path.exists():
        pytest.skip(f"{library} was not built")
    symbols = run("nm", "-D", "--defined-only", path, preload=False).stdout
    return by_node(re.findall(r" [^A] (\w+)@*(\w*)$", symbols, re.MULTILINE))


def nodes_of(script):
    """The closed nodes with their names, and the name of the open one."""
    *closed, (last, _) = re.findall(r"^(\w+) \{\n  global:\n(.*?)^\}", script.read_text(), re.MULTILINE | re.DOTALL)
    return {node: set(re.findall(r"(\S+);", body)) for node, body in closed}, last


@pytest.mark.parametrize(("library", "script", "package"), LIBRARIES)
def test_a_released_node_has_the_names_of_the_baseline_and_no_others(library, script, package):
    baseline = by_node(
        re.findall(r"<elf-symbol name='(\w+)' version='(\w+)'", (TOP / f"abi/{library}.abi").read_text())
    )
    closed, last = nodes_of(TOP / script)
    exported = exports(library)
    assert {node: names for node, names in exported.items() if node != last} == closed
    assert closed == {node: names for node, names in baseline.items() if node != last}
    debian = re.findall(r"^ \(symver\)(\w+) ", (TOP / f"debian/{package}.symbols").read_text(), re.MULTILINE)
    assert set(debian) == {*closed, last}


@pytest.mark.parametrize(("library", "script", "package"), LIBRARIES)
def test_every_name_is_a_routines_or_is_in_a_header(library, script, package):
    headers = "".join(path.read_text() for path in TOP.glob("include/*.h"))
    rows = [path.stem for path in TOP.glob("interface/*/*.c") if "entries.h" in path.read_text()]
    routines = "|".join([*rows, "gemm_batch", "gemm_batch_strided"])
    for name in set().union(*exports(library).values()):
        assert f"{name}(" in headers or re.fullmatch(rf"(scipy_)?(cblas_)?[sdcz]({routines})_?(64_)?", name)


def test_freezing_lists_the_open_nodes_names(tmp_path):
    library, node = LIBRARIES[1][0], "BRISKBLAS_MATRIX_2"
    names = exports(library)[node]
    script = tmp_path / "exports.map"
    script.write_text(f"{node} {{\n  global:\n    brisk_*;\n}};\n")
    run(sys.executable, TOP / "scripts/freeze_exports.py", script, LIBRARY.parent / f"{library}.so.0", preload=False)
    assert nodes_of(script) == ({node: names}, "BRISKBLAS_MATRIX_3")
