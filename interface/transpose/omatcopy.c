/* B = alpha op(A) */
#define ROUTINE omatcopy
#define IS_IN_PLACE 0
// clang-format off
#define ARGUMENTS(X) \
    FIRST_ARGUMENTS(X) \
    X(INPUT, a, LENGTH, COUNT) X(LOOSE_LEADING, lda, a, UNLESS_EMPTY(LENGTH)) \
    X(OUTPUT, b, B_LENGTH, B_COUNT) X(LOOSE_LEADING, ldb, b, UNLESS_EMPTY(B_LENGTH))
// clang-format on
#include "interface/transpose/matcopy.h"

/* Where B may overlap A, the other library has not seen the input that we saw. */
INLINE verdict judge(const call *g, const evidence *all) {
    const matrix_copy m = describe_matrix(g, g->layout, transposes(g->trans));
    return are_nearby(&m, g->a, g->b) ? (verdict){.kind = UNCHECKED} : brisk_judge_copy(all[AT_b]);
}

#include "interface/entry/entries.h"
