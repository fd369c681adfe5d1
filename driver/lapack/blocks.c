#include "driver/lapack/blocks.h"

#include "driver/runtime/scratch.h"
#include "driver/threads/threads.h"

_Static_assert(SMALL_ROOM_BYTES <= MODEST_SCRATCH, "a small call takes no huge page");

char *brisk_room_for(element_type type, const matrix_view *a) {
    return brisk_modest_scratch(larger(room_bytes(type, a->rows, a->cols), SMALL_ROOM_BYTES));
}

bool brisk_leaves_to_lapack(call_site *site, bool is_small, tuned_route route, element_type type,
                            ptrdiff_t work) {
    if (is_small)
        return brisk_forwards(site, BEATS_NONE);
    /* A LAPACK that the program has loaded is still found, for what is unusual. */
    if (brisk_settings()->has_no_fallback && site->forced == ROUTE_AUTO)
        return false;
    const int threads = route == TUNED_GECON ? brisk_threads_for(work / 4 * bytes_of(type), SERIAL_BYTES)
                                             : brisk_threads_for_work(type, work);
    /* On AVX2, OpenBLAS's products equal ours, and its threads wait less for a panel. */
    enum { MOST_THREADED_WORK = 1 << 30 };
    const bool is_behind = threads > 1 && work > MOST_THREADED_WORK && has_short_vectors(type);
    return forwards_large(site,
                          &(large_call){route, type, work, threads, is_behind ? BEATS_NONE : BEATS_OPENBLAS});
}

bool brisk_is_ordinary_triangle(element_type type, matrix_view a, bool is_lower) {
    bool is_ordinary = true;
    for (ptrdiff_t j = 0; j < a.rows - 1 && is_ordinary; j++) {
        const matrix_view column =
            is_lower ? submatrix_of(a, j + 1, j, a.rows - j - 1, 1) : submatrix_of(a, 0, j + 1, j + 1, 1);
        is_ordinary = kernels_of(type)->is_ordinary(&column);
    }
    return is_ordinary;
}

void brisk_apply_factor(element_type type, factor_use use, const factored_matrix *f, bool is_upper,
                        matrix_view x) {
    triangle_problem p = {triangle_of_factor(type, f, is_upper),
                          address_in(x, is_upper ? x.rows - 1 : 0, 0),
                          is_upper ? -x.down : x.down,
                          x.across,
                          x.cols,
                          use == SOLVE};
    p.t.alpha = real_scalar(type, use == MULTIPLY_AND_NEGATE ? -1 : 1);
    brisk_apply_triangle(type, &p, NULL);
}

typedef struct {
    element_type type;
    const matrix_view *a;
    pivot_list pivots;
    ptrdiff_t first, end, parts;
} exchanges;

static void exchange_in_part(const void *context, ptrdiff_t index) {
    const exchanges *e = context;
    kernels_of(e->type)->exchange_rows((matrix_view[]){share_of_columns(*e->a, index, e->parts)}, e->pivots,
                                       e->first, e->end);
}

void brisk_exchange_rows(element_type type, const matrix_view *a, pivot_list pivots, ptrdiff_t first,
                         ptrdiff_t end) {
    enum { EXCHANGES_PER_THREAD = 30000 };
    const int threads = brisk_threads_for(a->cols * larger(end - first, first - end), EXCHANGES_PER_THREAD);
    brisk_parallel_for(threads, threads, exchange_in_part,
                       &(exchanges){type, a, pivots, first, end, threads});
}

static gemm_terms terms_of(element_type type, float sign, matrix_view c, matrix_view a, matrix_view b) {
    return (gemm_terms){a.cols,       a.down, a.across, b.down, b.across, c.across, real_scalar(type, sign),
                        one_of(type), 0};
}

void brisk_multiply_blocks(element_type type, const product *p) {
    const bool turns = p->c.down != bytes_of(type);
    const matrix_view c = turns ? transpose_of(p->c) : p->c, a = turns ? transpose_of(p->b) : p->a,
                      b = turns ? transpose_of(p->a) : p->b;
    gemm_problem whole = {terms_of(type, p->alpha, c, a, b), c.rows, c.cols, a.data, b.data, c.data};
    whole.terms.beta = real_scalar(type, p->beta);
    if (type != real_type_of(type))
        whole.terms.conjugate = turns ? swapped_conjugation(p->conjugate) : p->conjugate;
    if (c.rows > 0 && c.cols > 0 && a.cols > 0)
        brisk_gemm(type, &whole, NULL);
}

void brisk_add_square(element_type type, float sign, matrix_view c, bool is_lower, matrix_view a,
                      bool turns) {
    const bool is_complex = type != real_type_of(type);
    const matrix_view left = turns ? transpose_of(a) : a;
    rank_update p = {.products = {{terms_of(type, sign, c, left, transpose_of(left)), a.data, a.data}},
                     .c = c.data,
                     .n = c.rows,
                     .count = 1,
                     .is_lower = is_lower,
                     .is_hermitian = is_complex};
    p.products->terms.conjugate = !is_complex ? 0 : turns ? CONJUGATE_A : CONJUGATE_B;
    brisk_rank_update(type, &p, NULL);
}
