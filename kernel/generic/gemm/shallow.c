/* Products with so short a k that the time goes to writing C. A column of C is written from top to bottom, in
   aligned vectors. One vector at either end covers the rest:

       column      |.......................|
       vectors     [ head ]           [ tail ]      computed first and stored last, since they overlap
                      [   ][   ][   ][   ] */
#include "kernel/generic/gemm/kernels.h"

enum {
    /* A larger C is taken to come from beyond L2, and is prefetched. That would cost a near one a tenth. */
    NEAR_BYTES = 512 << 10,
    AHEAD_BYTES = 2048,
};

/* Constants of a loop. An alpha of 1 or -1 joins B's few elements. Any other `scales` the sums, as in the
   tiles: its product with B could overflow or underflow where the result does not. */
typedef struct {
    use_of_c use;
    bool scales;
    int depth;
} loop_form;

typedef struct {
    const char *a[SHALLOW_DEPTH];
    vec_factor from_b[SHALLOW_DEPTH], alpha, beta;
} column_factors;

/* What multiplies a column of A, conjugated or not, by `sign` times the element at `b`. The products with
   `im` have their parts exchanged once they are summed. */
INLINE vec_factor factor_of(const gemm_terms *t, real sign, const char *b) {
    const real re = sign * real_at(b);
    if (!IS_COMPLEX)
        return (vec_factor){vec_splat(re), vec_zero()};
    const real im = (t->conjugate & CONJUGATE_B ? -sign : sign) * real_at(b + REAL_BYTES);
    return t->conjugate & CONJUGATE_A ? (vec_factor){vec_alternate(re, -re), vec_splat(im)}
                                      : (vec_factor){vec_splat(re), vec_alternate(im, -im)};
}

INLINE vec result_at(loop_form form, const column_factors *f, const char *c, ptrdiff_t at) {
    const bool starts_from_c = form.use == C_ADDED && !form.scales;
    const vec first = IS_COMPLEX ? in_register(vec_load(f->a[0] + at)) : vec_load(f->a[0] + at);
    vec sum = starts_from_c ? vec_fma(first, f->from_b[0].re, vec_load(c + at)) : first * f->from_b[0].re;
    vec crossed = first * f->from_b[0].im;
    UNROLL
    for (int l = 1; l < form.depth; l++) {
        const vec next = IS_COMPLEX ? in_register(vec_load(f->a[l] + at)) : vec_load(f->a[l] + at);
        sum = vec_fma(next, f->from_b[l].re, sum);
        crossed = vec_fma(next, f->from_b[l].im, crossed);
    }
    if (IS_COMPLEX)
        sum += vec_swap_pairs(crossed);
    if (form.scales)
        sum = vec_scale(sum, f->alpha);
    return starts_from_c ? sum : with_c(form.use, sum, c + at, f->beta);
}

/* Pairs of vectors from `at`, while they start before `end`. Returns where it stopped. */
INLINE ptrdiff_t store_pairs(loop_form form, const column_factors *f, char *c, ptrdiff_t at, ptrdiff_t end,
                             prefetch_level level, ptrdiff_t ahead) {
    for (; at < end; at += 2 * VECTOR_BYTES) {
        prefetch_run(level, c + ahead + at, 2 * VECTOR_BYTES);
        vec_store(c + at, result_at(form, f, c, at));
        vec_store(c + at + VECTOR_BYTES, result_at(form, f, c, at + VECTOR_BYTES));
    }
    return at;
}

INLINE void down_columns(use_of_c use, bool scales, int depth, const gemm_terms *t, const char *a,
                         const char *b, char *c, ptrdiff_t m, ptrdiff_t n, bool is_far) {
    const loop_form form = {use, scales, depth};
    const real sign = scales ? 1 : REALS_OF(t->alpha)[0];
    const ptrdiff_t last = m * ELEMENT_BYTES - VECTOR_BYTES, end = last - VECTOR_BYTES;
    /* From `turn` on, the prefetches are for a later column. */
    const ptrdiff_t turn = larger(end - AHEAD_BYTES, 0);
    const ptrdiff_t later = is_far ? larger(AHEAD_BYTES / (m * ELEMENT_BYTES), 1) * t->c_across - turn : 0;
    gemm_terms own; /* which the stores to C cannot alias */
    copy_terms(&own, t);
    column_factors f = {.alpha = vec_factor_of(&own.alpha), .beta = vec_factor_of(&own.beta)};
    UNROLL
    for (int l = 0; l < depth; l++)
        f.a[l] = a + l * own.a_across;
    for (; n > 0; n--, b += own.b_across, c += own.c_across) {
        UNROLL
        for (int l = 0; l < depth; l++)
            f.from_b[l] = factor_of(&own, sign, b + l * own.b_down);
        const vec head = result_at(form, &f, c, 0), tail = result_at(form, &f, c, last);
        ptrdiff_t at = VECTOR_BYTES - (ptrdiff_t)((uintptr_t)c & (VECTOR_BYTES - ELEMENT_BYTES));
        if (is_far) { /* a long run down C has more lines on their way than L1's queue holds */
            at = store_pairs(form, &f, c, at, turn, TO_L2, AHEAD_BYTES);
            at = store_pairs(form, &f, c, at, end, TO_L1, later);
        } else {
            at = store_pairs(form, &f, c, at, end, NO_PREFETCH, 0);
        }
        if (at < last)
            vec_store(c + at, result_at(form, &f, c, at));
        vec_store(c, head);
        vec_store(c + last, tail);
    }
}

static void shallow_in_place(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                             ptrdiff_t n, bool is_far) {
    const bool is_sign = equals(&t->alpha, 1) || equals(&t->alpha, -1);
    UNROLL
    for (int depth = 1; depth <= SHALLOW_DEPTH; depth++) {
        if (depth == t->k && is_sign)
            FOR_USE_OF_C(t, down_columns, false, depth, t, a, b, c, m, n, is_far);
        else if (depth == t->k)
            FOR_USE_OF_C(t, down_columns, true, depth, t, a, b, c, m, n, is_far);
    }
}

/* The rows whose A stays in L1, and so fits the stack. The last piece is not a short one. */
INLINE ptrdiff_t next_rows(const gemm_terms *t, ptrdiff_t left) {
    const ptrdiff_t most = GEMM_STACK_BYTES / ELEMENT_BYTES >> (t->k > 2 ? 2 : t->k - 1);
    return left <= most ? left : smaller(most, round_up(left / 2, LANES));
}

static NOINLINE void shallow_from_copy(const gemm_terms *t, const char *a, const char *b, char *c,
                                       ptrdiff_t m, ptrdiff_t n, bool is_far) {
    _Alignas(CACHE_LINE) char buffer[GEMM_STACK_BYTES];
    gemm_terms copy;
    copy_terms(&copy, t);
    copy.a_across = round_up(m * ELEMENT_BYTES, VECTOR_BYTES);
    KERNEL(gemm_transpose)(buffer, copy.a_across, a, t->a_down, m, t->k);
    shallow_in_place(&copy, buffer, b, c, m, n, is_far);
}

void KERNEL(gemm_shallow)(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                          ptrdiff_t n) {
    const bool is_far = m * n * ELEMENT_BYTES > NEAR_BYTES;
    for (ptrdiff_t rows; m > 0; m -= rows, a += rows * t->a_down, c += rows * ELEMENT_BYTES) {
        rows = next_rows(t, m);
        (t->a_down == ELEMENT_BYTES ? shallow_in_place : shallow_from_copy)(t, a, b, c, rows, n, is_far);
    }
}
