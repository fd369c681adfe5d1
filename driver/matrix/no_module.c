/* The static archive's module.c. dlopen would crash a program that is linked with -static. */
#include "driver/matrix/backend.h"

const backend_methods *brisk_load_cuda_backend(backend *self) {
    snprintf(self->reason, sizeof self->reason, "the CUDA back end needs the shared libbriskblas_matrix");
    return NULL;
}
