/* Passes its arguments on to dgesv. With -O2 it ends by jumping there, as SciPy's cython_lapack does, so that
   the return address is that of its own caller. It is the same code for either width of integers. */
void dgesv_(void *n, void *nrhs, void *a, void *lda, void *pivots, void *b, void *ldb, void *info);

void solve(void *n, void *nrhs, void *a, void *lda, void *pivots, void *b, void *ldb, void *info) {
    dgesv_(n, nrhs, a, lda, pivots, b, ldb, info);
}

#ifdef OWN_HANDLER
void xerbla_(void) { __builtin_trap(); }
#endif
