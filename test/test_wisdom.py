"""Wisdom as a BLAS program meets it."""

from programs import HERE, compile_to, link_flags, run

# With an argument, it measures a plan and saves it. Without, it makes the same transposition through BLAS.
EXAMPLE = """#include <briskblas.h>
static float a[224 * 224 * 3], b[224 * 224 * 3];
int main(int argc, char **argv) {
    a[5] = 7;
    if (argc > 1) {
        brisk_transpose_desc desc = BRISK_TRANSPOSE_DESC_INIT;
        brisk_transpose_plan *plan;
        desc.rank = 3, desc.order = BRISK_ROW_MAJOR;
        desc.perm = (int[]){2, 0, 1}, desc.extents = (int64_t[]){224, 224, 3};
        return brisk_stranspose_plan(&plan, &desc, BRISK_MEASURE) || brisk_stranspose_execute(plan, 1, a, 0, b) ||
               brisk_wisdom_save(NULL) || b[2 * 224 * 224 + 1] != 7;
    }
    void cblas_somatcopy(int, int, int, int, float, const float *, int, float *, int);
    cblas_somatcopy(101, 112, 224 * 224, 3, 1, a, 3, b, 224 * 224);
    return b[2 * 224 * 224 + 1] != 7;
}
"""


def build_example(folder):
    (folder / "example.c").write_text(EXAMPLE)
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
