/* Takes CBLAS from a library with 32-bit integers, and the Fortran names from one with 64-bit ones. */
#include <stdint.h>
#include <sys/mman.h>

void cblas_dger(int, int, int, double, const double *, int, const double *, int, double *, int);
void dger_(const int64_t *, const int64_t *, const double *, const double *, const int64_t *, const double *,
           const int64_t *, double *, const int64_t *);

/* All of its calls come from one page. The low half of lda is a valid lda too. */
__attribute__((aligned(1024))) int main(void) {
    const int64_t one = 1, two = 2, lda = ((int64_t)1 << 32) + 2;
    const double x[] = {1, 2};
    double *a = mmap(0, (lda + 2) * sizeof *a, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    double near[4] = {0};
    for (int round = 0; round < 3; round++) {
        cblas_dger(102, 2, 2, 1, x, 1, x, 1, near, 2);
        dger_(&two, &two, x, x, &one, x, &one, a, &lda);
    }
    return near[3] != 12 || a[3] != 0 || a[lda + 1] != 12;
}
