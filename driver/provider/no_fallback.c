/* The static archive has this instead of fallback.c. dlopen would crash a program that is linked with
   -static, and the linker has given the names of the other BLAS's routines to ours. */
#include "driver/provider/provider.h"

answer brisk_width_of_strangers(const exported_symbol *symbol, bool imports_it) {
    (void)symbol, (void)imports_it;
    return (answer){.number = WIDTH_32};
}

counterpart brisk_counterpart(const exported_symbol *symbol, const void *caller, bool may_load) {
    (void)symbol, (void)caller, (void)may_load;
    return (counterpart){NULL, GRADE_PLAIN};
}
