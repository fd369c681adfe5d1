/* An ordinary BLAS program, which knows nothing of BriskBLAS. For each size it prints a line with the size,
   the nanoseconds for one product, and a weighted sum of the result. scripts/demo runs it with and without
   preload. */
#include <cblas.h>
#include <stdio.h>
#include <time.h>

enum { LARGEST = 128, ROUNDS = 100 };
static double a[LARGEST * LARGEST], b[LARGEST * LARGEST], c[LARGEST * LARGEST];

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return 1e9 * (double)t.tv_sec + (double)t.tv_nsec;
}

static double best_time(int n) {
    const int calls = 1 + 2000000 / (n * n * n + 1000);
    double best = 1e30;
    for (int round = 0; round < ROUNDS; round++) {
        const double start = now();
        for (int i = 0; i < calls; i++)
            cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c, n);
        const double each = (now() - start) / calls;
        best = each < best ? each : best;
    }
    return best;
}

int main(void) {
    static const int sizes[] = {2, 3, 4, 6, 8, 12, 16, 23, 32, 64, LARGEST};
    for (int i = 0; i < LARGEST * LARGEST; i++) {
        a[i] = 1.0 / (1 + i % 17);
        b[i] = 1.0 / (2 + i % 13);
    }
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++) {
        const int n = sizes[s];
        const double nanoseconds = best_time(n);
        double sum = 0;
        for (int i = 0; i < n * n; i++)
            sum += c[i] * (1 + i % 7);
        printf("%d %.1f %.17g\n", n, nanoseconds, sum);
    }
    return 0;
}
