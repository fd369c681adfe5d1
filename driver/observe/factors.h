/* What the judges of LAPACK's routines share. Rounding can decide between two pivots, and then two right
   answers have nothing in common. So each library's answer is put back into the problem, and must leave a
   small residual. The other library is held to account only on tame input: some overflow in the reciprocal of
   a tiny pivot. */
#ifndef BRISK_OBSERVE_FACTORS_H
#define BRISK_OBSERVE_FACTORS_H

#include "driver/observe/number.h"

static inline ptrdiff_t integer_in(matrix_view v, ptrdiff_t i) {
    const void *address = address_in(v, i, 0);
    return v.down == sizeof(int64_t) ? (ptrdiff_t) * (const int64_t *)address : *(const int *)address;
}

static inline number conjugate_of(number x) { return (number){x.re, -x.im}; }
static inline double modulus_of(number x) {
    const double size = size_of(x), re = size == 0 ? 0 : x.re / size, im = size == 0 ? 0 : x.im / size;
    return size * __builtin_sqrt(re * re + im * im);
}

/* Whether all elements of that part are so far from the ends of the range that elimination cannot overflow by
   its order alone. If not, libraries may differ at will. */
static inline bool is_tame(element_type type, matrix_view v, unsigned part) {
    const double root = is_single(type) ? 0x1p50 : 0x1p480;
    for (ptrdiff_t j = 0; j < v.cols; j++) {
        for (ptrdiff_t i = first_row_in(part, j); i < end_row_in(part, j, v.rows); i++) {
            const double size = size_of(number_in(type, v, i, j));
            if (size != 0 && !(size < root && size > 1 / root))
                return false;
        }
    }
    return true;
}

typedef struct {
    ptrdiff_t i, j; /* where an answer is wrong; i is negative if nowhere */
} place;
#define NOWHERE ((place){-1, 0})

static inline verdict verdict_at(const evidence *e, place fault) {
    return fault.i < 0 ? (verdict){.kind = AGREES} : differs_at(e, fault.i, fault.j);
}

/* Entry (i, j) of one factor, within its triangle. */
static inline number factor_entry(element_type type, const factored_matrix *f, bool is_upper, ptrdiff_t i,
                                  ptrdiff_t j) {
    const unsigned factor = is_upper ? f->upper : f->lower;
    if (!factor || (i == j && factor & FACTOR_UNIT))
        return (number){i == j, 0};
    const matrix_view stored = {(char *)f->a, f->n, f->n, bytes_of(type), f->across};
    const number x = number_in(type, factor & FACTOR_TURNED ? transpose_of(stored) : stored, i, j);
    return factor & FACTOR_CONJUGATED ? conjugate_of(x) : x;
}

#endif
