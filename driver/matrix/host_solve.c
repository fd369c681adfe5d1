/* Linear systems on the host. LAPACKE's column-major "work" routines allocate nothing. */
#include "driver/matrix/host_algebra.h"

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
static bool has_cholesky_factors(const solve_job *job, lapack_int n) {
    const size_t bytes = (size_t)(n * row_bytes(&job->a));
    void *factors = job->factors.data;
    if (is_complex(job->a.type) || memcmp(factors, job->a.data, bytes) != 0)
        return false;
    if (LAPACK(job->a.type, potrf, 'L', n, factors, n) == 0 && has_safe_pivots(job))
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
    const lapack_int n = (lapack_int)job->solution.cols, count = (lapack_int)job->solution.rows;
    void *a = job->factors.data, *b = job->solution.data;
    lapack_int *pivots = self->borrow(self, n * (ptrdiff_t)sizeof *pivots);
    if (!pivots)
        return BRISK_NO_MEMORY;
    *zero_pivot = 0;
    if (has_cholesky_factors(job, n)) {
        (void)LAPACK(type, potrs, 'L', n, count, a, n, b, n);
        return BRISK_OK;
    }
    const lapack_int info = LAPACK(type, getrf, n, n, a, n, pivots);
    if (info > 0 && !has_nan_pivot(&job->factors, info))
        *zero_pivot = info;
    else
        (void)LAPACK(type, getrs, 'N', n, count, a, n, pivots, b, n);
    return BRISK_OK;
}
