/* Finds the CUDA module, which alone depends on CUDA. The build defines BRISK_CUDA_MODULE as its name. */
#include "driver/matrix/backend.h"

#include <dlfcn.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

/* Beside this library, or else wherever the loader looks. It stays loaded, since CUDA has threads and exit
   handlers. */
static void *open_module(void) {
    char path[PATH_MAX] = "";
    Dl_info self;
    const char *slash = dladdr(&brisk_host_backend, &self) ? strrchr(self.dli_fname, '/') : NULL;
    if (slash)
        snprintf(path, sizeof path, "%.*s/%s", (int)(slash - self.dli_fname), self.dli_fname,
                 BRISK_CUDA_MODULE);
    return dlopen(access(path, F_OK) == 0 ? path : BRISK_CUDA_MODULE, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
}

const backend_methods *brisk_load_cuda_backend(backend *self) {
    void *module = open_module();
    const backend_methods *methods = module ? dlsym(module, "brisk_cuda_backend") : NULL;
    if (methods && methods->version == BACKEND_VERSION)
        return methods;
    snprintf(self->reason, sizeof self->reason, "the CUDA back end cannot be loaded: %s",
             methods ? BRISK_CUDA_MODULE " is from another version of BriskBLAS" : dlerror());
    return NULL;
}
