#include "driver/provider/fallback.h"

#include "driver/runtime/report.h"
#include "driver/runtime/settings.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

static bool is_blas(loaded_object object, const char *path) { return *path && brisk_gemm_in(object); }

/* By name too: the builds in Python's wheels rename their symbols. */
static bool is_openblas(loaded_object object, const char *path) {
    const char *slash = strrchr(path, '/');
    return brisk_object_symbol(object, "openblas_get_config") || strstr(slash ? slash : path, "openblas");
}

/* The first loaded BLAS of this width; an optimised one if there is any. */
static const blas_library *loaded_library(bool is_wide) {
    const blas_library *plain = NULL;
    char path[PATH_MAX];
    for (int i = 0; brisk_find_object(is_blas, i, path); i++) {
        const blas_library *library = brisk_library_open(path, false);
        if (!library || library->is_wide != is_wide)
            continue;
        if (library->grade != GRADE_PLAIN)
            return library;
        plain = plain ? plain : library;
    }
    return plain;
}

static bool openblas_is_loaded(void) {
    char path[PATH_MAX];
    return brisk_find_object(is_openblas, 0, path);
}

static const blas_library *named_library(const char *path) {
    static atomic_bool has_warned;
    const blas_library *library = *path ? brisk_library_open(path, true) : NULL;
    if (*path && !library && !atomic_exchange(&has_warned, true))
        brisk_report(
            "ignoring BRISK_FALLBACK=%.300s: expected none, or the path of a BLAS other than BriskBLAS",
            path);
    return library;
}

static const blas_library *next_global_library(void) {
    const blas_library *library = brisk_library_of(dlsym(RTLD_NEXT, "dgemm_"));
    return library ? library : brisk_library_of(dlsym(RTLD_NEXT, "cblas_dgemm"));
}

static bool suits(const blas_library *library, linkage caller) {
    return library && library->is_wide == caller.is_wide;
}

static const blas_library *first_that_suits(linkage caller, bool may_load) {
    const settings *s = brisk_settings();
    if (s->has_no_fallback)
        return NULL;
    /* A caller of unknown width is safe with our kernels, which read the low half of each integer. */
    if (caller.kind == LINKED_TO_NOTHING && loaded_library(true))
        return NULL;
    const blas_library *library = named_library(s->fallback_path);
    if (!suits(library, caller))
        library = next_global_library();
    if (!suits(library, caller))
        library = brisk_library_of(caller.gemm);
    if (!suits(library, caller))
        library = loaded_library(caller.is_wide);
    if (!library && may_load && !caller.is_wide && !openblas_is_loaded())
        library = brisk_library_open("libopenblas.so.0", true);
    return suits(library, caller) ? library : NULL;
}

const blas_library *brisk_choose_fallback(linkage caller, bool may_load) {
    const blas_library *library = first_that_suits(caller, may_load);
    (void)dlerror(); /* our failed look-ups are not the program's */
    return library;
}
