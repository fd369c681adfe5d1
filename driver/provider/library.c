#include "driver/provider/library.h"

#include "driver/runtime/machine.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

/* What marks a library. The first three can tell its width. */
enum { ILAVER, IDAMAX, CBLAS_IDAMAX, DGEMM, DGETRF, MARKS };
static const char *const marks[MARKS] = {"ilaver_", "idamax_", "cblas_idamax", "dgemm_", "dgetrf_"};

static void *symbol(const void *library, const char *name) { return find_symbol(library, OWN_SCOPE, name); }

void *brisk_any_library(loaded_object object, const char *name) {
    void *found = brisk_object_symbol(object, name);
    for (int i = 0; i < MARKS && !found; i++)
        found = brisk_object_symbol(object, marks[i]);
    return found;
}

/* x[0] is 1. The element one step on is 2 with 32-bit integers, and 0 with 64-bit ones. */
static bool takes_whole_step(int mark, void *f, const double *x, int64_t step) {
    typedef const void *in;
    const int64_t one = 1, two = 2;
    double ones[] = {1, 1}, zero = 0, sum = 0;
    if (mark == IDAMAX)
        return ((int (*)(in, in, in))f)(&two, x, &step) == 1;
    if (mark == CBLAS_IDAMAX)
        return ((int (*)(int64_t, in, int64_t))f)(2, x, step) == 0;
    ((void (*)(in, in, in, in, in, in, in, in, in, in, in, double *, in, size_t, size_t))f)(
        "N", "N", &one, &one, &two, ones, x, &step, ones, &two, &zero, &sum, &one, 1, 1);
    return sum == 1;
}

/* Every probe is a valid call at either width, so no library can object. ilaver writes a word or half of it.
   The others get a step whose low half is 1, and a vector that lies the whole step below a 0 on our stack. */
static integer_width probe(int mark, void *f) {
    enum { TRIES = 15, PAGE = 1 << 16, BYTES = 2 * PAGE };
    int64_t version[3] = {-1, -1, -1}, step = 1;
    if (mark == ILAVER)
        ((void (*)(int64_t *, int64_t *, int64_t *))f)(version, version + 1, version + 2);
    integer_width width = version[0] == -1 ? WIDTH_UNKNOWN : version[0] < 0 ? WIDTH_32 : WIDTH_64;
    const double far = 0;
    for (int i = 0; mark != ILAVER && i < TRIES && width == WIDTH_UNKNOWN; i++) {
        double *x = (double *)((uintptr_t)&far - sizeof far * (uintptr_t)(step += (int64_t)1 << 32));
        void *wanted = (void *)((uintptr_t)x & -(uintptr_t)PAGE);
        void *mapped = mmap(wanted, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (mapped == wanted) {
            x[0] = 1, x[1] = 2;
            width = takes_whole_step(mark, f, x, step) ? WIDTH_64 : WIDTH_32;
        }
        munmap(mapped, BYTES);
    }
    return width;
}

/* A library without a probe, such as a tracer, has the width of what it is bound to, or else 32 bits. That
   will not do for a LAPACK, such as PyTorch's part of oneMKL, so its dgemm_ serves, unless that is calling
   us. libblastrampoline's standard names have 32 bits, and print an error while they lead nowhere. */
integer_width brisk_width_of(const void *library, bool must_be_proved) {
    static _Atomic(pthread_t) multiplier;
    void *f;
    for (search_scope scope = OWN_SCOPE; scope <= (must_be_proved ? OWN_SCOPE : NEXT_SCOPE); scope++) {
        if (sizeof f < 8 || BYTE_ORDER != LITTLE_ENDIAN || find_symbol(library, scope, "lbt_get_config"))
            return WIDTH_32;
        for (int i = 0; i < DGEMM; i++)
            if ((f = find_symbol(library, scope, marks[i])))
                return probe(i, f);
    }
    if (!must_be_proved && !symbol(library, marks[DGETRF]))
        return WIDTH_32;
    f = symbol(library, marks[DGEMM]);
    const bool can_call = f && atomic_exchange(&multiplier, pthread_self()) != pthread_self();
    const integer_width width = can_call ? probe(DGEMM, f) : WIDTH_UNKNOWN;
    multiplier = 0;
    return width;
}

library_grade brisk_grade_of(const void *library, name_family family) {
    /* The first that it has decides. The plain ones are in the reference's BLAS and CBLAS, and in GSL's. */
    enum { OPTIMISED = 5 };
    static const char *const signs[] = {"MKL_Get_Max_Threads", "bli_info_get_version_str",
                                        "ATL_dgemm",           "armplversion",
                                        "lbt_get_config",      "dcabs1_",
                                        "_gfortran_st_write",  "RowMajorStrg",
                                        "cblas_xerbla"};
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
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (symbol(library, signs[i]))
            return i < OPTIMISED ? GRADE_OTHER : GRADE_PLAIN;
    return GRADE_OTHER;
}

/* The cosine used to take the sign of f here. */
bool brisk_rotates_as_we_do(const void *library) {
    void (*rotate)(const double *, const double *, double *, double *, double *) = symbol(library, "dlartg_");
    double cosine = 0, sine, length;
    if (rotate)
        rotate(&(double){-3}, &(double){4}, &cosine, &sine, &length);
    return cosine > 0;
}
