#include "driver/provider/provider.h"

#include "driver/provider/objects.h"

counterpart brisk_counterpart(exported_symbol *symbol, const void *caller, bool may_load) {
    const blas_library *library =
        brisk_fallback_for(&(forwarding){.caller = caller, .family = symbol->family}, may_load);
    return library ? (counterpart){brisk_library_symbol(library, symbol->name), library->grade}
                   : (counterpart){NULL, GRADE_PLAIN};
}
