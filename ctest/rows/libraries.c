#include "libraries.h"

#include <briskblas.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void *handles[LIBRARY_COUNT];

void open_briskblas(void) {
    if (!(handles[BRISKBLAS] = dlopen(BRISKBLAS_PATH, RTLD_NOW))) {
        fprintf(stderr, "%s\n", dlerror());
        exit(EXIT_FAILURE);
    }
}

void open_peers(void) {
    /* The reference LAPACK asks for a libblas.so.3, and takes the one that is loaded. */
    void *blas = dlopen(SYSTEM_LIBRARIES "/blas/libblas.so.3", RTLD_NOW);
    void *lapack = blas ? dlopen(SYSTEM_LIBRARIES "/lapack/liblapack.so.3", RTLD_NOW) : NULL;
    handles[REFERENCE] = lapack ? lapack : blas;
    handles[OPENBLAS] = dlopen("libopenblas.so.0", RTLD_NOW);
}

void *function_in(library_id library, const char *pattern, const char *routine) {
    char name[64];
    snprintf(name, sizeof name, pattern, routine);
    return handles[library] ? dlsym(handles[library], name) : NULL;
}

/* The harness calls this by name. */
const char *brisk_isa(void) { return ((const char *(*)(void))function_in(BRISKBLAS, "%s", __func__))(); }

void xerbla_(const char *name, const int *position, size_t length);

/* The reference's CBLAS reports a bad flag here, and its own function would end the program. */
void cblas_xerbla(int position, const char *routine, const char *format, ...) {
    xerbla_("cblas", &position, 5);
}
