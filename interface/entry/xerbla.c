#include "interface/entry/xerbla.h"

#include "driver/provider/caller.h"

#include <stdio.h>

typedef void xerbla_function(const char *name, const int64_t *position, size_t name_length);

/* The program's own, or that of a BLAS in the global scope. We define none, so that theirs wins. */
extern xerbla_function xerbla_ __attribute__((weak, visibility("default")));

enum { FORTRAN_NAME_LENGTH = 6 };

static xerbla_function *find_handler(const void *caller, name_family family) {
    if (xerbla_ && family == STANDARD_NAMES)
        return xerbla_;
    void *own = brisk_caller_xerbla(caller, family);
    if (own)
        return (xerbla_function *)own;
    const blas_library *fallback =
        brisk_fallback_for(&(forwarding){.caller = caller, .family = family}, false);
    return fallback ? (xerbla_function *)fallback->xerbla : NULL;
}

void brisk_bad_argument(const void *caller, name_family family, const char *routine, int position) {
    char name[32] = {0};
    size_t length = 0;
    for (; routine[length] && length < sizeof name - 1; length++) /* not toupper, which follows the locale */
        name[length] = (char)(routine[length] >= 'a' ? routine[length] - 'a' + 'A' : routine[length]);
    while (length < FORTRAN_NAME_LENGTH)
        name[length++] = ' ';
    /* Reads the same as a 32-bit and, on a little-endian machine, as a 64-bit integer. */
    const union {
        int32_t halves[2];
        int64_t whole;
    } number = {{position, 0}};
    xerbla_function *handler = find_handler(caller, family);
    if (handler)
        handler(name, &number.whole, length);
    else
        printf(" ** On entry to %s parameter number %2d had an illegal value\n", name, position);
}
