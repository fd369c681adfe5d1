/* As syev, but a large matrix is divided and conquered */
/* Built for: real types. */
#define ROUTINE syevd
#define DRIVER brisk_run_divided_eigen
// clang-format off
#define WORKSPACE(X) \
    X(WORK, work, 1, 1) X(WORK_SIZE, lwork, work, n <= 1 ? 1 : jobz ? 2 * n * (n + 3) + 1 : 2 * n + 1) \
    X(INTEGER_WORK, iwork, 1, 1) X(WORK_SIZE, liwork, iwork, n > 1 && jobz ? 5 * n + 3 : 1)
// clang-format on
#include "interface/lapack/eigen.h"

#include "interface/entry/entries.h"
