/* ?omatcopy and ?imatcopy, through CBLAS and Fortran, with OpenBLAS's signatures. imatcopy is never
   forwarded: OpenBLAS's can ask for far too much memory, and ends the process when it gets none. */
#include "driver/transpose/transpose.h"
#include "interface/entry/entry.h"
#include "interface/transpose/combination.h"
#include "kernel/transpose_few.h"

#define CBLAS_FIRST int layout, int trans, blas_word rows, blas_word cols, cblas_scalar alpha
#define FORTRAN_FIRST                                                                                        \
    const char *layout, const char *trans, const void *rows, const void *cols, const void *alpha
#define CBLAS_OMATCOPY CBLAS_FIRST, const void *a, blas_word lda, void *b, blas_word ldb
#define FORTRAN_OMATCOPY FORTRAN_FIRST, const void *a, const void *lda, void *b, const void *ldb
#define CBLAS_IMATCOPY CBLAS_FIRST, void *a, blas_word lda, blas_word ldb
#define FORTRAN_IMATCOPY FORTRAN_FIRST, void *a, const void *lda, const void *ldb

EXPORT void CBLAS(omatcopy)(CBLAS_OMATCOPY);
EXPORT void FORTRAN(omatcopy)(FORTRAN_OMATCOPY);
EXPORT void CBLAS(imatcopy)(CBLAS_IMATCOPY);
EXPORT void FORTRAN(imatcopy)(FORTRAN_IMATCOPY);

typedef struct {
    int layout;
    unsigned op;
    ptrdiff_t rows, cols;
    const void *alpha;
    ptrdiff_t lda, ldb;
} matcopy_call;

/* Macros, because a real scalar must stay where its address was taken. */
#define CBLAS_MATCOPY_CALL(is_wide)                                                                          \
    ((matcopy_call){layout, op_of_cblas(trans), word_value(rows, is_wide), word_value(cols, is_wide),        \
                    ADDRESS_OF(alpha), word_value(lda, is_wide), word_value(ldb, is_wide)})
#define FORTRAN_MATCOPY_CALL(is_wide)                                                                        \
    ((matcopy_call){layout_of_letter(*layout), op_of_letter(*trans), integer_at(rows, 0, is_wide),           \
                    integer_at(cols, 0, is_wide), alpha, integer_at(lda, 0, is_wide),                        \
                    integer_at(ldb, 0, is_wide)})

INLINE int layout_of_letter(char letter) {
    return letter == 'C' || letter == 'c'   ? CBLAS_COL_MAJOR
           : letter == 'R' || letter == 'r' ? CBLAS_ROW_MAJOR
                                            : 0;
}

/* A row-major matrix is a column-major one with its sizes exchanged. */
INLINE matrix_copy describe_matrix(const matcopy_call *call) {
    const bool swaps = call->layout == CBLAS_ROW_MAJOR;
    return (matrix_copy){ELEMENT_TYPE,
                         transposes(call->op),
                         swaps ? call->cols : call->rows,
                         swaps ? call->rows : call->cols,
                         call->lda * ELEMENT_BYTES,
                         call->ldb * ELEMENT_BYTES};
}

INLINE int first_bad_argument(const matcopy_call *call, const matrix_copy *m, bool is_in_place) {
    if (!is_layout(call->layout))
        return 1;
    if (call->op >= OP_INVALID)
        return 2;
    if (call->rows < 0)
        return 3;
    if (call->cols < 0)
        return 4;
    if (call->rows == 0 || call->cols == 0)
        return ARGUMENTS_OK;
    if (call->lda < m->rows)
        return 7;
    return call->ldb >= (m->transposes ? m->cols : m->rows) ? ARGUMENTS_OK : is_in_place ? 8 : 9;
}

/* `kind` is a constant. */
INLINE void copy_small(matrix_copy m, const char *a, char *b, bool is_in_place, change_kind kind,
                       bool conjugate, const void *alpha) {
    const bool is_direct = !is_in_place || keeps_its_places(&m);
    if (is_direct && m.rows * m.cols <= FEW_ELEMENTS && (m.transposes || m.rows <= FEW_IN_A_LINE)) {
        const element_change change = element_change_of(kind, conjugate, element_at(alpha));
        if (is_in_place && m.transposes)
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
    if (!is_in_place)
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

INLINE bool is_zero(const void *x) { return is_signed_zero(bits_of(x, 0) | bits_of(x, PARTS - 1)); }

INLINE bool is_one(const void *x) {
    static const real one = 1;
    return bits_of(x, 0) == bits_of(&one, 0) && (!IS_COMPLEX || is_signed_zero(bits_of(x, 1)));
}

/* The short path, for a constant layout and `transposes`. It takes a good call that is not empty, if it is
 * small or has nothing to do.
 */
INLINE bool ran_small_as(matcopy_call call, int layout, bool turns, const void *a, void *b,
                         bool is_in_place) {
    call.layout = layout;
    matrix_copy m = describe_matrix(&call);
    m.transposes = turns;
    if (!LIKELY(m.rows > 0) || !LIKELY(m.cols > 0) || !LIKELY(call.lda >= m.rows) ||
        !LIKELY(call.ldb >= (turns ? m.cols : m.rows)))
        return false;
    const bool conjugate = IS_COMPLEX && conjugates(call.op);
    if (is_in_place && !turns && call.lda == call.ldb && !conjugate && is_one(call.alpha))
        return true;
    if (!LIKELY(is_small_matrix(&m)) || (!is_in_place && are_nearby(&m, a, b)))
        return false;
    if (!is_one(call.alpha)) {
        if (is_zero(call.alpha))
            return false;
        copy_small(m, a, b, is_in_place, CHANGE_SCALE, conjugate, call.alpha);
    } else if (conjugate) {
        copy_small(m, a, b, is_in_place, CHANGE_SIGNS, true, call.alpha);
    } else {
        copy_small(m, a, b, is_in_place, CHANGE_NOTHING, false, call.alpha);
    }
    return true;
}

INLINE bool ran_small_in(matcopy_call call, int layout, const void *a, void *b, bool is_in_place) {
    if (transposes(call.op))
        return ran_small_as(call, layout, true, a, b, is_in_place);
    return call.op < OP_INVALID && ran_small_as(call, layout, false, a, b, is_in_place);
}

/* One copy of the short path for each case costs less time than choosing among the arguments. */
INLINE bool ran_small(matcopy_call call, const void *a, void *b, bool is_in_place) {
    if (call.layout == CBLAS_COL_MAJOR)
        return ran_small_in(call, CBLAS_COL_MAJOR, a, b, is_in_place);
    return call.layout == CBLAS_ROW_MAJOR && ran_small_in(call, CBLAS_ROW_MAJOR, a, b, is_in_place);
}

static bool is_forwarded(forwarding *forward) {
    const blas_library *library =
        brisk_settings()->route == ROUTE_FALLBACK ? brisk_fallback_for(forward, true) : NULL;
    forward->function = library ? library->routines[forward->routine] : NULL;
    return forward->function;
}

static route_id run_any(const matcopy_call *call, const void *a, void *b, bool is_in_place,
                        blas_call *entry) {
    const matrix_copy m = describe_matrix(call);
    if (is_refused(entry, is_in_place ? QUOTE(BRISK_LETTER) "imatcopy" : QUOTE(BRISK_LETTER) "omatcopy",
                   first_bad_argument(call, &m, is_in_place)))
        return ROUTE_INVALID;
    if (m.rows == 0 || m.cols == 0)
        return ROUTE_TRIVIAL;
    transpose_operands o = {.a = a, .b = b};
    describe_combination(&o.how, call->alpha, NULL, conjugates(call->op));
    if (equals(&o.how.alpha, 0)) {
        const gemm_terms zeroing = {.c_across = m.b_step};
        brisk_active_kernels->gemm[ELEMENT_TYPE]->scale(
            &zeroing, NULL, NULL, b, m.transposes ? m.cols : m.rows, m.transposes ? m.rows : m.cols);
        return ROUTE_TRIVIAL;
    }
    if (is_in_place)
        return brisk_copy_matrix_in_place(&m, b, change_of(&o.how));
    if (is_forwarded(&entry->forward))
        return ROUTE_FALLBACK;
    if (are_nearby(&m, a, b))
        return brisk_copy_matrix_nearby(&m, &o);
    keep_output(entry, (output_matrix){b, m.transposes ? m.cols : m.rows, m.transposes ? m.rows : m.cols,
                                       m.b_step, MOVED});
    return brisk_copy_matrix(&m, &o);
}

static void end_matcopy(const char *routine, const matcopy_call *call, blas_call *entry) {
    if (end_call(entry))
        brisk_trace(entry->outcome, "%s %s %c rows=%td cols=%td", routine, name_of_layout(call->layout),
                    letter_of_op(call->op), call->rows, call->cols);
}

static NOINLINE void cblas_general(CBLAS_OMATCOPY, const void *caller) {
    const bool is_wide = has_wide_integers(caller);
    const matcopy_call call = CBLAS_MATCOPY_CALL(is_wide);
    blas_call entry;
    begin_call(&entry, ROUTINE_OMATCOPY, false, caller);
    entry.outcome.route = run_any(&call, a, b, false, &entry);
    if (other_library_runs(&entry))
        ((void (*)(CBLAS_OMATCOPY))entry.forward.function)(layout, trans, rows, cols, alpha, a, lda,
                                                           other_output(&entry, b), other_word(&entry, ldb));
    end_matcopy(QUOTE(CBLAS(omatcopy)), &call, &entry);
}

static NOINLINE void fortran_general(FORTRAN_OMATCOPY, const void *caller) {
    const bool is_wide = has_wide_integers(caller);
    const matcopy_call call = FORTRAN_MATCOPY_CALL(is_wide);
    blas_call entry;
    begin_call(&entry, ROUTINE_OMATCOPY, true, caller);
    entry.outcome.route = run_any(&call, a, b, false, &entry);
    if (other_library_runs(&entry))
        ((void (*)(FORTRAN_OMATCOPY, size_t, size_t))entry.forward.function)(
            layout, trans, rows, cols, alpha, a, lda, other_output(&entry, b),
            other_integer(&entry, ldb, is_wide), 1, 1);
    end_matcopy(QUOTE(FORTRAN(omatcopy)), &call, &entry);
}

void CBLAS(omatcopy)(CBLAS_OMATCOPY) {
    if (!LIKELY(may_take_short_path(RETURN_ADDRESS) && ran_small(CBLAS_MATCOPY_CALL(false), a, b, false)))
        cblas_general(layout, trans, rows, cols, alpha, a, lda, b, ldb, RETURN_ADDRESS);
}

void FORTRAN(omatcopy)(FORTRAN_OMATCOPY) {
    if (!LIKELY(may_take_short_path(RETURN_ADDRESS) && ran_small(FORTRAN_MATCOPY_CALL(false), a, b, false)))
        fortran_general(layout, trans, rows, cols, alpha, a, lda, b, ldb, RETURN_ADDRESS);
}

static void run_in_place(const char *routine, matcopy_call call, void *a, const void *caller) {
    blas_call entry;
    begin_call(&entry, ROUTINE_OMATCOPY, false, caller); /* whose fallback is never used */
    entry.outcome.route = run_any(&call, a, a, true, &entry);
    end_matcopy(routine, &call, &entry);
}

static NOINLINE void cblas_general_in_place(CBLAS_IMATCOPY, const void *caller) {
    const bool is_wide = has_wide_integers(caller);
    run_in_place(QUOTE(CBLAS(imatcopy)), CBLAS_MATCOPY_CALL(is_wide), a, caller);
}

static NOINLINE void fortran_general_in_place(FORTRAN_IMATCOPY, const void *caller) {
    const bool is_wide = has_wide_integers(caller);
    run_in_place(QUOTE(FORTRAN(imatcopy)), FORTRAN_MATCOPY_CALL(is_wide), a, caller);
}

void CBLAS(imatcopy)(CBLAS_IMATCOPY) {
    if (!LIKELY(may_take_short_path(RETURN_ADDRESS) && ran_small(CBLAS_MATCOPY_CALL(false), a, a, true)))
        cblas_general_in_place(layout, trans, rows, cols, alpha, a, lda, ldb, RETURN_ADDRESS);
}

void FORTRAN(imatcopy)(FORTRAN_IMATCOPY) {
    if (!LIKELY(may_take_short_path(RETURN_ADDRESS) && ran_small(FORTRAN_MATCOPY_CALL(false), a, a, true)))
        fortran_general_in_place(layout, trans, rows, cols, alpha, a, lda, ldb, RETURN_ADDRESS);
}
