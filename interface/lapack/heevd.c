/* As heev, but a large matrix is divided and conquered */
/* Built for: complex types. */
#define ROUTINE heevd
#define DRIVER brisk_run_divided_eigen
// clang-format off
#define WORKSPACE(X) \
    X(WORK, work, 1, 1) X(WORK_SIZE, lwork, work, n <= 1 ? 1 : jobz ? n * (n + 2) : n + 1) \
    X(REAL_WORK, rwork, 1, 1) X(WORK_SIZE, lrwork, rwork, n <= 1 ? 1 : jobz ? n * (2 * n + 5) + 1 : n) \
    X(INTEGER_WORK, iwork, 1, 1) X(WORK_SIZE, liwork, iwork, n > 1 && jobz ? 5 * n + 3 : 1)
// clang-format on
#include "interface/lapack/eigen.h"

#include "interface/entry/entries.h"
