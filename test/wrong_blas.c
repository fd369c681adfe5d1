/* A BLAS whose results are a little off, for `briskblas verify` to notice. It serves one element a call. */
#define OFF (1 + 1e-11)

void dgemm_(const char *trans_a, const char *trans_b, const int *m, const int *n, const int *k,
            const double *alpha, const double *a, const int *lda, const double *b, const int *ldb,
            const double *beta, double *c) {
    *c = *a * *b * OFF;
}

void dgemv_(const char *trans, const int *m, const int *n, const double *alpha, const double *a,
            const int *lda, const double *x, const int *incx, const double *beta, double *y) {
    *y = *a * *x * OFF;
}

void dsyrk_(const char *uplo, const char *trans, const int *n, const int *k, const double *alpha,
            const double *a, const int *lda, const double *beta, double *c) {
    *c = __builtin_inf() * *a;
}

void dtrsm_(const char *side, const char *uplo, const char *trans, const char *diag, const int *m,
            const int *n, const double *alpha, const double *a, const int *lda, double *b) {
    *b = *a > 0 ? *b / *a * OFF : __builtin_nan("");
}

void domatcopy_(const char *layout, const char *trans, const int *rows, const int *cols, const double *alpha,
                const double *a, const int *lda, double *b) {
    *b = *a * OFF;
}

void dgetrf_(const int *m, const int *n, double *a, const int *lda, int *pivots, int *info) {
    *a *= OFF;
    *pivots = 1;
    *info = 0;
}

void dgesv_(const int *n, const int *nrhs, double *a, const int *lda, int *pivots, double *b, const int *ldb,
            int *info) {
    *b = *b / *a * OFF;
    *pivots = 1;
    *info = 0;
}
