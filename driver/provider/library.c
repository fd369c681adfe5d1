#include "driver/provider/library.h"

#include "driver/runtime/machine.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

/* Any of these can tell the width. The last is for PyTorch's part of oneMKL, which has no other. */
enum { ILAVER, IDAMAX, CBLAS_IDAMAX, DGEMM, PROBES };
static const char *const probes[PROBES] = {"ilaver_", "idamax_", "cblas_idamax", "dgemm_"};

static void *symbol(const void *library, const char *name) { return find_symbol(library, OWN_SCOPE, name); }

void *brisk_any_library(loaded_object object, const char *unused) {
    void *found = brisk_object_symbol(object, "dgetrf_"); /* even if nothing tells its width */
    for (int i = 0; i < PROBES && !found; i++)
        found = brisk_object_symbol(object, probes[i]);
    return (void)unused, found;
}

/* x[0] is 1. The element one step on is 2 with 32-bit integers, and 0 with 64-bit ones. */
static integer_width width_by_step(int probe, void *f, const double *x, int64_t step) {
    typedef const void *in;
    static _Atomic(pthread_t) multiplier; /* a dgemm_ may call us, and then must not be probed again */
    const int64_t one = 1, two = 2;
    double ones[] = {1, 1}, zero = 0, sum = 0;
    if (probe == IDAMAX)
        return ((int (*)(in, in, in))f)(&two, x, &step) == 1 ? WIDTH_64 : WIDTH_32;
    if (probe == CBLAS_IDAMAX)
        return ((int (*)(int64_t, in, int64_t))f)(2, x, step) == 0 ? WIDTH_64 : WIDTH_32;
    if (atomic_exchange(&multiplier, pthread_self()) == pthread_self())
        return WIDTH_UNKNOWN;
    ((void (*)(in, in, in, in, in, in, in, in, in, in, in, double *, in, size_t, size_t))f)(
        "N", "N", &one, &one, &two, ones, x, &step, ones, &two, &zero, &sum, &one, 1, 1);
    multiplier = 0;
    return sum == 1 ? WIDTH_64 : WIDTH_32;
}

/* Every probe is a valid call at either width, so no library can object. ilaver writes a word or half of it.
   The others get a step whose low half is 1, on a vector so far below our stack that the whole leads there.
 */
static integer_width width_by(int probe, void *f) {
    enum { TRIES = 15, PAGE = 1 << 16 };
    int64_t version[3] = {-1, -1, -1}, step = 1;
    if (probe == ILAVER)
        ((void (*)(int64_t *, int64_t *, int64_t *))f)(version, version + 1, version + 2);
    integer_width width = version[0] == -1 ? WIDTH_UNKNOWN : version[0] < 0 ? WIDTH_32 : WIDTH_64;
    const double far = 0;
    for (int i = 0; probe != ILAVER && i < TRIES; i++) {
        double *x = (double *)((uintptr_t)&far - sizeof far * (uintptr_t)(step += (int64_t)1 << 32));
        void *wanted = (void *)((uintptr_t)x & -(uintptr_t)PAGE);
        void *mapped =
            mmap(wanted, 2 * (size_t)PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (mapped == wanted)
            x[0] = 1, x[1] = 2, width = width_by_step(probe, f, x, step), i = TRIES;
        munmap(mapped, 2 * (size_t)PAGE);
    }
    return width;
}

/* libblastrampoline's standard names have 32 bits, and print an error until it has a library for them. */
integer_width brisk_width_of(const void *library) {
    if (sizeof(void *) < 8 || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || symbol(library, "lbt_get_config"))
        return WIDTH_32;
    for (int i = 0; i < PROBES; i++)
        if (symbol(library, probes[i]))
            return width_by(i, symbol(library, probes[i]));
    return WIDTH_UNKNOWN;
}

static bool has_any(const void *library, const char *const *names) {
    while (*names && !symbol(library, *names))
        names++;
    return *names;
}

library_grade brisk_grade_of(const void *library, name_family family) {
    static const char *const optimised[] = {"MKL_Get_Max_Threads", "bli_info_get_version_str", "ATL_dgemm",
                                            "armplversion",        "lbt_get_config",           NULL};
    /* The reference's CBLAS, a helper in its BLAS, the Fortran runtime, and the handler in its CBLAS and
     * GSL's. */
    static const char *const plain[] = {"RowMajorStrg", "dcabs1_", "_gfortran_st_write", "cblas_xerbla",
                                        NULL};
    const char *(*core)(void) = (const char *(*)(void))symbol(library, "openblas_get_corename");
    int (*flexiblas)(char *, size_t) = (int (*)(char *, size_t))symbol(library, "flexiblas_current_backend");
    char backend[64];
    /* On a processor that it does not know, OpenBLAS takes its oldest kernels, by either name. */
    if (core && (strcasestr(core(), "Prescott") || strcasestr(core(), "Katmai")))
        return brisk_machine()->kernels->is_timed_large ? GRADE_PLAIN : GRADE_OPENBLAS;
    if (family != STANDARD_NAMES || symbol(library, "openblas_get_config"))
        return GRADE_OPENBLAS;
    if (flexiblas && flexiblas(backend, sizeof backend) > 0)
        return strcasestr(backend, "netlib") || strcasestr(backend, "fallback") ? GRADE_PLAIN : GRADE_OTHER;
    return !has_any(library, optimised) && has_any(library, plain) ? GRADE_PLAIN : GRADE_OTHER;
}
