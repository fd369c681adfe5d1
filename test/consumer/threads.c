/* Prints how many threads a large product starts: under OpenBLAS's limit of 1, in an OpenMP region, and free.
 */
#include <cblas.h>
#include <dirent.h>
#include <stdio.h>

enum { N = 400 };

static int count_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    while (tasks && readdir(tasks))
        count++;
    return tasks && closedir(tasks) == 0 ? count : -1;
}

static void multiply(void) {
    static double a[N * N], c[N * N];
    const int before = count_threads();
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, N, N, N, 1, a, N, a, N, 0, c, N);
    printf("%d ", count_threads() - before);
}

int main(void) {
    openblas_set_num_threads(1);
    multiply();
    openblas_set_num_threads(3);
#pragma omp parallel num_threads(2)
#pragma omp master
    multiply();
    multiply();
}
