/* The eigenvalues and eigenvectors of a Hermitian matrix */
/* Built for: complex types. */
#define ROUTINE heev
#define DRIVER brisk_run_eigen
// clang-format off
#define WORKSPACE(X) \
    X(WORK, work, 1, 1) X(WORK_SIZE, lwork, work, larger(2 * n - 1, 1)) X(REAL_WORK, rwork, 3 * n, 1)
// clang-format on
#include "interface/lapack/eigen.h"

#include "interface/entry/entries.h"
