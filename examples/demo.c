/* An ordinary program of OpenBLAS's, which knows nothing of BriskBLAS. For each call it prints a line with
   the routine, the size, the nanoseconds that it takes, and a weighted sum of the result. scripts/demo runs
   it without and with the preload. */
#include <cblas.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void dgesv_(const int *n, const int *sides, double *a, const int *lda, int *pivots, double *b, const int *ldb,
            int *info);
void dsyev_(const char *job, const char *triangle, const int *n, double *a, const int *lda, double *values,
            double *work, const int *work_size, int *info, size_t job_length, size_t triangle_length);

/* A routine that branches on its data goes through so many problems, lest the processor learn one. */
enum { ELEMENTS = 512 * 512, PROBLEMS = 16, LARGEST_ORDER = 64, WORK_SIZE = 100 * LARGEST_ORDER };
enum { ROUNDS = 30, ROUND_NANOSECONDS = 300000 };

static double a[ELEMENTS], b[ELEMENTS], result[ELEMENTS], factors[LARGEST_ORDER * LARGEST_ORDER];
static float single_a[ELEMENTS], single_b[ELEMENTS], single_result[ELEMENTS];

static void multiply_singles(int n) {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, single_a, n, single_b, n, 0,
                single_result, n);
}

static void multiply(int n) {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, result, n);
}

static void transpose(int n) {
    cblas_somatcopy(CblasRowMajor, CblasTrans, n, n, 1, single_a, n, single_result, n);
}

static void solve(int n) {
    int pivots[LARGEST_ORDER], info;
    memcpy(result, b, (size_t)n * PROBLEMS * sizeof *b);
    for (int i = 0; i < PROBLEMS; i++) {
        memcpy(factors, a + i * n * n, (size_t)n * n * sizeof *a);
        dgesv_(&n, &(int){1}, factors, &n, pivots, result + i * n, &n, &info);
    }
}

static void diagonalise(int n) {
    static double work[WORK_SIZE];
    int info;
    for (int i = 0; i < PROBLEMS; i++) {
        memcpy(factors, a + i * n * n, (size_t)n * n * sizeof *a);
        dsyev_("V", "L", &n, factors, &n, result + i * n, work, &(int){WORK_SIZE}, &info, 1, 1);
    }
}

static const struct {
    const char *name;
    void (*run)(int n);
    int calls, sizes[4];
} ROUTINES[] = {
    {"sgemm", multiply_singles, 1, {4, 8, 23, 128}},
    {"dgemm", multiply, 1, {4, 8, 23, 128}},
    {"somatcopy", transpose, 1, {8, 23, 128, 512}},
    {"dgesv", solve, PROBLEMS, {3, 8, 23, LARGEST_ORDER}},
    {"dsyev", diagonalise, PROBLEMS, {3, 8, 23, LARGEST_ORDER}},
};

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return 1e9 * (double)t.tv_sec + (double)t.tv_nsec;
}

static double best_time(void (*run)(int n), int n) {
    double best = INFINITY;
    for (int round = 0, repeats = 1; round < ROUNDS; round++) {
        const double start = now();
        for (int i = 0; i < repeats; i++)
            run(n);
        best = fmin(best, (now() - start) / repeats);
        repeats = 1 + (int)(ROUND_NANOSECONDS / (best + 1));
    }
    return best;
}

/* Clears the results for the next routine. */
static double take_sum(void) {
    double sum = 0;
    for (int i = 0; i < ELEMENTS; i++) {
        sum += fabs(result[i] + single_result[i]) * (1 + i % 7);
        result[i] = single_result[i] = 0;
    }
    return sum;
}

int main(void) {
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < ELEMENTS; i++) {
        a[i] = single_a[i] = (float)(erand48(seed) - 0.5);
        b[i] = single_b[i] = (float)(erand48(seed) - 0.5);
    }
    for (size_t r = 0; r < sizeof ROUTINES / sizeof *ROUTINES; r++) {
        for (size_t s = 0; s < sizeof ROUTINES->sizes / sizeof(int); s++) {
            const int n = ROUTINES[r].sizes[s];
            const double nanoseconds = best_time(ROUTINES[r].run, n) / ROUTINES[r].calls;
            printf("%s %d %.1f %.17g\n", ROUTINES[r].name, n, nanoseconds, take_sum());
        }
    }
    return 0;
}
