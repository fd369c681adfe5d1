/* Stands in for libraries that are rarely installed. It has a plain dgemm for untransposed operands, ends the
   program on a length or step that is not positive, and takes these forms:

     -DWIDE        64-bit integers
     -DCBLAS_ONLY, -DNO_IDAMAX  fewer routines. PyTorch's part of oneMKL has no idamax
     -DMARK=name   also defines that name, by which some library is known
     -DBACKEND=".."  FlexiBLAS on that back end
     -DEMPTY       libblastrampoline with no library for these names
     -DSOLVER=".." a dgesv that only prints that word
     -DHANDLER     the xerbla_ of newer OpenBLAS, whose handler can be set */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef WIDE
typedef int64_t integer;
#else
typedef int integer;
#endif

static void enter(const char *routine, integer length, integer step) {
#ifdef EMPTY
    fprintf(stderr, "no library is loaded for %s\n", routine);
#endif
    if (length <= 0 || step <= 0) {
        fprintf(stderr, "a bad argument for %s\n", routine);
        exit(1);
    }
}

static void multiply(integer m, integer n, integer k, double alpha, const double *a, integer lda,
                     const double *b, integer ldb, double beta, double *c, integer ldc) {
    enter("dgemm", k, lda);
    for (integer j = 0; j < n; j++)
        for (integer i = 0; i < m; i++) {
            double sum = 0;
            for (integer l = 0; l < k; l++)
                sum += a[i + l * lda] * b[l + j * ldb];
            c[i + j * ldc] = alpha * sum + (beta == 0 ? 0 : beta * c[i + j * ldc]);
        }
}

#ifndef NO_IDAMAX
static integer greatest(integer n, const double *x, integer step) {
    integer best = 0;
    enter("idamax", n, step);
    for (integer i = 1; i < n; i++)
        best = x[i * step] * x[i * step] > x[best * step] * x[best * step] ? i : best;
    return best;
}

integer cblas_idamax(integer n, const double *x, integer step) { return greatest(n, x, step); }
#ifndef CBLAS_ONLY
integer idamax_(const integer *n, const double *x, const integer *step) { return greatest(*n, x, *step) + 1; }
#endif
#endif

void cblas_dgemm(int layout, int trans_a, int trans_b, integer m, integer n, integer k, double alpha,
                 const double *a, integer lda, const double *b, integer ldb, double beta, double *c,
                 integer ldc) {
    multiply(m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

#ifndef CBLAS_ONLY
void dgemm_(const char *trans_a, const char *trans_b, const integer *m, const integer *n, const integer *k,
            const double *alpha, const double *a, const integer *lda, const double *b, const integer *ldb,
            const double *beta, double *c, const integer *ldc) {
    multiply(*m, *n, *k, *alpha, a, *lda, b, *ldb, *beta, c, *ldc);
}
#endif

#ifdef MARK
void MARK(void) {}
#endif

#ifdef BACKEND
int flexiblas_current_backend(char *name, size_t size) { return snprintf(name, size, "%s", BACKEND); }
#endif

#ifdef EMPTY
void lbt_get_config(void) {}
void ilaver_(void) { enter("ilaver", 1, 1); }
#endif

#ifdef SOLVER
void dgesv_(void) { puts(SOLVER); }
#endif

#ifdef HANDLER
static void (*handler)(const char *name, const integer *position, size_t length);

void openblas_set_xerbla(void (*function)(const char *, const integer *, size_t)) { handler = function; }
void xerbla_(const char *name, const integer *position, size_t length) { handler(name, position, length); }
void fail(void) { xerbla_("FAIL", &(integer){1}, 4); }
#endif
