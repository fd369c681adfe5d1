#include "interface/entry/xerbla.h"

#include "driver/provider/provider.h"

#include <stdio.h>

typedef void xerbla_function(const char *name, const int64_t *position, size_t name_length);

/* The program's own, or that of a BLAS in the global scope. We define none, so that theirs wins. */
extern xerbla_function xerbla_ __attribute__((weak, visibility("default")));

enum { FORTRAN_NAME_LENGTH = 6 };

static xerbla_function *find_handler(const void *caller, name_family family) {
    static const exported_symbol names[] = {{"xerbla_", STANDARD_NAMES, false, NO_CHOICE},
                                            {"scipy_xerbla_", WHEEL_NAMES, false, NO_CHOICE},
                                            {"scipy_xerbla_64_", WIDE_WHEEL_NAMES, false, NO_CHOICE}};
    const char *name = names[family].name;
    if (xerbla_ && family == STANDARD_NAMES)
        return xerbla_;
    void *library = family == STANDARD_NAMES ? find_library(caller, OWN_SCOPE).found : NULL;
    library = library ? library : find_symbol(caller, OWN_SCOPE, name);
    library = library ? library : brisk_counterpart(&names[family], caller, false).function;
    /* A BLAS calls what the loader has bound it to, or will. That may be the handler of the plugin that
       brought it in, and else is its own, which calls whatever openblas_set_xerbla was given. */
    void **slot = brisk_object_slot(SEARCH(library).holder, name);
    if (slot && *slot && find_symbol(*slot, OWN_SCOPE, name) == *slot)
        return (xerbla_function *)*slot;
    void *handler = find_symbol(library, slot ? ROOT_SCOPE : OWN_SCOPE, name);
    return (xerbla_function *)(handler ? handler : find_symbol(caller, OWN_SCOPE, name));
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
