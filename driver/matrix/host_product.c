/* Products and transposes on the host, by libbriskblas. It sees a row-major matrix as the column-major
   transpose, so C = A B is C' = B' A' there. */
#include "driver/matrix/host_algebra.h"

#include "briskblas_private.h"

enum {
    /* Below this, a symmetric product's halves would leave too many of the tiles' lanes idle. */
    SMALLEST_SPLIT = 80,
    /* Halves are whole panels of the packed kernels. */
    SPLIT_STEP = 24,
};

brisk_status brisk_host_transpose(backend *self, const array *result, const array *a) {
    brisk_private_transpose(blas_type(a->type), a->cols, a->rows, a->data, a->cols, result->data,
                            result->cols);
    return BRISK_OK;
}

static private_factor factor_of(const array *a, brisk_form form) {
    return (private_factor){a->data, a->cols,
                            form == BRISK_AS_IS        ? 'N'
                            : form == BRISK_TRANSPOSED ? 'T'
                                                       : 'C'};
}

/* The block of C from (row, col) on. */
static private_product block_of(private_product p, ptrdiff_t row, ptrdiff_t rows, ptrdiff_t col,
                                ptrdiff_t cols) {
    const ptrdiff_t bytes = bytes_of(p.type);
    p.a.data = (const char *)p.a.data + row * (p.a.form == 'N' ? 1 : p.a.ld) * bytes;
    p.b.data = (const char *)p.b.data + col * (p.b.form == 'N' ? p.b.ld : 1) * bytes;
    p.c = (char *)p.c + (row + col * p.ldc) * bytes;
    p.m = rows;
    p.n = cols;
    return p;
}

/* A' A and A A' take little more than half the work:    top   right
                                                         left  bottom     left is the transpose of right */
// NOLINTNEXTLINE(misc-no-recursion): each level halves the size
static void multiply_symmetric(const private_product *p) {
    if (p->n < SMALLEST_SPLIT) {
        brisk_private_gemm(p);
        return;
    }
    const ptrdiff_t first = round_up(p->n / 2, SPLIT_STEP), rest = p->n - first;
    const private_product top = block_of(*p, 0, first, 0, first),
                          bottom = block_of(*p, first, rest, first, rest);
    const private_product right = block_of(*p, 0, first, first, rest),
                          left = block_of(*p, first, rest, 0, first);
    multiply_symmetric(&top);
    brisk_private_gemm(&right);
    brisk_private_transpose(p->type, first, rest, right.c, p->ldc, left.c, p->ldc);
    multiply_symmetric(&bottom);
}

static bool is_symmetric(const product_job *job) {
    return job->a.data == job->b.data && job->a_form + job->b_form == BRISK_TRANSPOSED;
}

brisk_status brisk_host_product(backend *self, const product_job *job) {
    const private_product p = {blas_type(job->c.type),
                               job->c.cols,
                               job->c.rows,
                               depth_of(job),
                               factor_of(&job->b, job->b_form),
                               factor_of(&job->a, job->a_form),
                               job->c.data,
                               job->c.cols};
    if (is_symmetric(job))
        multiply_symmetric(&p);
    else
        brisk_private_gemm(&p);
    return BRISK_OK;
}
