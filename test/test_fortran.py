"""The Fortran module, include/briskblas.f90, and its example."""

import re
from itertools import product

import pytest
from programs import HERE, compile_to, link_flags, run

INCLUDE = HERE.parent / "include"
MODULE = INCLUDE / "briskblas.f90"
HEADER = (INCLUDE / "briskblas.h").read_text()
STRICT = ["-std=f2018", "-Wall", "-Wextra", "-Werror", "-pedantic"]
BUILDS = {"optimised": ["-O1"], "checked-ilp64": ["-O0", "-fcheck=all", "-fdefault-integer-8"]}


@pytest.fixture(scope="module", params=BUILDS)
def build(request, tmp_path_factory):
    """Compiles the module, and gives a function that builds a program with it."""
    folder, flags = tmp_path_factory.mktemp("fortran"), BUILDS[request.param]
    module = compile_to(folder / "briskblas.o", "gfortran", *STRICT, *flags, "-c", MODULE)

    def program(source, *more):
        return compile_to(folder / source.stem, "gfortran", *flags, *more, source, module, *link_flags("briskblas"))

    return program


@pytest.fixture(scope="module")
def checks(build):
    return build(HERE / "module_checks.f90", "-std=f2018", "-O0", "-fopenmp", "-fcheck=no-array-temps")


def check(checks, group, folder, **variables):
    result = run(checks, group, preload=False, cwd=folder, BRISK_WISDOM=folder / "default", **variables)
    # With -fcheck=all, gfortran tells of each section that it copies.
    assert re.sub(r"At line .*\nFortran runtime warning: An array temporary .*\n", "", result.stderr) == ""
    return result.stdout


@pytest.mark.parametrize("group", ["permutations", "scalars", "ranks", "sections", "convolutions"])
def test_results_equal_plain_fortran(checks, tmp_path, group):
    assert check(checks, group, tmp_path) == ""


@pytest.mark.parametrize("group", ["transpose_errors", "conv_errors"])
def test_a_bad_argument_is_named_and_nothing_is_printed(checks, tmp_path, group):
    assert check(checks, group, tmp_path) == ""


def test_threads_share_a_plan_and_keep_their_own_messages(checks, tmp_path):
    assert check(checks, "threads", tmp_path) == ""


def test_wisdom_is_saved_forgotten_and_loaded(checks, tmp_path):
    (tmp_path / "garbled").write_text("# BriskBLAS wisdom\n1 transpose\n")
    check(checks, "wisdom", tmp_path)
    record = "type=d accumulate=1"
    assert record in (tmp_path / "measured").read_text()
    assert record not in (tmp_path / "forgotten").read_text()
    assert record in (tmp_path / "default").read_text()


def test_strings_have_their_exact_lengths(checks, tmp_path):
    version = ".".join(re.findall(r"#define BRISK_VERSION_\w+ (\d+)", HEADER))
    expected = f"{version}|portable|threads is negative|bad argument|unknown status|winograd-4x4|\n"
    assert check(checks, "strings", tmp_path, BRISK_ISA="portable") == expected


@pytest.mark.parametrize("build", ["optimised"], indirect=True)
def test_every_type_takes_sections_of_every_rank(build, tmp_path):
    blocks = []
    for kind, rank in product(["real(4)", "real(8)", "complex(4)", "complex(8)"], range(16)):
        ones, colons = ",1" * (rank - 1), ",:" * (rank - 1)
        extents, a, b = (f"(3{ones})", f"(::2{colons})", f"(3:2:-1{colons})") if rank else ("", "", "")
        blocks.append(
            f"block\n{kind} :: a{extents}, b{extents}\na = 5\na{a} = 3\nb = 7\n"
            f"call brisk_transpose(a{a}, b{b}, [(i, i=1, {rank})], stat)\n"
            f"if (stat /= 0 .or. any([b] /= {[7, 3, 3] if rank else 3})) error stop '{kind}, rank {rank}'\nend block\n"
        )
    source = tmp_path / "ranks.f90"
    source.write_text(f"use briskblas\ninteger :: i, stat\n{''.join(blocks)}end\n")
    run(build(source, "-O0"), preload=False, BRISK_WISDOM=tmp_path / "default")


def test_the_example_runs(build, tmp_path):
    example = build(HERE.parent / "examples" / "layers.f90", *STRICT)
    result = run(example, preload=False, BRISK_WISDOM=tmp_path / "default")
    assert result.stdout.endswith("The results agree with plain Fortran\n")
    assert result.stderr == ""


def test_no_procedure_has_static_variables(tmp_path):
    module = compile_to(tmp_path / "briskblas.o", "gfortran", "-O0", "-c", MODULE)
    symbols = run("nm", module, preload=False).stdout
    # The compiler calls its tables of constants A.*.
    assert re.findall(r" [bd] (?!A\.)(\S+)", symbols) == []


def enumerators(name):
    body = re.search(rf"typedef enum {name} {{(.*?)}}", HEADER, re.DOTALL)[1]
    return re.findall(r"(BRISK_\w+) = \d", body)


def fields(name):
    body = re.search(rf"typedef struct {name} {{(.*?)}}", HEADER, re.DOTALL)[1]
    return re.findall(r"(\w+)[,;]", re.sub(r"/\*.*?\*/", "", body))


def test_constants_and_descriptors_are_those_of_the_header(tmp_path):
    """Prints the same facts from C and from Fortran, with a copy of the module that hides nothing."""
    source = MODULE.read_text()
    constants = set(re.findall(r"(BRISK_\w+) = \d", source))
    for enum in ["brisk_effort", "brisk_layout", "brisk_activation", "brisk_conv_algorithm"]:
        constants.update(enumerators(enum))
    facts = [(name, name) for name in sorted(constants)]
    facts.append(("BRISK_COL_MAJOR", "COL_MAJOR"))
    for desc, struct in [("t", "brisk_transpose_desc"), ("c", "brisk_conv2d_desc")]:
        facts.append((f"sizeof {desc}", f"c_sizeof({desc})"))
        for field in fields(struct):
            c, fortran = f"{desc}.{field}", f"{desc}%{field}"
            facts.append((f"offsetof({struct}, {field})", f"at(c_loc({fortran})) - at(c_loc({desc}))"))
            facts.append((f"sizeof {c}", f"storage_size({fortran})/8"))
            if field != "size":
                facts.append((c, f"sum(int(transfer({fortran}, [0_int8])))"))  # the defaults fit a byte

    (tmp_path / "facts.c").write_text(
        "#include <briskblas.h>\n#include <stdio.h>\nint main(void) {\n"
        "brisk_transpose_desc t = BRISK_TRANSPOSE_DESC_INIT;\nbrisk_conv2d_desc c = BRISK_CONV2D_DESC_INIT;\n"
        + "".join(f'printf("{c}: %ld\\n", (long)({c}));\n' for c, _ in facts)
        + "}\n"
    )
    declarations = re.sub(r"^ *private$|, private", "", source.split("\ncontains\n")[0], flags=re.MULTILINE)
    declarations = re.sub(r"interface brisk_.*?end interface|^ *public ::.*?$", "", declarations, flags=re.S | re.M)
    (tmp_path / "facts.f90").write_text(
        f"{declarations}\nend module\nuse briskblas\nuse iso_c_binding\nuse iso_fortran_env\nimplicit none\n"
        "type(brisk_transpose_desc), target :: t\ntype(brisk_conv2d_desc), target :: c\n"
        + "".join(f"print '(a, i0)', '{c}: ', &\n{fortran}\n" for c, fortran in facts)
        + "contains\ninteger(c_intptr_t) function at(p)\ntype(c_ptr) :: p\nat = transfer(p, at)\nend function\nend\n"
    )
    from_c = compile_to(tmp_path / "from_c", "cc", f"-I{INCLUDE}", "facts.c")
    from_fortran = compile_to(tmp_path / "from_fortran", "gfortran", "-O0", "facts.f90")
    assert run(from_fortran, preload=False).stdout == run(from_c, preload=False).stdout
