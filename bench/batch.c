/* Strided batches of column-major products. With `count`, a case of gemm is the loop that a batch replaces.
 */
#include "bench.h"

#include <limits.h>

typedef struct {
    int trans_a, trans_b, m, n, k, lda, ldb, ldc;
    size_t a_length, b_length, c_length;
} shape;

static int cblas_op(char letter) {
    return (int)(spelling_of(KIND_OP).first + flag_of_letter(KIND_OP, letter));
}

static shape shape_of(const bench_case *c) {
    const bool a_turned = c->form[0] != 'N', b_turned = c->form[1] != 'N';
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

static void run_batch(const bench_case *c, void *function, long calls) {
    const shape s = shape_of(c);
    const int layout = (int)spelling_of(KIND_LAYOUT).first + COLUMN_MAJOR;
#define BATCH(S, alpha, beta)                                                                                \
    for (long call = 0; call < calls; call++)                                                                \
    ((void (*)(int, int, int, int, int, int, S, void *, int, int, void *, int, int, S, void *, int, int,     \
               int))function)(layout, s.trans_a, s.trans_b, s.m, s.n, s.k, alpha, c->a, s.lda,               \
                              (int)s.a_length, c->b, s.ldb, (int)s.b_length, beta, c->c, s.ldc,              \
                              (int)s.c_length, c->count)
    FOR_TYPE(BATCH);
}

const bench_kind gemm_batch_kind = {.name = "gemm_batch",
                                    .symbol = "cblas_%cgemm_batch_strided",
                                    .unit = "GFLOP/s",
                                    .prepare = prepare,
                                    .run = run_batch,
                                    .signature = {.types = "sdcz",
                                                  .flags = {"NNTC", "NNTC"},
                                                  .size_count = 3,
                                                  .has_alpha = true,
                                                  .has_beta = true,
                                                  .is_only_by_name = true}};
