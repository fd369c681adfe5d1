"""Wisdom as a BLAS program meets it, and the manual's example of a plan."""

import re

from programs import HERE, compile_to, link_flags, run

MAIN = """#include <briskblas.h>
#include <stdio.h>
static float a[224 * 224 * 3], b[224 * 224 * 3];
int main(int argc, char **argv) {
    a[5] = 7;
    if (argc > 1) {
%s
        return brisk_wisdom_save(NULL) || b[2 * 224 * 224 + 1] != 7;
    }
    void cblas_somatcopy(int, int, int, int, float, const float *, int, float *, int);
    cblas_somatcopy(101, 112, 224 * 224, 3, 1, a, 3, b, 224 * 224);
    return b[2 * 224 * 224 + 1] != 7;
}
"""


def build_example(folder):
    snippet = re.search(r"```c\n(.*?)```", (HERE.parent / "docs/transposition.md").read_text(), re.DOTALL)[1]
    (folder / "example.c").write_text(MAIN % snippet)
    return compile_to(folder / "example", "cc", "example.c", f"-I{HERE.parent / 'include'}", *link_flags("briskblas"))


def test_a_blas_call_uses_what_a_plan_saved(tmp_path):
    example, wisdom = build_example(tmp_path), tmp_path / "wisdom"
    assert "route=plan" in run(example, BRISK_WISDOM=wisdom, BRISK_VERBOSE=1).stderr
    assert not wisdom.exists()
    assert run(example, "save", BRISK_WISDOM=wisdom).stdout == ""
    assert "route=wisdom" in run(example, BRISK_WISDOM=wisdom, BRISK_VERBOSE=1).stderr


def test_a_bad_file_is_mentioned_only_when_asked(tmp_path):
    example, wisdom = build_example(tmp_path), tmp_path / "wisdom"
    wisdom.write_bytes(b"\xff\x00 garbled\n")
    assert run(example, BRISK_WISDOM=wisdom).stderr == ""
    assert "line 1 is not a record" in run(example, BRISK_WISDOM=wisdom, BRISK_VERBOSE=1).stderr
