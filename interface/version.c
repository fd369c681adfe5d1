#include "briskblas.h"

#include "driver/runtime/settings.h"

const char *brisk_version(void) {
    return QUOTE(BRISK_VERSION_MAJOR) "." QUOTE(BRISK_VERSION_MINOR) "." QUOTE(BRISK_VERSION_PATCH);
}

const char *brisk_isa(void) { return brisk_settings()->kernels->name; }
