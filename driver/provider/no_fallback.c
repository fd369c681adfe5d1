/* The static archive's choice of fallback: none. dlopen would crash a program that is linked with -static,
   and the linker has given the names of the other BLAS's routines to ours. */
#include "driver/provider/fallback.h"

const blas_library *brisk_choose_fallback(linkage caller, bool may_load) {
    (void)caller, (void)may_load;
    return NULL;
}

const blas_library *brisk_wheel_library(name_family family) {
    (void)family;
    return NULL;
}

void *brisk_library_symbol(const blas_library *library, const char *name) {
    (void)library, (void)name;
    return NULL;
}
