/* An ordinary user of BLAS, built by the tests in several forms:

     -DPROGRAM   with a main, which checks the sizes that it is given
     -DWIDE      for 64-bit integers
     -DSOLVES    it also calls dgesv
     -DONLY_SOLVES  with that, it calls no BLAS
     -DBATCHES   it also calls gemm_batch
     -DAT_LOAD   it also calls BLAS from a constructor and at exit
     -DON_THREAD  with that, the constructor waits for a thread that makes the calls
     -DTRANSPOSES with a main, it also calls omatcopy
     -DNO_FORTRAN for a library that has CBLAS alone */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef WIDE
typedef int64_t integer;
#else
typedef int integer;
#endif

void cblas_dgemm(int, int, int, integer, integer, integer, double, const double *, integer, const double *,
                 integer, double, double *, integer);
void dgemm_(const char *, const char *, const integer *, const integer *, const integer *, const double *,
            const double *, const integer *, const double *, const integer *, const double *, double *,
            const integer *);

/* Computes C = 2 A A for an A of ones, and tells whether that is right. */
static int multiplies(integer n, const double *a, double *c, integer ldc) {
    cblas_dgemm(102, 111, 111, n, n, n, 1, a, n, a, n, 0, c, ldc);
#ifdef NO_FORTRAN
    cblas_dgemm(102, 111, 111, n, n, n, 1, a, n, a, n, 1, c, ldc);
#else
    /* What follows a 32-bit integer would ruin a call that took it for 64 bits. */
    const integer sizes[] = {n, -1, ldc, -1};
    const double one = 1;
    dgemm_("N", "N", sizes, sizes, sizes, &one, a, sizes, a, sizes, &one, c, sizes + 2);
#endif
    int is_right = 1;
    for (integer j = 0; j < n; j++)
        for (integer i = 0; i < n; i++)
            is_right &= c[j * ldc + i] == 2.0 * (double)n;
    return is_right;
}

#ifdef TRANSPOSES
void domatcopy_(const char *, const char *, const integer *, const integer *, const double *, const double *,
                const integer *, double *, const integer *);

static int transposes(void) {
    const integer sizes[] = {2, -1, 3, -1};
    const double one = 1, a[] = {1, 2, 3, 4, 5, 6};
    double b[6] = {0};
    domatcopy_("C", "T", sizes, sizes + 2, &one, a, sizes, b, sizes + 2);
    return b[1] == 3 && b[5] == 6;
}
#endif

#ifdef SOLVES
void dgesv_(const integer *, const integer *, double *, const integer *, integer *, double *, const integer *,
            integer *);

/* A reverses a vector and halves it, so the first half of the pivots is n, n - 1 and so on. At order 40 the
   system is scaled to near overflow, so that the library leaves it to the caller's LAPACK. */
static int solves(integer n) {
    const integer marker = -7, sizes[] = {n, -1, 1, -1};
    integer info[] = {marker, marker}, *pivots = malloc(sizeof *pivots * (2 * n + 1));
    double *a = calloc(n * n, sizeof *a), *x = malloc(sizeof *x * n);
    const double scale = n == 40 ? 0x1p1012 : 1;
    for (integer i = 0; i < n; i++)
        a[i * n + n - 1 - i] = 0.5 * scale, x[i] = (double)i * scale;
    for (integer i = 0; i <= 2 * n; i++)
        pivots[i] = marker;
    dgesv_(sizes, sizes + 2, a, sizes, pivots, x, sizes, info);
    int is_right = info[0] == 0 && info[1] == marker && pivots[n] == marker;
    for (integer i = 0; i < n; i++)
        is_right &= x[i] == 2.0 * (double)(n - 1 - i) && pivots[i] == (2 * i < n ? n - i : i + 1);
    free(a), free(x), free(pivots);
    return is_right;
}
#endif

#ifdef BATCHES
void cblas_dgemm_batch(int, const int *, const int *, const integer *, const integer *, const integer *,
                       const double *, const double **, const integer *, const double **, const integer *,
                       const double *, double **, const integer *, integer, const integer *);

/* Two groups of one product, 2 x 3. With the wrong width the second group is empty, or refused. */
static int computes_both_groups(void) {
    const integer ones[] = {1, 1};
    const int plain[] = {111, 111};
    const double alpha[] = {1, 1}, beta[] = {0, 0}, two = 2, three = 3;
    double c[] = {0, 0};
    cblas_dgemm_batch(102, plain, plain, ones, ones, ones, alpha, (const double *[]){&two, &two}, ones,
                      (const double *[]){&three, &three}, ones, beta, (double *[]){c, c + 1}, ones, 2, ones);
    return c[0] == 6 && c[1] == 6;
}
#endif

#ifdef ONLY_SOLVES
int check(int n) { return solves(n); }
#else
int check(int n) {
    double *a = malloc(sizeof *a * n * n), *c = malloc(sizeof *c * n * n);
    for (int i = 0; i < n * n; i++)
        a[i] = 1;
    int is_right = multiplies(n, a, c, n);
#ifdef SOLVES
    is_right &= solves(n);
#endif
#ifdef BATCHES
    is_right &= computes_both_groups();
#endif
#ifdef WIDE
    const integer ldc = ((integer)1 << 32) + 2; /* its low half is a valid ldc too */
    const size_t bytes = (ldc + 2) * sizeof *c;
    double *far =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    is_right &= far != MAP_FAILED && multiplies(2, a, far, ldc);
    munmap(far, bytes);
#endif
    free(a);
    free(c);
    return is_right;
}
#endif

#ifdef AT_LOAD
void while_loading(void) __attribute__((weak));

static void check_or_end(void) {
    if (!check(8) || !check(200))
        _exit(1);
}

#ifdef ON_THREAD
static void *check_on_thread(void *unused) {
    check_or_end();
    return unused;
}
#endif

__attribute__((constructor)) static void at_load(void) {
#ifdef ON_THREAD
    pthread_t thread;
    if (pthread_create(&thread, NULL, check_on_thread, NULL) != 0 || pthread_join(thread, NULL) != 0)
        _exit(1);
#endif
    if (while_loading)
        while_loading();
    check_or_end();
    atexit(check_or_end);
}
#endif

#ifdef PROGRAM
int main(int argc, char **argv) {
#ifdef TRANSPOSES
    if (!transposes())
        return 1;
#endif
    for (int i = 1; i < argc; i++)
        if (!check((int)strtol(argv[i], NULL, 10)))
            return 1;
    return 0;
}
#endif
