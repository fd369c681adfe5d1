/* Its xerbla_ never returns, as R's and Octave's do not. Calls must go on working, on every thread. */
#include <pthread.h>
#include <setjmp.h>

void dposv_(const char *uplo, const int *n, const int *nrhs, double *a, const int *lda, double *b,
            const int *ldb, int *info);
void xerbla_(const char *name, const int *position);

static jmp_buf back;
static int reported, info;

void xerbla_(const char *name, const int *position) {
    reported = name[0] == 'D' ? *position : 0;
    longjmp(back, 1);
}

enum { N = 20 };

static void *solve(void *ldb) {
    static double a[N * N], b[N];
    for (int i = 0; i < N; i++)
        a[i * N + i] = 4, b[i] = 8;
    dposv_("L", &(int){N}, &(int){1}, a, &(int){N}, b, ldb, &info);
    return info == 0 && b[N - 1] == 2 ? ldb : NULL;
}

int main(void) {
    static int good = N;
    for (volatile int round = 0; round < 3; round++) {
        pthread_t thread;
        void *result = NULL;
        if (!setjmp(back) && solve(&(int){N - 1}))
            return 1;
        if (reported != 7 || info != -7 || !solve(&good))
            return 1;
        if (pthread_create(&thread, NULL, solve, &good) != 0 || pthread_join(thread, &result) != 0 || !result)
            return 1;
    }
    return 0;
}
