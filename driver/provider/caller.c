/* What the caller's own libraries tell about it. */
#include "driver/provider/provider.h"

#include <stdio.h>
#include <string.h>

/* The library that defines the name decides, and else any BLAS. A plugin's comes before the program's, since
   the plugin was built for its integers. What is linked to us alone has 32-bit ones by contract. */
static answer work_out_width(const void *caller, const void *subject) {
    const exported_symbol *s = symbol_in(subject);
    object_search r = {0};
    for (search_scope scope = OWN_SCOPE; scope <= NEXT_SCOPE && !r.has_us; scope++)
        if ((r = SEARCH(caller, scope, brisk_object_symbol, s->name)).found)
            return (answer){.number = brisk_width_of(r.found, s->is_lapack)};
    for (search_scope scope = OWN_SCOPE; scope <= NEXT_SCOPE; scope++) {
        r = find_library(caller, scope);
        if (r.found || (r.has_us && scope != NEXT_SCOPE))
            return (answer){.number = r.found ? brisk_width_of(r.found, false) : WIDTH_32};
    }
    return brisk_width_of_strangers(s, brisk_object_slot(r.holder, s->name));
}

static answer width_for(const exported_symbol *symbol, const void *caller) {
    return answer_for(caller, subject_of(symbol, ABOUT_WIDTH), work_out_width);
}

/* A caller may take its Fortran names and its CBLAS names from different libraries. */
static bool has_narrow_blas(const void *caller) {
    static const exported_symbol fortran = {.name = "dgemm_"}, cblas = {.name = "cblas_dgemm"};
    return width_for(&fortran, caller).number == WIDTH_32 && width_for(&cblas, caller).number == WIDTH_32;
}

integer_width brisk_call_width(const exported_symbol *symbol, const void *caller) {
    const integer_width known = known_width(symbol, caller);
    if (known != WIDTH_UNKNOWN)
        return known;
    const answer a = width_for(symbol, caller);
    const uintptr_t page = (uintptr_t)caller >> CODE_PAGE_BITS;
    if (a.number == WIDTH_32 && a.lifetime <= UNTIL_ANY_LOAD && !is_known_narrow(caller) &&
        has_narrow_blas(caller))
        brisk_narrow_pages[page % PAGES] = page;
    if (a.number != WIDTH_UNKNOWN && a.lifetime == WHILE_LOADED)
        *slot_of_call(symbol, caller) = key_of_call(symbol, caller) | a.number;
    return a.number;
}

static answer work_out_is_lapack(const void *caller, __attribute__((unused)) const void *subject) {
    return (answer){.function = brisk_object_symbol(SEARCH(caller).holder, "dgeqrf_")};
}

bool brisk_caller_is_lapack(const void *caller) {
    return answer_for(caller, (const void *)work_out_is_lapack, work_out_is_lapack).function;
}

/* Where that routine starts in the caller's library, and its bytes. */
static answer work_out_syevr(const void *caller, const void *subject) {
    char name[32];
    snprintf(name, sizeof name, "%s", symbol_in(subject)->name);
    memcpy(strstr(name, "trd"), (char[]){'e', 'v', 'r'}, 3);
    const loaded_object holder = SEARCH(caller).holder;
    return (answer){brisk_object_symbol(holder, name), (unsigned)brisk_symbol_bytes(holder, name),
                    WHILE_LOADED};
}

bool brisk_caller_is_syevr(const exported_symbol *symbol, const void *caller) {
    const answer a = answer_for(caller, subject_of(symbol, ABOUT_SYEVR), work_out_syevr);
    return (uintptr_t)caller - (uintptr_t)a.function < a.number;
}
