/* Column-major gemv, syrk and trsm. The forms are Fortran's flags, as in dgemv:T:30x20, dsyrk:LN:16x40 (n by
   k) and dtrsm:LLN:16x4 (side, triangle and transposition). */
#include "bench.h"

enum { UPPER = 121, NON_UNIT = 131, LEFT = 141 };

static bool prepare_gemv(bench_case *c) {
    c->lengths[0] = (size_t)leading(c, c->sizes[0]) * c->sizes[1];
    c->lengths[1] = (size_t)c->sizes[c->form[0] == 'N'] * c->inc;
    c->lengths[2] = (size_t)c->sizes[c->form[0] == 'T'] * c->inc;
    c->work = 2.0 * c->sizes[0] * c->sizes[1];
    return true;
}

static bool prepare_syrk(bench_case *c) {
    const int n = c->sizes[0], k = c->sizes[1];
    c->lengths[0] = c->form[1] == 'T' ? (size_t)leading(c, k) * n : (size_t)leading(c, n) * k;
    c->lengths[2] = (size_t)leading(c, n) * n;
    c->work = (double)n * n * k;
    return true;
}

static bool prepare_trsm(bench_case *c) {
    const int m = c->sizes[0], n = c->sizes[1], size = c->form[0] == 'R' ? n : m;
    c->identity_ld = (size_t)leading(c, size);
    c->lengths[0] = c->identity_ld * size;
    c->lengths[2] = (size_t)leading(c, m) * n;
    c->work = (double)m * n * size;
    return true;
}

#define FOR_REAL_TYPE(CALL)                                                                                  \
    for (long call = 0; call < calls; call++)                                                                \
    c->type == 's' ? CALL(float) : CALL(double)

static void run_gemv(const bench_case *c, void *function, long calls) {
    const int m = c->sizes[0], n = c->sizes[1], trans = cblas_op(c->form[0]), lda = leading(c, m);
#define GEMV(S)                                                                                              \
    ((void (*)(int, int, int, int, S, void *, int, void *, int, S, void *, int))function)(                   \
        COLUMN_MAJOR, trans, m, n, (S)c->alpha, c->a, lda, c->b, c->inc, (S)c->beta, c->c, c->inc)
    FOR_REAL_TYPE(GEMV);
}

static void run_syrk(const bench_case *c, void *function, long calls) {
    const int n = c->sizes[0], k = c->sizes[1], uplo = UPPER + (c->form[0] == 'L'),
              trans = cblas_op(c->form[1]);
    const int lda = leading(c, turns(c->form[1]) ? k : n), ldc = leading(c, n);
#define SYRK(S)                                                                                              \
    ((void (*)(int, int, int, int, int, S, void *, int, S, void *, int))function)(                           \
        COLUMN_MAJOR, uplo, trans, n, k, (S)c->alpha, c->a, lda, (S)c->beta, c->c, ldc)
    FOR_REAL_TYPE(SYRK);
}

static void run_trsm(const bench_case *c, void *function, long calls) {
    const int m = c->sizes[0], n = c->sizes[1], side = LEFT + (c->form[0] == 'R'), ldb = leading(c, m);
    const int uplo = UPPER + (c->form[1] == 'L'), trans = cblas_op(c->form[2]),
              diag = NON_UNIT + (c->unit != 0);
#define TRSM(S)                                                                                              \
    ((void (*)(int, int, int, int, int, int, int, S, void *, int, void *, int))function)(                    \
        COLUMN_MAJOR, side, uplo, trans, diag, m, n, (S)c->alpha, c->a, (int)c->identity_ld, c->c, ldb)
    FOR_REAL_TYPE(TRSM);
}

const bench_kind gemv_kind = {
    "gemv",
    "cblas_%cgemv",
    "GFLOP/s",
    prepare_gemv,
    NULL,
    run_gemv,
    {.types = "sd", .flags = {"NT"}, .size_count = 2, .has_beta = true, .has_increments = true}};
const bench_kind syrk_kind = {"syrk",
                              "cblas_%csyrk",
                              "GFLOP/s",
                              prepare_syrk,
                              NULL,
                              run_syrk,
                              {.types = "sd", .flags = {"UL", "NT"}, .size_count = 2, .has_beta = true}};
const bench_kind trsm_kind = {
    "trsm",
    "cblas_%ctrsm",
    "GFLOP/s",
    prepare_trsm,
    NULL,
    run_trsm,
    {.types = "sd", .flags = {"LR", "UL", "NT"}, .size_count = 2, .has_diagonal = true}};
