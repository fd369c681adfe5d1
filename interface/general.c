/* The functions of briskblas.h that belong to no one routine. */
#include "briskblas.h"

#include "driver/runtime/error.h"
#include "driver/runtime/settings.h"
#include "driver/threads/threads.h"
#include "driver/wisdom/wisdom.h"

const char *brisk_version(void) {
    return QUOTE(BRISK_VERSION_MAJOR) "." QUOTE(BRISK_VERSION_MINOR) "." QUOTE(BRISK_VERSION_PATCH);
}

const char *brisk_isa(void) { return brisk_machine()->kernels->name; }

int brisk_get_num_threads(void) { return brisk_thread_limit(); }

int brisk_set_num_threads(int threads) { return brisk_choose_thread_limit(threads); }

const char *brisk_status_string(brisk_status status) {
    static const char *const strings[] = {
        [BRISK_OK] = "no error",
        [BRISK_BAD_ARGUMENT] = "bad argument",
        [BRISK_NO_MEMORY] = "out of memory",
        [BRISK_FILE_ERROR] = "a file cannot be used",
        [BRISK_RECORDS_SKIPPED] = "some records were skipped",
        [BRISK_BAD_SHAPE] = "mismatched shapes",
        [BRISK_BAD_TYPE] = "mismatched types",
        [BRISK_BAD_INDEX] = "an index is out of range",
        [BRISK_SINGULAR] = "the matrix is singular",
        [BRISK_POOL_EXHAUSTED] = "the pool is exhausted",
        [BRISK_EXPIRED] = "a matrix was used after its lifetime",
        [BRISK_BAD_FORMAT] = "a file is malformed",
        [BRISK_NO_DEVICE] = "no CUDA device can be used",
        [BRISK_DEVICE_ERROR] = "the CUDA device failed",
    };
    return (size_t)status < COUNT_OF(strings) ? strings[status] : "unknown status";
}

const char *brisk_last_error(void) { return brisk_failure_message(); }

brisk_status brisk_wisdom_load(const char *path) {
    if (path) /* the default file first, so that this one's records win */
        brisk_wisdom_start();
    return brisk_wisdom_read_file(path);
}

brisk_status brisk_wisdom_save(const char *path) {
    brisk_wisdom_start();
    return brisk_wisdom_write_file(path);
}

void brisk_wisdom_forget(void) {
    brisk_wisdom_start();
    brisk_wisdom_clear();
}
