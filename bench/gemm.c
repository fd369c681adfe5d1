/* Column-major products through CBLAS, singly and in strided batches. */
#include "bench.h"

#include <limits.h>

typedef struct {
    int trans_a, trans_b, m, n, k, lda, ldb, ldc;
    size_t a_length, b_length, c_length;
} shape;

static shape shape_of(const bench_case *c) {
    const bool a_turned = turns(c->form[0]), b_turned = turns(c->form[1]);
    shape s = {.trans_a = cblas_op(c->form[0]),
               .trans_b = cblas_op(c->form[1]),
               .m = c->sizes[0],
               .n = c->sizes[1],
               .k = c->sizes[2]};
    s.lda = leading(c, a_turned ? s.k : s.m);
    s.ldb = leading(c, b_turned ? s.n : s.k);
    s.ldc = leading(c, s.m);
    s.a_length = (size_t)s.lda * (a_turned ? s.m : s.k);
    s.b_length = (size_t)s.ldb * (b_turned ? s.k : s.n);
    s.c_length = (size_t)s.ldc * s.n;
    return s;
}

static bool prepare(bench_case *c) {
    const shape s = shape_of(c);
    c->lengths[0] = s.a_length * c->count;
    c->lengths[1] = s.b_length * c->count;
    c->lengths[2] = s.c_length * c->count;
    c->output = (bench_matrix){s.m, (size_t)s.n * c->count, s.ldc};
    c->work = (is_complex(c->type) ? 8.0 : 2.0) * s.m * s.n * s.k * c->count;
    return s.a_length <= INT_MAX && s.b_length <= INT_MAX && s.c_length <= INT_MAX;
}

/* With a count, this is the loop that a batch replaces. */
static void run_gemm(const bench_case *c, void *function, long calls) {
    const shape s = shape_of(c);
    const size_t bytes = element_bytes(c->type);
#define GEMM(S, alpha, beta)                                                                                 \
    for (long call = 0; call < calls; call++)                                                                \
        for (size_t i = 0; i < (size_t)c->count; i++)                                                        \
    ((void (*)(int, int, int, int, int, int, S, void *, int, void *, int, S, void *, int))function)(         \
        COLUMN_MAJOR, s.trans_a, s.trans_b, s.m, s.n, s.k, alpha, (char *)c->a + i * s.a_length * bytes,     \
        s.lda, (char *)c->b + i * s.b_length * bytes, s.ldb, beta, (char *)c->c + i * s.c_length * bytes,    \
        s.ldc)
    FOR_TYPE(GEMM);
}

static void run_batch(const bench_case *c, void *function, long calls) {
    const shape s = shape_of(c);
#define BATCH(S, alpha, beta)                                                                                \
    for (long call = 0; call < calls; call++)                                                                \
    ((void (*)(int, int, int, int, int, int, S, void *, int, int, void *, int, int, S, void *, int, int,     \
               int))function)(COLUMN_MAJOR, s.trans_a, s.trans_b, s.m, s.n, s.k, alpha, c->a, s.lda,         \
                              (int)s.a_length, c->b, s.ldb, (int)s.b_length, beta, c->c, s.ldc,              \
                              (int)s.c_length, c->count)
    FOR_TYPE(BATCH);
}

const bench_kind gemm_kind = {
    "gemm",
    "cblas_%cgemm",
    "GFLOP/s",
    prepare,
    NULL,
    run_gemm,
    {.types = "sdcz", .flags = {"NNTC", "NNTC"}, .size_count = 3, .has_beta = true}};
const bench_kind gemm_batch_kind = {
    "gemm_batch",
    "cblas_%cgemm_batch_strided",
    "GFLOP/s",
    prepare,
    NULL,
    run_batch,
    {.types = "sdcz", .flags = {"NNTC", "NNTC"}, .size_count = 3, .has_beta = true, .is_only_by_name = true}};
