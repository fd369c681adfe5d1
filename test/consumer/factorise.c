/* Calls no BLAS, and a routine of LAPACK that is not ours. It checks that L has the Frobenius norm of A. */
void dgelqf_(const int *m, const int *n, double *a, const int *lda, double *tau, double *work,
             const int *lwork, int *info);

enum { N = 200, WORK = 64 * N };

int main(void) {
    static double a[N * N], tau[N], work[WORK];
    double before = 0, after = 0;
    int info;
    for (int i = 0; i < N * N; i++) {
        a[i] = i * i % 101 - 50;
        before += a[i] * a[i];
    }
    dgelqf_(&(int){N}, &(int){N}, a, &(int){N}, tau, work, &(int){WORK}, &info);
    for (int j = 0; j < N; j++)
        for (int i = j; i < N; i++)
            after += a[j * N + i] * a[j * N + i];
    return info != 0 || !(after > before * (1 - 1e-12) && after < before * (1 + 1e-12));
}
