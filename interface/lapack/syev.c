/* The eigenvalues and eigenvectors of a symmetric matrix */
/* Built for: real types. */
#define ROUTINE syev
#define DRIVER brisk_run_eigen
#define WORKSPACE(X) X(WORK, work, 1, 1) X(WORK_SIZE, lwork, work, larger(3 * n - 1, 1))
#include "interface/lapack/eigen.h"

#include "interface/entry/entries.h"
