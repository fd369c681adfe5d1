"""What the built library and its header show to the outside."""

import re

import pytest
from programs import HERE, LIBRARY, compile_to, link_flags, run


def test_it_needs_the_c_library_alone_and_is_never_unloaded():
    dynamic = run("readelf", "-d", LIBRARY, preload=False).stdout
    needed = set(re.findall(r"NEEDED.*\[(.*?)\.so", dynamic))
    assert {name for name in needed if not name.startswith("ld-")} <= {"libc", "libdl", "libpthread"}
    assert "NODELETE" in dynamic
    assert "[libbriskblas.so.0]" in dynamic


@pytest.mark.parametrize("cblas", ["cblas.h", "cblas-netlib.h", "stddef.h"])
@pytest.mark.parametrize(("compiler", "suffix", "standard"), [("cc", "c", "c11"), ("c++", "cc", "c++11")])
def test_the_header_works_beside_any_cblas(tmp_path, cblas, compiler, suffix, standard):
    batch = "#define BRISK_DECLARE_GEMM_BATCH\n#include <briskblas.h>\n" if "cblas" in cblas else ""
    source = tmp_path / f"user.{suffix}"
    source.write_text(
        f"#include <briskblas.h>\n#include <{cblas}>\n{batch}#include <stdio.h>\n"
        'int main(void) { printf("%s %d.%d.%d", brisk_version(), '
        "BRISK_VERSION_MAJOR, BRISK_VERSION_MINOR, BRISK_VERSION_PATCH); }\n"
    )
    flags = [f"-std={standard}", "-pedantic", "-Wall", "-Wextra", "-Werror", f"-I{HERE.parent / 'include'}"]
    user = compile_to(tmp_path / "user", compiler, *flags, source, *link_flags("briskblas"))
    running, compiled = run(user, preload=False).stdout.split()
    assert running == compiled
