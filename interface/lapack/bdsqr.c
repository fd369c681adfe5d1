/* The SVD of a real bidiagonal matrix, B = Q S P'. VT becomes P' VT, U becomes U Q, and C becomes Q' C */
#include "interface/lapack/orthogonal.h"

#define ROUTINE bdsqr
#define NAMES (ORTHOGONAL_NAMES | SIGNS_BY_ROTATIONS)
#define FLOPS ((30 + 6 * (ncvt + nru + ncc)) * n * n)
// clang-format off
#define ARGUMENTS(X) \
    X(UPLO, uplo) X(SIZE, n) X(SIZE, ncvt) X(SIZE, nru) X(SIZE, ncc) X(REAL_UPDATED, d, n, 1) \
    X(REAL_UPDATED, e, larger(n - 1, 0), 1, PART_SPOILED) X(UPDATED, vt, ncvt ? n : 0, ncvt) X(LEADING, ldvt, vt) \
    X(UPDATED, u, nru, n) X(LEADING, ldu, u) X(UPDATED, c, ncc ? n : 0, ncc) X(LEADING, ldc, c) \
    X(REAL_WORK, work, 4 * n, 1) X(INFO, info)
// clang-format on
#include "interface/entry/call.h"

INLINE bidiagonal_svd_problem problem_of(const call *g) {
    return (bidiagonal_svd_problem){
        {g->d, g->e, g->n},
        g->uplo == UPLO_LOWER,
        {matrix_of(g->u, g->nru, g->n, g->ldu), transpose_of(matrix_of(g->c, g->n, g->ncc, g->ldc))},
        transpose_of(matrix_of(g->vt, g->n, g->ncvt, g->ldvt))};
}

/* One entry that is positive is its own value. */
#define MAY_BE_SHORT(g) ((g)->n == 1)
#define IF_SMALL(type, p) (__builtin_isgreater(real_at((p)->b.d), (real)0) ? 0 : DECLINED)
#define DRIVER brisk_run_bidiagonal_svd
#include "interface/lapack/run.h"

INLINE verdict judge(const call *g, const evidence *all) {
    const evidence turned[] = {all[AT_u], transposed_if(true, all[AT_c]), transposed_if(true, all[AT_vt])};
    return brisk_judge_bidiagonal_svd(&all[AT_d], &all[AT_e], g->uplo == UPLO_LOWER, turned, &all[AT_info]);
}

#include "interface/entry/entries.h"
