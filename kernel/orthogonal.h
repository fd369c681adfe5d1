/* The contracts of the kernels that work by reflections and rotations: QR, symmetric eigenproblems and the
   SVD. Part of kernel.h.

   Each takes the steps that the reference LAPACK takes, so that its vectors have the same signs. Each works
   on copies in a `room` of the size that its problem's room_of function gives, and returns LAPACK's info, or
   DECLINED if its input is not moderate. Either step of a matrix may be any multiple of an element. */
#ifndef BRISK_ORTHOGONAL_H
#define BRISK_ORTHOGONAL_H

#include "kernel/factor.h"

// clang-format off
#define ORTHOGONAL_KERNELS(X) \
    X(tiny_qr, REAL_IN_FEW_REGISTERS) \
    X(is_moderate, ALL_TYPES) X(qr, ALL_TYPES) X(form_q, ALL_TYPES) X(apply_q, ALL_TYPES) \
    X(tridiagonalise, ALL_TYPES) X(tridiagonal_eigen, ALL_TYPES) X(eigen, ALL_TYPES) \
    X(bidiagonalise, ALL_TYPES) X(bidiagonal_svd, ALL_TYPES) X(svd, ALL_TYPES)
// clang-format on

/* Whether the largest entry is 0, or else finite and so near 1 that sums of squares neither overflow nor
   vanish: within 2^40 times for floats, and 2^400 for doubles. The columns are contiguous. */
typedef bool is_moderate_kernel(const matrix_view *a);

/* A kernel that `may_doubt` returns this in place of DECLINED, for input on which the answer hangs on the
   very operations that the caller's LAPACK and BLAS would make:

   - The sign of a reflector's first entry is that of a zero, and the input has a -0, as -A has. Libraries
   keep or lose that sign as they skip or add their products by zero.
   - For least squares, a column depends on the others within rounding. The caller's LAPACK may find it to be
   0, and programs count on the error that follows. */
enum { DOUBTFUL = -2 };

/* The room that a copy takes. */
INLINE ptrdiff_t copy_bytes(element_type type, ptrdiff_t rows, ptrdiff_t cols) {
    enum { BEYOND_ANY_ROOM = 1 << 24 };
    return copy_step(smaller(rows, BEYOND_ANY_ROOM) * bytes_of(type)) * smaller(cols, BEYOND_ANY_ROOM);
}

/* ---- QR ---- */

/* Q is the product of a reflector I - tau v v' for each column, from the first on, where ' also conjugates.
   Column j holds its v below the diagonal. On the diagonal v is 1, and above it 0. */
typedef struct {
    matrix_view v;
    char *tau;
    ptrdiff_t tau_step;
} reflectors;

/* A = Q R, in LAPACK's storage: R replaces the upper triangle. Then B is replaced by Q' B. B has no say in
 * how A is rounded, since programs compare gels's factors with geqrf's. */
typedef struct {
    matrix_view a;
    char *tau;
    matrix_view b;      /* no columns for geqrf */
    bool is_a_moderate; /* it is part of a matrix that is known to be, and is never declined */
    bool solves;        /* it is for least squares */
    bool is_conjugated; /* the memory holds the conjugate of A, and of its factors */
} qr_problem;

typedef ptrdiff_t qr_kernel(const qr_problem *p, char *room, bool may_doubt);

/* For a real A of at least two rows. Neither it nor B has more than TINY_QR_ORDER rows or columns. It also
 * declines a column that is faint, reduced already, or 0 on the diagonal, and one that qr would doubt. */
typedef ptrdiff_t tiny_qr_kernel(const qr_problem *p);
enum { TINY_QR_ORDER = 4 };

INLINE ptrdiff_t room_of_qr(element_type type, const qr_problem *p) {
    return copy_bytes(type, p->a.rows, p->a.cols + p->b.cols);
}

/* A, whose first `count` columns hold reflectors, becomes as many of the first columns of their Q. */
typedef struct {
    matrix_view a;
    char *tau;
    ptrdiff_t count;
} form_q_problem;

typedef ptrdiff_t form_q_kernel(const form_q_problem *p, char *room);

INLINE ptrdiff_t room_of_form_q(element_type type, const form_q_problem *p) {
    return copy_bytes(type, p->a.rows, p->a.cols);
}

/* C is multiplied by Q or by Q'. */
typedef struct {
    reflectors q;
    matrix_view c;
    bool is_from_right, is_adjoint;
    bool are_moderate, is_v_conjugated; /* as for qr */
    char *work;                         /* for its driver: an element for each vector of C */
} apply_q_problem;

typedef ptrdiff_t apply_q_kernel(const apply_q_problem *p, char *room);

INLINE ptrdiff_t room_of_apply_q(element_type type, const apply_q_problem *p) {
    return copy_bytes(type, p->q.v.rows, p->q.v.cols) + copy_bytes(type, p->c.rows, p->c.cols);
}

/* ---- Two diagonals ---- */

/* A real matrix that is symmetric and tridiagonal, or else bidiagonal. */
typedef struct {
    char *d, *e; /* the diagonal's n reals, and the n - 1 beside it */
    ptrdiff_t n;
} diagonals;

/* The room in which rotations wait until a strip of their matrix can take many of them at once. */
INLINE ptrdiff_t waiting_bytes(ptrdiff_t n) {
    enum { ROTATION_BYTES = 16, SWEEPS = 24, MOST = 1 << 20 };
    return round_up(smaller((n + 2) * ROTATION_BYTES * SWEEPS, larger(MOST, (n + 2) * ROTATION_BYTES)),
                    CACHE_LINE);
}

/* The same, and that of the strip, for a matrix of n columns that is rotated where it lies. */
enum { STRIP_BYTES = 4 * CACHE_LINE };
INLINE ptrdiff_t rotation_bytes(ptrdiff_t n) { return waiting_bytes(n) + (STRIP_BYTES + CACHE_LINE) * n; }

/* ---- Hermitian matrices ---- */

/* One triangle of A = Q T Q' is replaced by Q's reflectors, as sytrd leaves them. */
typedef struct {
    matrix_view a;
    bool is_lower;
    diagonals t;
    char *tau;
} tridiagonalise_problem;

typedef ptrdiff_t tridiagonalise_kernel(const tridiagonalise_problem *p, char *room, bool may_doubt);

/* An upper triangle is a lower one, and its reflectors those of a lower one, if seen from the last entry. */
INLINE matrix_view mirror_of(matrix_view a) {
    return transpose_of(upside_down(transpose_of(upside_down(a))));
}

INLINE ptrdiff_t room_of_tridiagonalise(element_type type, ptrdiff_t n) {
    enum { BESIDE = 12 }; /* columns for vectors, and to complete the last group of columns */
    return copy_bytes(type, n, n + BESIDE);
}

/* T's diagonal becomes its eigenvalues, in ascending order, and Z is multiplied by its eigenvectors. If Z has
   no rows, T's other entries are spoiled. */
typedef struct {
    diagonals t;
    matrix_view z;
    bool sets_identity; /* Z is not read */
} tridiagonal_eigen_problem;

typedef ptrdiff_t tridiagonal_eigen_kernel(const tridiagonal_eigen_problem *p, char *room);

/* The eigenvalues of one triangle's matrix, and its eigenvectors, which replace all of A. This also declines
   if the iteration fails. */
typedef struct {
    matrix_view a;
    bool is_lower, has_vectors;
    char *values;
} eigen_problem;

typedef ptrdiff_t eigen_kernel(const eigen_problem *p, char *room, bool may_doubt);

INLINE ptrdiff_t room_of_eigen(element_type type, ptrdiff_t n) {
    return room_of_tridiagonalise(type, n) + waiting_bytes(n);
}

/* ---- Any matrix ---- */

/* A = Q B P' is replaced by the reflectors of Q and P, as gebrd leaves them. */
typedef struct {
    matrix_view a;
    diagonals b;
    char *tau_q, *tau_p;
} bidiagonalise_problem;

typedef ptrdiff_t bidiagonalise_kernel(const bidiagonalise_problem *p, char *room, bool may_doubt);

INLINE ptrdiff_t room_of_bidiagonalise(element_type type, ptrdiff_t m, ptrdiff_t n) {
    const ptrdiff_t less = smaller(m, n);
    return copy_bytes(type, larger(m, n), less) + copy_bytes(type, less, less);
}

/* The diagonal of B = Q S P' becomes S, in descending order. The matrices of `left` are multiplied by Q, and
   `right` by P. If none of them has rows, B's other entries are left as they are. */
typedef struct {
    diagonals b;
    bool is_lower;
    matrix_view left[2], right;
} bidiagonal_svd_problem;

typedef ptrdiff_t bidiagonal_svd_kernel(const bidiagonal_svd_problem *p, char *room);

/* A = U S V'. U and V' have the size that is wanted of them, or both are empty. A may be one of them. This
   also declines if the iteration fails. */
typedef struct {
    matrix_view a, u, v_adjoint;
    char *values;
} svd_problem;

typedef ptrdiff_t svd_kernel(const svd_problem *p, char *room, bool may_doubt);

/* From this length of the longer side, gesdd begins with a QR factorization, which changes the signs. */
INLINE bool is_long_for_svd(element_type type, ptrdiff_t longer, ptrdiff_t shorter) {
    return longer >= (type == real_type_of(type) ? shorter * 11 / 6 : shorter * 17 / 9);
}

INLINE ptrdiff_t room_of_svd(element_type type, const svd_problem *p) {
    enum { VECTORS = 6 };
    const ptrdiff_t m = larger(p->a.rows, p->a.cols), n = smaller(p->a.rows, p->a.cols);
    return copy_bytes(type, m, n + larger(p->u.cols, p->v_adjoint.rows)) +
           copy_bytes(type, n, 2 * n + VECTORS) + 2 * waiting_bytes(n);
}

#endif
