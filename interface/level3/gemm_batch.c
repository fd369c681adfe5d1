/* cblas_?gemm_batch and cblas_?gemm_batch_strided, with oneMKL's signatures. They are never forwarded:
   OpenBLAS 0.3.21 lacks them, and 0.3.34 crashes in them. */
#include "interface/level3/gemm_call.h"

EXPORT void CBLAS(gemm_batch)(int layout, const int *trans_a, const int *trans_b, const void *m,
                              const void *n, const void *k, const void *alpha, const void *const *a,
                              const void *lda, const void *const *b, const void *ldb, const void *beta,
                              void *const *c, const void *ldc, blas_word group_count, const void *group_size);
EXPORT void CBLAS(gemm_batch_strided)(int layout, int trans_a, int trans_b, blas_word m, blas_word n,
                                      blas_word k, cblas_scalar alpha, const void *a, blas_word lda,
                                      blas_word stride_a, const void *b, blas_word ldb, blas_word stride_b,
                                      cblas_scalar beta, void *c, blas_word ldc, blas_word stride_c,
                                      blas_word batch_size);

/* As in gemm, positions leave out the layout. */
enum { POSITION_GROUP_COUNT = 14, POSITION_GROUP_SIZE = 15 };
enum { STRIDED_POSITION_LDB = 11, STRIDED_POSITION_LDC = 15, STRIDED_POSITION_COUNT = 17 };

/* `batch` has all but its first problem, which comes from `g`. */
static route_id run_group(const gemm_call *g, gemm_batch *batch) {
    if (batch->count == 0 || has_no_output(g))
        return ROUTE_TRIVIAL;
    batch->first = describe_problem(g);
    if (!has_no_product(&batch->first))
        return brisk_gemm_batch(ELEMENT_TYPE, batch);
    for (ptrdiff_t i = 0; i < batch->count; i++)
        scale_output(&batch->first, batch->c_list ? batch->c_list[i] : batch->first.c + i * batch->c_step);
    return ROUTE_TRIVIAL;
}

typedef struct {
    bool is_wide;
    int layout;
    const int *trans_a, *trans_b;
    const void *m, *n, *k, *lda, *ldb, *ldc;
    const char *alpha, *beta;
} group_arrays;

static gemm_call group_call(const group_arrays *all, ptrdiff_t i) {
    return as_column_major((gemm_call){
        .layout = all->layout,
        .op_a = op_of_cblas(all->trans_a[i]),
        .op_b = op_of_cblas(all->trans_b[i]),
        .m = integer_at(all->m, i, all->is_wide),
        .n = integer_at(all->n, i, all->is_wide),
        .k = integer_at(all->k, i, all->is_wide),
        .alpha = all->alpha + i * ELEMENT_BYTES,
        .lda = integer_at(all->lda, i, all->is_wide),
        .ldb = integer_at(all->ldb, i, all->is_wide),
        .beta = all->beta + i * ELEMENT_BYTES,
        .ldc = integer_at(all->ldc, i, all->is_wide),
    });
}

/* Every group is checked before any is computed, so that a bad one leaves all outputs untouched. */
static int first_bad_in_groups(const group_arrays *all, ptrdiff_t groups, const void *group_size) {
    if (!is_layout(all->layout))
        return 0;
    if (groups < 0)
        return POSITION_GROUP_COUNT;
    for (ptrdiff_t i = 0; i < groups; i++) {
        const gemm_call g = group_call(all, i);
        if (first_bad_argument(&g) != ARGUMENTS_OK)
            return first_bad_argument(&g);
        if (integer_at(group_size, i, all->is_wide) < 0)
            return POSITION_GROUP_SIZE;
    }
    return ARGUMENTS_OK;
}

void CBLAS(gemm_batch)(int layout, const int *trans_a, const int *trans_b, const void *m, const void *n,
                       const void *k, const void *alpha, const void *const *a, const void *lda,
                       const void *const *b, const void *ldb, const void *beta, void *const *c,
                       const void *ldc, blas_word group_count, const void *group_size) {
    const bool is_wide = has_wide_integers(RETURN_ADDRESS), swaps = layout == CBLAS_ROW_MAJOR;
    const group_arrays all = {is_wide, layout, trans_a, trans_b, m, n, k, lda, ldb, ldc, alpha, beta};
    const ptrdiff_t groups = word_value(group_count, is_wide);
    const int bad = first_bad_in_groups(&all, groups, group_size);
    if (bad != ARGUMENTS_OK) {
        brisk_bad_argument(RETURN_ADDRESS, NAME_FAMILY, QUOTE(BRISK_LETTER) "gemm_batch", bad);
        return;
    }
    for (ptrdiff_t i = 0, done = 0; i < groups; i++) {
        const int64_t start = trace_start();
        const gemm_call g = group_call(&all, i);
        gemm_batch batch = {.count = integer_at(group_size, i, is_wide)};
        if (batch.count > 0) { /* a list may be NULL where it is not read */
            batch.a_list = a && b ? (swaps ? b : a) + done : NULL;
            batch.b_list = a && b ? (swaps ? a : b) + done : NULL;
            batch.c_list = c ? c + done : NULL;
        }
        trace_gemm(QUOTE(CBLAS(gemm_batch)), &g, batch.count,
                   (call_outcome){.route = run_group(&g, &batch), .start = start});
        done += batch.count;
    }
}

static int first_bad_strided(const gemm_call *g, ptrdiff_t count) {
    const int bad = first_bad_argument(g);
    if (bad == ARGUMENTS_OK)
        return count < 0 ? STRIDED_POSITION_COUNT : ARGUMENTS_OK;
    return bad == POSITION_LDB ? STRIDED_POSITION_LDB : bad == POSITION_LDC ? STRIDED_POSITION_LDC : bad;
}

void CBLAS(gemm_batch_strided)(int layout, int trans_a, int trans_b, blas_word m, blas_word n, blas_word k,
                               cblas_scalar alpha, const void *a, blas_word lda, blas_word stride_a,
                               const void *b, blas_word ldb, blas_word stride_b, cblas_scalar beta, void *c,
                               blas_word ldc, blas_word stride_c, blas_word batch_size) {
    const bool is_wide = has_wide_integers(RETURN_ADDRESS), swaps = layout == CBLAS_ROW_MAJOR;
    const int64_t start = trace_start();
    const gemm_call g = as_column_major(CBLAS_CALL(is_wide));
    gemm_batch batch = {
        .count = word_value(batch_size, is_wide),
        .a_step = word_value(swaps ? stride_b : stride_a, is_wide) * ELEMENT_BYTES,
        .b_step = word_value(swaps ? stride_a : stride_b, is_wide) * ELEMENT_BYTES,
        .c_step = word_value(stride_c, is_wide) * ELEMENT_BYTES,
    };
    const int bad = first_bad_strided(&g, batch.count);
    if (bad != ARGUMENTS_OK)
        brisk_bad_argument(RETURN_ADDRESS, NAME_FAMILY, QUOTE(BRISK_LETTER) "gemm_batch_strided", bad);
    const route_id route = bad == ARGUMENTS_OK ? run_group(&g, &batch) : ROUTE_INVALID;
    trace_gemm(QUOTE(CBLAS(gemm_batch_strided)), &g, batch.count,
               (call_outcome){.route = route, .start = start});
}
