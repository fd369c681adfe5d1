/* Calls a routine of LAPACK that needs the Fortran runtime. The singular values are 3 and 1. */
#include <lapacke.h>

int main(void) {
    double a[] = {2, 1, 1, 2}, values[2], u[4], v[4], work[2];
    const int info = LAPACKE_dgesvd(LAPACK_COL_MAJOR, 'A', 'A', 2, 2, a, 2, values, u, 2, v, 2, work);
    return info != 0 || !(values[0] > 2.999 && values[0] < 3.001 && values[1] > 0.999 && values[1] < 1.001);
}
