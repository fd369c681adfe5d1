/* Linear systems on the host. What libbriskblas would forward goes to LAPACKE, whose column-major "work"
   routines allocate nothing. */
#include "driver/matrix/host_algebra.h"

#include "briskblas_private.h"

#include <float.h>
#include <lapacke.h>
#include <limits.h>
#include <math.h>
#include <string.h>

/* LAPACKE's routine for the type, whose arrays are passed as void pointers. */
#define LAPACK(type, name, ...)                                                                              \
    ((type) == BRISK_FLOAT32     ? LAPACKE_s##name##_work(LAPACK_COL_MAJOR, __VA_ARGS__)                     \
     : (type) == BRISK_FLOAT64   ? LAPACKE_d##name##_work(LAPACK_COL_MAJOR, __VA_ARGS__)                     \
     : (type) == BRISK_COMPLEX64 ? LAPACKE_c##name##_work(LAPACK_COL_MAJOR, __VA_ARGS__)                     \
                                 : LAPACKE_z##name##_work(LAPACK_COL_MAJOR, __VA_ARGS__))

static ptrdiff_t factor(brisk_dtype type, const private_system *s) {
    const lapack_int n = (lapack_int)s->n;
    const ptrdiff_t info = brisk_private_factor(s);
    if (info != PRIVATE_FOR_LAPACK)
        return info;
    return s->pivots ? LAPACK(type, getrf, n, n, s->a, n, s->pivots) : LAPACK(type, potrf, 'L', n, s->a, n);
}

static void solve(brisk_dtype type, const private_system *s) {
    const lapack_int n = (lapack_int)s->n, sides = (lapack_int)s->sides;
    if (brisk_private_solve(s) == PRIVATE_FOR_LAPACK)
        (void)(s->pivots ? LAPACK(type, getrs, 'N', n, sides, s->a, n, s->pivots, s->b, n)
                         : LAPACK(type, potrs, 'L', n, sides, s->a, n, s->b, n));
}

static double real_in(const array *a, ptrdiff_t at) {
    return is_single(a->type) ? ((const float *)a->data)[at] : ((const double *)a->data)[at];
}

static double diagonal_element(const array *a, ptrdiff_t i) { return real_in(a, i * (a->cols + 1)); }

/* Newer OpenBLAS does not divide by a pivot that is NaN, so a later one can be 0 in a matrix that is not
   singular. */
static bool has_nan_pivot(const array *factors, ptrdiff_t count) {
    const ptrdiff_t parts = is_complex(factors->type) ? 2 : 1;
    for (ptrdiff_t i = 0; i < count; i++) {
        const ptrdiff_t at = i * (factors->cols + 1) * parts;
        if (isnan(real_in(factors, at)) || isnan(real_in(factors, at + parts - 1)))
            return true;
    }
    return false;
}

/* Square roots can leave a tiny pivot where elimination finds exactly 0. So a pivot that has lost half of
   its digits leaves the verdict to elimination. */
static bool has_safe_pivots(const solve_job *job) {
    const double least_share = sqrt(is_single(job->a.type) ? FLT_EPSILON : DBL_EPSILON);
    for (ptrdiff_t i = 0; i < job->a.rows; i++) {
        const double root = diagonal_element(&job->factors, i);
        if (!(root * root > least_share * diagonal_element(&job->a, i)))
            return false;
    }
    return true;
}

/* A real, symmetric, positive definite matrix takes half the work. Any other is left as it was. */
static bool has_cholesky_factors(const solve_job *job, const private_system *s) {
    const size_t bytes = (size_t)(s->n * row_bytes(&job->a));
    void *factors = job->factors.data;
    if (is_complex(job->a.type) || memcmp(factors, job->a.data, bytes) != 0)
        return false;
    if (factor(job->a.type, s) == 0 && has_safe_pivots(job))
        return true;
    memcpy(factors, job->a.data, bytes);
    return false;
}

brisk_status brisk_host_solve(backend *self, const solve_job *job, ptrdiff_t *zero_pivot) {
    if (larger(job->solution.rows, job->solution.cols) > INT_MAX) {
        snprintf(self->reason, sizeof self->reason, "LAPACK takes sizes up to %d", INT_MAX);
        return BRISK_BAD_SHAPE;
    }
    const brisk_dtype type = job->factors.type;
    private_system s = {blas_type(type),   job->solution.cols, job->solution.rows,
                        job->factors.data, job->solution.data, NULL};
    int32_t *pivots = self->borrow(self, s.n * (ptrdiff_t)sizeof *pivots);
    if (!pivots)
        return BRISK_NO_MEMORY;
    s.pivots = has_cholesky_factors(job, &s) ? NULL : pivots;
    const ptrdiff_t info = s.pivots ? factor(type, &s) : 0;
    *zero_pivot = info > 0 && !has_nan_pivot(&job->factors, info) ? info : 0;
    if (*zero_pivot == 0)
        solve(type, &s);
    return BRISK_OK;
}
