/* The contracts of the factorizations, and of what is done with factors. Part of kernel.h. Columns are
   contiguous throughout. Each kernel uses little more than GEMM_STACK_BYTES of stack. */
#ifndef BRISK_FACTOR_H
#define BRISK_FACTOR_H

#include "kernel/level2.h"
#include "kernel/triangle.h"
#include "kernel/view.h"

// clang-format off
#define FACTOR_KERNELS(X) \
    X(is_ordinary, ALL_TYPES) X(exchange_rows, ALL_TYPES) \
    X(lu_in_place, ALL_TYPES) X(small_lu, IN_FEW_REGISTERS) X(lu, ALL_TYPES) \
    X(narrow_solve, IN_FEW_REGISTERS) X(solve, ALL_TYPES) X(tiny_cholesky, IN_FEW_REGISTERS) X(cholesky, ALL_TYPES) \
    X(tiny_inverse, ALL_TYPES) X(inverse, ALL_TYPES) X(condition, ALL_TYPES) X(norm, DOUBLES_IN_FEW_REGISTERS)
// clang-format on

/* A kernel that returns a number returns LAPACK's info, or this, which says that the problem is unusual and
   that its matrices are as they were. A problem's `has_no_lapack` says that there is nobody to leave it to.
 */
enum { DECLINED = -1 };

/* A kernel that takes a `room` works in a copy there, whose columns are whole vectors. The room is aligned to
   a cache line. Columns are an odd number of lines apart, so that a row spreads over the cache's sets. */
INLINE ptrdiff_t copy_step(ptrdiff_t column_bytes) { return round_up(column_bytes, CACHE_LINE) | CACHE_LINE; }

/* A factorization takes up to so many right-hand sides into its copy, and solves for them on the way. */
enum { FUSED_SIDES = 2 };

/* For a matrix of that size, and beside a square one, for those sides or a whole last panel. */
INLINE ptrdiff_t room_bytes(element_type type, ptrdiff_t rows, ptrdiff_t cols) {
    const ptrdiff_t bytes = bytes_of(type);
    return capped_product(copy_step(rows * bytes), cols + (rows == cols ? CACHE_LINE / bytes : 0));
}

/* Whether no entry is NaN or near overflow. */
typedef bool is_ordinary_kernel(const matrix_view *a);

/* ---- Pivots ---- */

typedef struct {
    void *data;   /* as LAPACK numbers them, from 1 */
    bool is_wide; /* they have 64 bits, and else 32 */
} pivot_list;

/* Step k exchanges row k with `row`. These count from 0. */
INLINE void set_pivot(pivot_list pivots, ptrdiff_t k, ptrdiff_t row) {
    if (pivots.is_wide)
        ((int64_t *)pivots.data)[k] = row + 1;
    else
        ((int32_t *)pivots.data)[k] = (int32_t)(row + 1);
}

INLINE ptrdiff_t pivot_at(pivot_list pivots, ptrdiff_t k) {
    return (pivots.is_wide ? (ptrdiff_t)((int64_t *)pivots.data)[k] : ((int32_t *)pivots.data)[k]) - 1;
}

/* Takes the steps from `first` up to `end`, or down to it if that is less, but not step `end` itself. */
typedef void exchange_rows_kernel(const matrix_view *a, pivot_list pivots, ptrdiff_t first, ptrdiff_t end);

/* ---- LU ---- */

/* P A = L U in LAPACK's storage, and then A X = B for a square A. */
typedef struct {
    matrix_view a;
    matrix_view b; /* no columns for getrf; replaced by X unless a pivot is 0 */
    pivot_list pivots;
    bool has_no_lapack;
} lu_problem;

/* Takes any entries, and any size that is not wide. It ignores B, and is fast only on a few long columns. */
typedef ptrdiff_t lu_in_place_kernel(const lu_problem *p);

/* Both decline entries that are NaN or near overflow. Given a LAPACK, they also decline a pivot that is only
   rounding error: that LAPACK may find it to be 0, and programs count on the error that follows. The first
   takes up to LU_SMALL_ORDER rows and columns. The second takes up to TRIANGLE_MOST_SIZE columns and at least
   as many rows. */
typedef ptrdiff_t small_lu_kernel(const lu_problem *p);
typedef ptrdiff_t lu_kernel(const lu_problem *p, char *room);
enum { LU_SMALL_ORDER = 8 };

/* ---- Systems whose matrix is factored ---- */

/* How a factor is made of a stored triangle. 0 is the identity. */
enum { FACTOR = 1, FACTOR_TURNED = 2, FACTOR_CONJUGATED = 4, FACTOR_UNIT = 8 };
enum { FACTOR_ADJOINT = FACTOR_TURNED | FACTOR_CONJUGATED };

/* The product of a lower and an upper factor, which are stored in one array. The pivots' exchanges come
   before the first solve. If the factors are turned, they are undone after the second instead. */
typedef struct {
    const char *a;
    ptrdiff_t n, across;
    pivot_list pivots; /* NULL for none */
    unsigned lower, upper;
} factored_matrix;

INLINE unsigned factor_with(unsigned factor, unsigned change) { return factor ? factor ^ change : 0; }

/* `change` is FACTOR_TURNED, FACTOR_CONJUGATED, both or neither. */
INLINE factored_matrix changed_factors(factored_matrix f, unsigned change) {
    const bool turns = change & FACTOR_TURNED;
    const unsigned lower = turns ? f.upper : f.lower, upper = turns ? f.lower : f.upper;
    f.lower = factor_with(lower, change);
    f.upper = factor_with(upper, change);
    return f;
}

/* L L' from a lower triangle, or U' U from an upper one, where ' also conjugates. */
INLINE factored_matrix cholesky_factors(matrix_view a, bool is_lower) {
    return (factored_matrix){a.data,
                             a.rows,
                             a.across,
                             {NULL, false},
                             FACTOR | (is_lower ? 0 : FACTOR_ADJOINT),
                             FACTOR | (is_lower ? FACTOR_ADJOINT : 0)};
}

INLINE factored_matrix lu_factors(matrix_view a, pivot_list pivots) {
    return (factored_matrix){a.data, a.rows, a.across, pivots, FACTOR | FACTOR_UNIT, FACTOR};
}

INLINE factored_matrix triangular_factors(matrix_view a, bool is_lower, bool has_unit_diagonal) {
    const unsigned factor = FACTOR | (has_unit_diagonal ? FACTOR_UNIT : 0);
    return (factored_matrix){
        a.data, a.rows, a.across, {NULL, false}, is_lower ? factor : 0, is_lower ? 0 : factor};
}

INLINE bool exchanges_last(const factored_matrix *f) { return f->lower & FACTOR_TURNED; }

/* One of the factors and a column, for trsv's kernel. */
INLINE half_problem half_of_factor(element_type type, const factored_matrix *f, bool is_upper, char *x) {
    const unsigned factor = is_upper ? f->upper : f->lower;
    return (half_problem){.a = (char *)f->a,
                          .n = f->n,
                          .across = f->across,
                          .x = x,
                          .y = x,
                          .x_step = bytes_of(type),
                          .y_step = bytes_of(type),
                          .is_lower = is_upper == ((factor & FACTOR_TURNED) != 0),
                          .conjugates_a = (factor & FACTOR_CONJUGATED) != 0,
                          .transposes = (factor & FACTOR_TURNED) != 0,
                          .has_unit_diagonal = (factor & FACTOR_UNIT) != 0};
}

/* One of the factors, for trsm's kernel. */
INLINE triangle triangle_of_factor(element_type type, const factored_matrix *f, bool is_upper) {
    const unsigned factor = is_upper ? f->upper : f->lower;
    const ptrdiff_t sign = is_upper ? -1 : 1, down = sign * bytes_of(type), across = sign * f->across;
    return (triangle){f->a + (is_upper ? (f->n - 1) * (f->across + bytes_of(type)) : 0),
                      factor & FACTOR_TURNED ? across : down,
                      factor & FACTOR_TURNED ? down : across,
                      f->n,
                      (factor & FACTOR_UNIT) != 0,
                      (factor & FACTOR_CONJUGATED) != 0,
                      one_of(type)};
}

/* Replaces B by the X for which the product of the factors and X is B. Both take an order of up to
   TRIANGLE_MOST_SIZE. Among at least
   TRIANGLE_MANY_VECTORS, `solve` gives a column the same bits wherever it stands. */
typedef void solve_kernel(const factored_matrix *f, const matrix_view *b);
typedef solve_kernel narrow_solve_kernel;

/* Whether narrow_solve is the faster. */
INLINE bool is_narrow_solve(element_type type, ptrdiff_t n, ptrdiff_t sides) {
    enum { MOST_ORDER = 32, MOST_REALS = 16 };
    const ptrdiff_t reals = type == real_type_of(type) ? n : 2 * n;
    return sides == 1 ? reals <= MOST_ORDER : reals * sides <= MOST_REALS;
}

/* ---- Cholesky ---- */

/* One triangle of a Hermitian A becomes its factor, and then A X = B. If info is positive, only the leading
   square of that order is finished, and its last entry is the pivot that has no root. */
typedef struct {
    matrix_view a;
    matrix_view b; /* no columns for potrf; replaced by X if info is 0 */
    bool is_lower, has_no_lapack;
} cholesky_problem;

/* Given a LAPACK, they decline a pivot that is not finite, or whose sign rounding may have decided. They take
   a tiny order, and one of up to TRIANGLE_MOST_SIZE. The second always declines a subnormal pivot. */
typedef ptrdiff_t tiny_cholesky_kernel(const cholesky_problem *p);
typedef ptrdiff_t cholesky_kernel(const cholesky_problem *p, char *room);
enum {
    TINY_REAL_ORDER = 6,
    TINY_COMPLEX_ORDER = 4
}; /* a larger one would take more code than it saves time */

INLINE bool is_tiny_order(element_type type, ptrdiff_t n) {
    return (size_t)(n - 1) < (type == real_type_of(type) ? TINY_REAL_ORDER : TINY_COMPLEX_ORDER);
}

/* ---- Inverses ---- */

typedef enum {
    INVERT_TRIANGLE,
    INVERT_CHOLESKY, /* the triangle becomes that of the inverse of its cholesky_factors */
    INVERT_LU,       /* which is not lower, and has no unit diagonal */
    SQUARE_TRIANGLE, /* the second half of INVERT_CHOLESKY: L' L or U U'. */
} inverse_job;

/* No entry of a stored diagonal is 0. */
typedef struct {
    matrix_view a;
    pivot_list pivots; /* of INVERT_LU */
    char *work;        /* for its driver: at least a column */
    ptrdiff_t work_length;
    inverse_job job;
    bool is_lower, has_unit_diagonal, has_no_lapack;
} inverse_problem;

/* For the same orders as Cholesky's. Given a LAPACK, the second declines a result that is not finite. */
typedef void tiny_inverse_kernel(const inverse_problem *p);
typedef ptrdiff_t inverse_kernel(const inverse_problem *p, char *room);

/* ---- Norms ---- */

typedef enum { LARGEST_COLUMN_SUM, LARGEST_ROW_SUM, LARGEST_ENTRY, ROOT_OF_SQUARES } norm_kind;

/* Of a real matrix that is not empty. It is NaN if any entry is. */
typedef struct {
    matrix_view a;
    norm_kind kind;
    char *row_sums; /* which LARGEST_ROW_SUM writes */
    char *result;
} norm_problem;

typedef void norm_kernel(const norm_problem *p);

/* ---- Condition ---- */

/* The reciprocal of a matrix's condition number in the 1-norm, as LAPACK estimates it. */
typedef struct {
    factored_matrix factors;
    const char *norm; /* a real above 0. NULL for a single factor, whose own norm is taken */
    char *work;       /* for two columns */
    char *result;     /* a real */
} condition_problem;

/* An estimate that is under way. It starts as zeros, and the kernel fills it in. */
typedef struct {
    ptrdiff_t sides; /* the columns of the workspace that are to be solved for. None at the end */
    bool is_adjoint; /* with the adjoint of the factors */
    bool is_unusual; /* at the end: a solve met a 0 on the diagonal or a NaN, or came near an end of the range
                      */
    ptrdiff_t columns_tried, column;
    double best, alternating;
} estimation;

/* Takes the next step, for any order. The last writes the result, which is 0 if a solve overflowed. It may
   raise any flag on the way. */
typedef void condition_kernel(const condition_problem *p, estimation *e);

#endif
