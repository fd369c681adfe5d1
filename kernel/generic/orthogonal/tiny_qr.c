/* The QR factorization of a few rows and columns, in scalars: sums across a vector's lanes would take longer
   than all its arithmetic. */
/* Built for: real types, in few registers. */
#include "kernel/generic/orthogonal/iteration.h"
#include "kernel/generic/orthogonal/padded.h"

/* Each column is multiplied by the pivot's as that stands, while its length is still being found. */
INLINE bool factor(real a[][TINY_QR_ORDER], real *tau, int rows, ptrdiff_t of_a, ptrdiff_t cols) {
    UNROLL
    for (int k = 0; k < rows - 1; k++) {
        if (k == of_a)
            break;
        real *const x = a[k], below = x[k + 1] * x[k + 1];
        UNROLL
        for (int i = k + 2; i < rows; i++)
            below += x[i] * x[i];
        if (!LIKELY(below > LEAST_ROOT && x[k] != 0))
            return false;
        const real length = root_of(x[k] * x[k] + below), sign = with_sign_of(1, x[k]),
                   reach = real_magnitude(x[k]) + length, scale = sign / reach;
        tau[k] = reach / length;
        for (ptrdiff_t j = k + 1; j < cols; j++) {
            real *const y = a[j], dot = x[k + 1] * y[k + 1];
            UNROLL
            for (int i = k + 2; i < rows; i++)
                dot += x[i] * y[i];
            const real change = tau[k] * (y[k] + dot * scale);
            y[k] -= change;
            UNROLL
            for (int i = k + 1; i < rows; i++)
                y[i] -= change * (x[i] * scale);
        }
        x[k] = -sign * length;
        UNROLL
        for (int i = k + 1; i < rows; i++)
            x[i] *= scale;
    }
    tau[rows - 1] = 0;
    return true;
}

static bool has_dependent_column(real r[][TINY_QR_ORDER], ptrdiff_t cols) {
    for (ptrdiff_t j = 1; j < cols; j++)
        for (ptrdiff_t i = 0; i < j; i++)
            if (real_magnitude(r[j][i]) * DEPENDENCE >= real_magnitude(r[j][j]))
                return true;
    return false;
}

/* B's columns follow A's. */
INLINE char *column_in(const qr_problem *p, ptrdiff_t j) {
    return j < p->a.cols ? address_in(p->a, 0, j) : address_in(p->b, 0, j - p->a.cols);
}

INLINE ptrdiff_t through_copy(const qr_problem *p, int rows) {
    const ptrdiff_t of_a = p->a.cols, cols = of_a + p->b.cols;
    real a[2 * TINY_QR_ORDER][TINY_QR_ORDER], tau[TINY_QR_ORDER];
    real_unsigned least = ~(real_unsigned)0, most = 0; /* of the columns' largest entries */
    for (ptrdiff_t j = 0; j < cols; j++) {
        const char *const from = column_in(p, j);
        real_unsigned largest = 0;
        UNROLL
        for (int i = 0; i < rows; i++) {
            a[j][i] = real_at(from + i * REAL_BYTES);
            largest = size_bits(a[j][i]) > largest ? size_bits(a[j][i]) : largest;
        }
        least = largest < least ? largest : least;
        most = largest > most ? largest : most;
    }
    if (!LIKELY(is_moderate(magnitude_of_bits(least)) && is_moderate(magnitude_of_bits(most)) &&
                factor(a, tau, rows, of_a, cols)) ||
        (p->solves && has_dependent_column(a, of_a)))
        return DECLINED;
    for (ptrdiff_t j = 0; j < cols; j++) {
        char *const to = column_in(p, j);
        UNROLL
        for (int i = 0; i < rows; i++)
            *(unaligned_real *)(to + i * REAL_BYTES) = a[j][i];
        if (j < rows && j < of_a)
            *(unaligned_real *)(p->tau + j * REAL_BYTES) = tau[j];
    }
    return 0;
}

ptrdiff_t KERNEL(tiny_qr)(const qr_problem *p) {
    return p->a.rows == 2 ? through_copy(p, 2) : p->a.rows == 3 ? through_copy(p, 3) : through_copy(p, 4);
}
