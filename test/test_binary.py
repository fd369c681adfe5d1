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


@pytest.mark.parametrize(("compiler", "suffix", "standard"), [("cc", "c", "c11"), ("c++", "cc", "c++11")])
def test_hptts_header_declares_its_four_functions(tmp_path, compiler, suffix, standard):
    source = "#include <briskblas_hptt.h>\nint main(void) {\nconst int perm[] = {1, 0}, size[] = {2, 3};\n"
    for letter, kind in zip("sdcz", ["float", "double", "float _Complex", "double _Complex"]):
        conjugate = "true, " if "Complex" in kind else ""
        source += f"{{ __extension__ {kind} a[] = {{1, 2, 3, 4, 5, 6}}, b[] = {{1, 1, 1, 1, 1, 1}};\n"
        source += f"{letter}TensorTranspose(perm, 2, 2, {conjugate}a, size, NULL, 3, b, NULL, 0, 1);\n"
        source += "if (b[1] != a[5] + a[4]) return 1; }\n"
    (tmp_path / f"user.{suffix}").write_text(source + "}\n")
    flags = [f"-std={standard}", "-pedantic", "-Wall", "-Wextra", "-Werror", f"-I{HERE.parent / 'include'}"]
    run(compile_to(tmp_path / "user", compiler, *flags, f"user.{suffix}", *link_flags("briskblas")), preload=False)
