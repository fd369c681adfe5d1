/* cblas_?gemm_batch and cblas_?gemm_batch_strided, with oneMKL's signatures. They are never forwarded:
   OpenBLAS 0.3.21 lacks them, and 0.3.34 crashes in them. */
#include "interface/entry/xerbla.h"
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

/* Also readies the library. */
static integer_width width_of(const exported_symbol *symbol, const void *caller) {
    brisk_gemm_prepare();
    return brisk_call_width(symbol, caller);
}

static void describe_group(text_builder *text, const ptrdiff_t *n, const void *unused) {
    (void)unused;
    append(text, "%s %c%c m=%td n=%td k=%td count=%td", n[0] == ROW_MAJOR ? "row" : "col",
           letter_of_flag(KIND_OP, n[1]), letter_of_flag(KIND_OP, n[2]), n[3], n[4], n[5], n[6]);
}

static void trace_group(const char *routine, const call *column_major, ptrdiff_t count,
                        call_outcome outcome) {
    if (!brisk_observers()->traces)
        return;
    const call g = as_column_major(*column_major); /* a second swap gives the caller's sizes back */
    const ptrdiff_t integers[] = {g.layout, g.trans_a, g.trans_b, g.m, g.n, g.k, count};
    brisk_trace_shape(&outcome,
                      &(call_shape){routine, brisk_key_of_name(routine), integers, COUNT_OF(integers),
                                    describe_group, NULL},
                      false);
}

/* `batch` has all but its first problem, which comes from `g`. */
static route_id run_group(const call *g, gemm_batch *batch) {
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
    unsigned layout;
    const int *trans_a, *trans_b;
    const void *m, *n, *k, *lda, *ldb, *ldc;
    const char *alpha, *beta;
} group_arrays;

static call group_call(const group_arrays *all, ptrdiff_t i) {
    return as_column_major((call){
        .layout = all->layout,
        .trans_a = flag_of_cblas(KIND_OP, all->trans_a[i]),
        .trans_b = flag_of_cblas(KIND_OP, all->trans_b[i]),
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
    if (all->layout > COLUMN_MAJOR)
        return 0;
    if (groups < 0)
        return POSITION_GROUP_COUNT;
    for (ptrdiff_t i = 0; i < groups; i++) {
        const call g = group_call(all, i);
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
    static const exported_symbol symbol = {.name = QUOTE(CBLAS(gemm_batch))};
    const integer_width width = width_of(&symbol, RETURN_ADDRESS);
    const unsigned order = flag_of_cblas(KIND_LAYOUT, layout);
    const bool is_wide = width == WIDTH_64, swaps = order == ROW_MAJOR;
    const group_arrays all = {is_wide, order, trans_a, trans_b, m, n, k, lda, ldb, ldc, alpha, beta};
    const ptrdiff_t groups = word_value(group_count, is_wide);
    /* Without the integers' width, nothing tells where the second group's sizes are. */
    const bool is_unreadable = width == WIDTH_UNKNOWN && groups > 1;
    if (is_unreadable)
        brisk_report(QUOTE(CBLAS(gemm_batch)) " takes only one group here: " WHY_WIDTH_IS_UNKNOWN);
    const int bad = is_unreadable ? POSITION_GROUP_COUNT : first_bad_in_groups(&all, groups, group_size);
    if (bad != ARGUMENTS_OK) {
        brisk_bad_argument(RETURN_ADDRESS, STANDARD_NAMES, QUOTE(BRISK_LETTER) "gemm_batch", bad);
        return;
    }
    for (ptrdiff_t i = 0, done = 0; i < groups; i++) {
        const int64_t start = trace_start();
        const call g = group_call(&all, i);
        gemm_batch batch = {.count = integer_at(group_size, i, is_wide)};
        if (batch.count > 0) { /* a list may be NULL where it is not read */
            batch.a_list = a && b ? (swaps ? b : a) + done : NULL;
            batch.b_list = a && b ? (swaps ? a : b) + done : NULL;
            batch.c_list = c ? c + done : NULL;
        }
        trace_group(QUOTE(CBLAS(gemm_batch)), &g, batch.count,
                    (call_outcome){.route = run_group(&g, &batch), .start = start});
        done += batch.count;
    }
}

static int first_bad_strided(const call *g, ptrdiff_t count) {
    const int bad = first_bad_argument(g);
    if (bad == ARGUMENTS_OK)
        return count < 0 ? STRIDED_POSITION_COUNT : ARGUMENTS_OK;
    return bad == AT_ldb ? STRIDED_POSITION_LDB : bad == AT_ldc ? STRIDED_POSITION_LDC : bad;
}

void CBLAS(gemm_batch_strided)(int layout, int trans_a, int trans_b, blas_word m, blas_word n, blas_word k,
                               cblas_scalar alpha, const void *a, blas_word lda, blas_word stride_a,
                               const void *b, blas_word ldb, blas_word stride_b, cblas_scalar beta, void *c,
                               blas_word ldc, blas_word stride_c, blas_word batch_size) {
    static const exported_symbol symbol = {.name = QUOTE(CBLAS(gemm_batch_strided))};
    const bool is_wide = width_of(&symbol, RETURN_ADDRESS) == WIDTH_64;
    const int64_t start = trace_start();
    const argument given[] = {{layout},
                              {trans_a},
                              {trans_b},
                              {m},
                              {n},
                              {k},
                              {.SCALAR_MEMBER = alpha},
                              {.pointer = a},
                              {lda},
                              {.pointer = b},
                              {ldb},
                              {.SCALAR_MEMBER = beta},
                              {.pointer = c},
                              {ldc}};
    const call g = as_column_major(decode((arrival){given, false, is_wide}));
    const bool swaps = g.layout == ROW_MAJOR;
    gemm_batch batch = {
        .count = word_value(batch_size, is_wide),
        .a_step = word_value(swaps ? stride_b : stride_a, is_wide) * ELEMENT_BYTES,
        .b_step = word_value(swaps ? stride_a : stride_b, is_wide) * ELEMENT_BYTES,
        .c_step = word_value(stride_c, is_wide) * ELEMENT_BYTES,
    };
    const int bad = first_bad_strided(&g, batch.count);
    if (bad != ARGUMENTS_OK)
        brisk_bad_argument(RETURN_ADDRESS, STANDARD_NAMES, QUOTE(BRISK_LETTER) "gemm_batch_strided", bad);
    const route_id route = bad == ARGUMENTS_OK ? run_group(&g, &batch) : ROUTE_INVALID;
    trace_group(QUOTE(CBLAS(gemm_batch_strided)), &g, batch.count,
                (call_outcome){.route = route, .start = start});
}
