#include "driver/provider/library.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>

static _Atomic(const blas_library *) opened;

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
    /* Two threads may both get here, to the same effect. */
    blas_library *library = describe(handle, STANDARD_NAMES);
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
    const blas_library *library = handle ? describe(handle, family) : NULL;
    (void)dlerror(); /* our failed look-ups are not the program's */
    return library;
}

const blas_library *brisk_library_of(const void *symbol) {
    Dl_info info;
    struct link_map *map;
    if (!symbol || !dladdr1(symbol, &info, (void **)&map, RTLD_DL_LINKMAP))
        return NULL;
    return brisk_library_open(map->l_name, false);
}

void *brisk_library_symbol(const blas_library *library, const char *name) {
    return dlsym(library->handle, name);
}
