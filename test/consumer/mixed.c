/* A user of OpenBLAS: one routine of ours, and one each of BLAS, LAPACK and LAPACKE that are not. */
#include <cblas.h>
#include <lapacke.h>

int main(void) {
    double a[] = {2, 0, 0, 4}, b[] = {2, 8}, square[4];
    int n = 2, one = 1, pivots[2], info;
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, a, n, 0, square, n);
    dgesv_(&n, &one, a, &n, pivots, b, &n, &info);
    info |= LAPACKE_dgesv(LAPACK_COL_MAJOR, n, one, square, n, pivots, b, n);
    return info != 0 || cblas_ddot(n, b, 1, (double[]){4, 80}, 1) != 11;
}
