#include "driver/runtime/library.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>

static _Atomic(const blas_library *) opened;

bool brisk_is_ourselves(loaded_object object) { return brisk_object_symbol(object, "brisk_version"); }

void *brisk_gemm_in(loaded_object object) {
    void *routine = NULL;
    for (int i = 0; !routine && i < ROUTINES_OF_A_KIND; i++)
        routine = brisk_object_symbol(object, brisk_routine_name(STANDARD_NAMES, ROUTINE_GEMM + i).text);
    return routine && !brisk_is_ourselves(object) ? routine : NULL;
}

/* The length reads as 3 in 32 bits, and is negative in 64, for which idamax returns 0. */
bool brisk_probe_is_wide(void *fortran_idamax, void *cblas_idamax) {
    const double x[] = {1, 3, 2};
    const int64_t length = (int64_t)0xffffffff00000003U, step = 1;
    if (sizeof(void *) < sizeof(int64_t) || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
        return false;
    if (fortran_idamax)
        return ((int (*)(const int64_t *, const double *, const int64_t *))fortran_idamax)(&length, x,
                                                                                           &step) == 0;
    return cblas_idamax && ((int (*)(int64_t, const double *, int64_t))cblas_idamax)(length, x, step) == 0;
}

static bool defines_any(loaded_object object, void *names) {
    const char *const *name = names;
    while (*name && !brisk_object_symbol(object, *name))
        name++;
    return *name;
}

library_grade brisk_grade_of(const void *routine) {
    static const char *openblas[] = {"openblas_get_config", NULL};
    static const char *optimised[] = {"MKL_Get_Max_Threads",   "bli_info_get_version_str",
                                      "flexiblas_get_version", "ATL_dgemm",
                                      "armplversion",          NULL};
    /* The reference's CBLAS, or the Fortran runtime that its BLAS needs. */
    static const char *reference[] = {"RowMajorStrg", "_gfortran_st_write", NULL};
    loaded_object blas;
    uintptr_t start, end;
    if (!brisk_object_at(routine, &blas, &start, &end))
        return GRADE_OTHER;
    if (brisk_visit_scope(blas, defines_any, openblas))
        return GRADE_OPENBLAS;
    if (brisk_visit_scope(blas, defines_any, optimised))
        return GRADE_OTHER;
    const bool is_gsl = brisk_object_symbol(blas, "cblas_xerbla") && !brisk_object_symbol(blas, "dgemm_");
    return is_gsl || brisk_visit_scope(blas, defines_any, reference) ? GRADE_PLAIN : GRADE_OTHER;
}

/* dlsym also searches a library's dependencies, so this rejects one that would lead back to us. */
static blas_library *describe(void *handle, name_family family) {
    blas_library library = {.handle = handle};
    const void *any_routine = NULL;
    for (int i = 0; i < ROUTINE_COUNT; i++) {
        library.routines[i] = dlsym(handle, brisk_routine_name(family, i).text);
        any_routine = any_routine ? any_routine : library.routines[i];
    }
    blas_library *copy = any_routine && !dlsym(handle, "brisk_version") ? malloc(sizeof *copy) : NULL;
    if (!copy)
        return NULL;
    library.is_wide = family == STANDARD_NAMES
                          ? brisk_probe_is_wide(dlsym(handle, "idamax_"), dlsym(handle, "cblas_idamax"))
                          : family == WIDE_WHEEL_NAMES;
    library.grade = family == STANDARD_NAMES ? brisk_grade_of(any_routine) : GRADE_OPENBLAS;
    library.xerbla = dlsym(handle, brisk_name_in(family, "xerbla_").text);
    *copy = library;
    return copy;
}

/* RTLD_NODELETE outlasts a program that calls dlclose once too often. */
static void *open_pinned(const char *path, bool may_load) {
    return *path ? dlopen(path, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE | (may_load ? 0 : RTLD_NOLOAD)) : NULL;
}

const blas_library *brisk_library_open(const char *path, bool may_load) {
    void *handle = open_pinned(path, may_load);
    if (!handle)
        return NULL;
    const blas_library *first = atomic_load(&opened);
    for (const blas_library *known = first; known; known = known->next)
        if (known->handle == handle)
            return known;
    blas_library *library =
        describe(handle, STANDARD_NAMES); /* two threads may both do this, to the same effect */
    if (library) {
        do
            library->next = first;
        while (!atomic_compare_exchange_weak(&opened, &first, library));
    }
    return library;
}

static bool is_wheel(loaded_object object, const char *path) {
    (void)path;
    return brisk_object_symbol(object, brisk_name_in(WHEEL_NAMES, "openblas_get_config").text);
}

static bool is_wide_wheel(loaded_object object, const char *path) {
    (void)path;
    return brisk_object_symbol(object, brisk_name_in(WIDE_WHEEL_NAMES, "openblas_get_config").text);
}

const blas_library *brisk_wheel_library(name_family family) {
    char path[PATH_MAX];
    void *handle = brisk_find_object(family == WHEEL_NAMES ? is_wheel : is_wide_wheel, 0, path)
                       ? open_pinned(path, false)
                       : NULL;
    return handle ? describe(handle, family) : NULL;
}

const blas_library *brisk_library_of(const void *symbol) {
    Dl_info info;
    struct link_map *map;
    if (!symbol || !dladdr1(symbol, &info, (void **)&map, RTLD_DL_LINKMAP))
        return NULL;
    return brisk_library_open(map->l_name, false);
}
