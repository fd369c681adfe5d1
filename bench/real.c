/* Column-major gemv, syrk and trsm. The forms are Fortran's flags, as in dgemv:T:30x20, dsyrk:LN:16x40 (n by
   k) and dtrsm:LLN:16x4 (side, triangle and transposition). */
#include "bench.h"

#include <string.h>

enum { COLUMN_MAJOR = 102, NO_TRANS = 111, UPPER = 121, NON_UNIT = 131, LEFT = 141 };

/* Each letter of the form must be one of its pair. */
static bool prepare_flags(bench_case *c, const char *pairs) {
    if (c->size_count == 1)
        c->sizes[c->size_count++] = c->sizes[0];
    if (is_complex(c->type) || c->size_count != 2 || 2 * strlen(c->form) != strlen(pairs) ||
        c->sizes[0] > 1 << 20 || c->sizes[1] > 1 << 20)
        return false;
    for (size_t i = 0; c->form[i]; i++)
        if (c->form[i] != pairs[2 * i] && c->form[i] != pairs[2 * i + 1])
            return false;
    return true;
}

static bool prepare_gemv(bench_case *c) {
    if (!prepare_flags(c, "NT"))
        return false;
    c->lengths[0] = (size_t)c->sizes[0] * c->sizes[1];
    c->lengths[1] = (size_t)c->sizes[c->form[0] == 'N'];
    c->lengths[2] = (size_t)c->sizes[c->form[0] == 'T'];
    c->work = 2 * (double)c->lengths[0];
    return true;
}

static bool prepare_syrk(bench_case *c) {
    if (!prepare_flags(c, "ULNT"))
        return false;
    c->lengths[0] = (size_t)c->sizes[0] * c->sizes[1];
    c->lengths[2] = (size_t)c->sizes[0] * c->sizes[0];
    c->work = (double)c->lengths[2] * c->sizes[1];
    return true;
}

static bool prepare_trsm(bench_case *c) {
    if (!prepare_flags(c, "LRULNT"))
        return false;
    const int size = c->sizes[c->form[0] == 'R'];
    c->lengths[0] = (size_t)size * size;
    c->lengths[2] = (size_t)c->sizes[0] * c->sizes[1];
    c->work = (double)c->lengths[2] * size;
    c->identity_size = size;
    return true;
}

#define FOR_REAL_TYPE(CALL)                                                                                  \
    for (long call = 0; call < calls; call++)                                                                \
    c->type == 's' ? CALL(float) : CALL(double)

static void run_gemv(const bench_case *c, void *function, long calls) {
    const int m = c->sizes[0], n = c->sizes[1], trans = NO_TRANS + (c->form[0] == 'T');
#define GEMV(S)                                                                                              \
    ((void (*)(int, int, int, int, S, void *, int, void *, int, S, void *, int))function)(                   \
        COLUMN_MAJOR, trans, m, n, 1, c->a, m, c->b, 1, (S)c->beta, c->c, 1)
    FOR_REAL_TYPE(GEMV);
}

static void run_syrk(const bench_case *c, void *function, long calls) {
    const int n = c->sizes[0], k = c->sizes[1], uplo = UPPER + (c->form[0] == 'L'), turns = c->form[1] == 'T';
#define SYRK(S)                                                                                              \
    ((void (*)(int, int, int, int, int, S, void *, int, S, void *, int))function)(                           \
        COLUMN_MAJOR, uplo, NO_TRANS + turns, n, k, 1, c->a, turns ? k : n, (S)c->beta, c->c, n)
    FOR_REAL_TYPE(SYRK);
}

static void run_trsm(const bench_case *c, void *function, long calls) {
    const int m = c->sizes[0], n = c->sizes[1], right = c->form[0] == 'R', size = right ? n : m;
    const int uplo = UPPER + (c->form[1] == 'L'), trans = NO_TRANS + (c->form[2] == 'T');
#define TRSM(S)                                                                                              \
    ((void (*)(int, int, int, int, int, int, int, S, void *, int, void *, int))function)(                    \
        COLUMN_MAJOR, LEFT + right, uplo, trans, NON_UNIT, m, n, 1, c->a, size, c->c, m)
    FOR_REAL_TYPE(TRSM);
}

const bench_kind gemv_kind = {"gemv", "cblas_%cgemv", "GFLOP/s", prepare_gemv, NULL, run_gemv};
const bench_kind syrk_kind = {"syrk", "cblas_%csyrk", "GFLOP/s", prepare_syrk, NULL, run_syrk};
const bench_kind trsm_kind = {"trsm", "cblas_%ctrsm", "GFLOP/s", prepare_trsm, NULL, run_trsm};
