/* Who is calling, with which integers, and whose BLAS and LAPACK they would have reached without us.
   `caller` is always the return address of the call. */
#ifndef BRISK_PROVIDER_H
#define BRISK_PROVIDER_H

#include "driver/provider/caller.h"

typedef enum { WIDTH_UNKNOWN, WIDTH_32, WIDTH_64 } integer_width;

/* For a call by a standard name. True only if its integers have 32 bits; false until brisk_caller_width has
   found that out. */
INLINE bool is_known_narrow(const void *caller) { return brisk_caller_is_plain(caller); }

/* For a call by a standard name. */
INLINE integer_width brisk_caller_width(const void *caller) {
    return brisk_caller_is_wide(caller) ? WIDTH_64 : WIDTH_32;
}

/* One of our exported names. Define it static, with the fields that are not named here left 0. */
typedef struct {
    const char *name; /* as exported, such as "scipy_dgesv_64_" */
    name_family family;
    bool is_lapack;
} exported_symbol;

/* The routine of the same name in another library. */
typedef struct {
    void *function; /* NULL if there is none */
    library_grade grade;
} counterpart;

/* Without `may_load`, OpenBLAS is not brought into the process. */
counterpart brisk_counterpart(exported_symbol *symbol, const void *caller, bool may_load);

#endif
