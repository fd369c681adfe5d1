"""Compiles and runs the snippets of the README and docs/, against an installed copy.

```c main.c     A block with a file name is saved under that name.
```console      Lines after "$ " are run, and the others are what they print. "..." stands for any text, and a
                command with nothing below it may print anything.
```sh           Commands that need root, a cluster, a GPU or minutes. Only their syntax is checked.
```text         Anything else.
"""

import os
import re
import sys

import pytest
from installation import BUILD, SOURCE, Prefix, require_openblas, tool
from programs import COMMAND, HERE, PACKAGE, compile_to

PAGES = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]
NEW_ROUTINE = ("syr_contract.h", "syr_kernel.c", "syr.c")  # which have a test of their own
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    return re.findall(r"^```(\w*) ?(\S*)\n(.*?)^```$", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    if not COMMAND.exists():
        pytest.skip("BRISK_BUILD_PROGRAMS is off")
    require_openblas()
    for name in ("gfortran", "pkg-config"):
        tool(name, "--version")
    return Prefix(tmp_path_factory.mktemp("prefix"))


def run_session(prefix, folder, text):
    strict = " -Wall -Wextra -Werror"
    shell = f'set -eo pipefail; exec 2>&1; cc() {{ command cc{strict} "$@"; }}; '
    variables = {
        "PATH": f"{prefix.root}/bin:{os.path.dirname(sys.executable)}:{os.environ['PATH']}",
        "LIBRARY_PATH": prefix.lib,
        "CPATH": prefix.root / "include",
        "XDG_CACHE_HOME": folder / "cache",
        "PYTHONPATH": PACKAGE,
        "PYTHONDONTWRITEBYTECODE": 1,
    }
    for command, expected in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        printed = prefix.run("bash", "-c", shell + command, cwd=folder, **variables).stdout
        pattern = ".*".join(map(re.escape, expected.split("..."))) if expected else ".*"
        assert re.fullmatch(pattern, printed, re.DOTALL), f"$ {command}\n{printed}"


@pytest.mark.parametrize("page", [page for page in PAGES if "```console" in page.read_text()], ids=lambda p: p.name)
def test_the_snippets_work(prefix, tmp_path, page):
    (tmp_path / "build").symlink_to(BUILD)
    (tmp_path / "examples").symlink_to(SOURCE / "examples")
    compile_to(tmp_path / "your-program", "cc", HERE / "consumer/mixed.c", "-lopenblas", "-llapacke")
    for language, name, text in blocks(page):
        if name:
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        elif language == "console":
            run_session(prefix, tmp_path, text)


@each_page
def test_no_snippet_goes_unchecked(page):
    sessions = "".join(text for language, _, text in blocks(page) if language == "console")
    sources = "".join(text for _, name, text in blocks(page) if name)
    sources += " ".join(NEW_ROUTINE)
    assert page.read_text().count("```") == 2 * len(blocks(page))
    for language, name, text in blocks(page):
        if name:
            assert name in sessions + sources or name.endswith("CMakeLists.txt") and "cmake" in sessions
        else:
            assert language in ("console", "sh", "text"), text
        if language == "sh":
            tool("bash", "-n", stdin=text)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name})" not in PAGES[0].read_text()] == []


def test_the_example_of_a_new_routine_compiles_and_exports_its_names(tmp_path):
    files = {name: text for _, name, text in blocks(SOURCE / "docs/architecture.md")}
    (tmp_path / "kernel").mkdir()
    contracts = (SOURCE / "kernel/level2.h").read_text().replace("#endif", files[NEW_ROUTINE[0]] + "#endif")
    listed = contracts.replace("_KERNELS(X) ", "_KERNELS(X) X(plain_syr, REAL_TYPES) ")
    (tmp_path / "kernel/level2.h").write_text(listed)
    variant = ["LETTER=d", "REAL_BYTES=8", "PARTS=1", "ISA=portable", "VECTOR_BYTES=16", "WIDEST_BYTES=16"]
    flags = ["-D_GNU_SOURCE", *(f"-DBRISK_{x}" for x in variant), "-I.", f"-I{SOURCE}", f"-I{SOURCE}/include"]
    defined = ""
    for name in NEW_ROUTINE[1:]:
        (tmp_path / name).write_text(files[name])
        built = compile_to(tmp_path / f"{name}.o", "cc", "-Wall", "-Wextra", "-Werror", *flags, "-c", name)
        defined += tool("nm", "--defined-only", "--extern-only", built).stdout
    assert set(defined.split()[2::3]) == {
        "dsyr_",
        "cblas_dsyr",
        "scipy_dsyr_",
        "scipy_dsyr_64_",
        "brisk_portable_d_plain_syr",
    }
