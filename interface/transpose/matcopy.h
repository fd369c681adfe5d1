/* What ?omatcopy and ?imatcopy share. Their signatures are OpenBLAS's. The including file defines
   IS_IN_PLACE, and its row. */
#include "driver/gemm/gemm.h"
#include "driver/transpose/transpose.h"
#include "interface/transpose/combination.h"
#include "kernel/transpose_few.h"

#define NAMES WITH_CBLAS
#define OWN_SHORT_PATH

/* A is stored as COUNT lines of LENGTH elements each. An empty matrix may have any leading dimension. */
#define LENGTH (layout == ROW_MAJOR ? cols : rows)
#define COUNT (layout == ROW_MAJOR ? rows : cols)
#define B_LENGTH (transposes(trans) ? COUNT : LENGTH)
#define B_COUNT (transposes(trans) ? LENGTH : COUNT)
#define UNLESS_EMPTY(least) (rows == 0 || cols == 0 ? PTRDIFF_MIN : (least))
#define FIRST_ARGUMENTS(X) X(LAYOUT, layout) X(OP, trans) X(SIZE, rows) X(SIZE, cols) X(SCALAR, alpha)
#include "interface/entry/call.h"

/* Here a bad argument keeps its own number in either layout. */
INLINE call as_column_major(call g) { return g; }

#if IS_IN_PLACE
INLINE char *output_of(const call *g) { return g->a; }
#else
INLINE char *output_of(const call *g) { return g->b; }
#endif

INLINE matrix_copy describe_matrix(const call *g, unsigned layout, bool turns) {
    const ptrdiff_t rows = g->rows, cols = g->cols;
    return (matrix_copy){ELEMENT_TYPE, turns, LENGTH, COUNT, g->lda * ELEMENT_BYTES, g->ldb * ELEMENT_BYTES};
}

/* `kind` is a constant. */
INLINE void copy_small(matrix_copy m, const char *a, char *b, change_kind kind, bool conjugate,
                       const void *alpha) {
    const bool is_direct = !IS_IN_PLACE || keeps_its_places(&m);
    if (is_direct && m.rows * m.cols <= FEW_ELEMENTS && (m.transposes || m.rows <= FEW_IN_A_LINE)) {
        const element_change change = element_change_of(kind, conjugate, element_at(alpha));
        if (IS_IN_PLACE && m.transposes)
            exchange_few(b, m.b_step, m.rows, change);
        else
            move_few(a, m.a_step, b, m.transposes ? ELEMENT_BYTES : m.b_step,
                     m.transposes ? m.b_step : ELEMENT_BYTES, m.cols, m.rows, change);
        return;
    }
    combination how;
    const combination *change = kind == CHANGE_NOTHING ? NULL : &how;
    how.conjugates = conjugate;
    how.scales = kind == CHANGE_SCALE;
    read_scalar(&how.alpha, alpha);
    if (!IS_IN_PLACE)
        copy_directly(&m, a, b, change);
    else if (is_direct)
        copy_directly_in_place(&m, b, change);
    else
        brisk_copy_matrix_in_place(&(matrix_copy){m.type, m.transposes, m.rows, m.cols, m.a_step, m.b_step},
                                   b, change);
}

/* These compare bits, which takes fewer instructions than comparing numbers that may be NaN. */
INLINE real_bits bits_of(const void *x, int part) {
    real_bits bits;
    memcpy(&bits, (const char *)x + part * REAL_BYTES, sizeof bits);
    return bits;
}

INLINE bool is_signed_zero(real_bits bits) { return (uint64_t)bits << (65 - 8 * REAL_BYTES) == 0; }

INLINE bool has_bits_of_zero(const void *x) { return is_signed_zero(bits_of(x, 0) | bits_of(x, PARTS - 1)); }

INLINE bool has_bits_of_one(const void *x) {
    static const real one = 1;
    return bits_of(x, 0) == bits_of(&one, 0) && (!IS_COMPLEX || is_signed_zero(bits_of(x, 1)));
}

/* For a constant layout and `turns`. Takes a good call that is not empty, if it is small or has nothing to
 * do. */
INLINE bool ran_small_as(const call *g, unsigned layout, bool turns) {
    const matrix_copy m = describe_matrix(g, layout, turns);
    const char *const a = g->a;
    char *const b = output_of(g);
    if (!LIKELY(m.rows > 0) || !LIKELY(m.cols > 0) || !LIKELY(g->lda >= m.rows) ||
        !LIKELY(g->ldb >= (turns ? m.cols : m.rows)))
        return false;
    const bool conjugate = IS_COMPLEX && conjugates(g->trans);
    if (IS_IN_PLACE && !turns && g->lda == g->ldb && !conjugate && has_bits_of_one(g->alpha))
        return true;
    if (!LIKELY(is_small_matrix(&m)) || (!IS_IN_PLACE && are_nearby(&m, a, b)))
        return false;
    if (!has_bits_of_one(g->alpha)) {
        if (has_bits_of_zero(g->alpha))
            return false;
        copy_small(m, a, b, CHANGE_SCALE, conjugate, g->alpha);
    } else if (conjugate) {
        copy_small(m, a, b, CHANGE_SIGNS, true, g->alpha);
    } else {
        copy_small(m, a, b, CHANGE_NOTHING, false, g->alpha);
    }
    return true;
}

INLINE bool ran_small_in(const call *g, unsigned layout) {
    if (transposes(g->trans))
        return ran_small_as(g, layout, true);
    return g->trans < OP_INVALID && ran_small_as(g, layout, false);
}

/* One copy of the short path for each case costs less time than choosing among the arguments. */
INLINE bool ran_small(const call *g) {
    if (g->layout == COLUMN_MAJOR)
        return ran_small_in(g, COLUMN_MAJOR);
    return g->layout == ROW_MAJOR && ran_small_in(g, ROW_MAJOR);
}

INLINE route_id run(const call *g, call_site *site) {
    const matrix_copy m = describe_matrix(g, g->layout, transposes(g->trans));
    transpose_operands o = {.a = g->a, .b = output_of(g)};
    if (m.rows == 0 || m.cols == 0)
        return ROUTE_TRIVIAL;
    describe_combination(&o.how, g->alpha, NULL, conjugates(g->trans));
    if (is_zero_at(g->alpha)) {
        scale_columns(ELEMENT_TYPE, g->alpha, o.b, m.transposes ? m.cols : m.rows,
                      m.transposes ? m.rows : m.cols, m.b_step);
        return ROUTE_TRIVIAL;
    }
    if (IS_IN_PLACE)
        return brisk_copy_matrix_in_place(&m, o.b, change_of(&o.how));
    if (brisk_forwards(site, BEATS_ALL))
        return ROUTE_FALLBACK;
    return are_nearby(&m, o.a, o.b) ? brisk_copy_matrix_nearby(&m, &o) : brisk_copy_matrix(&m, &o);
}
