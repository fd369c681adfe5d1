/* What the caller's own libraries tell about it. */
#include "driver/provider/provider.h"

/* A plugin's library comes before the program's, since the plugin was built for its integers. What is linked
   to us alone has 32-bit ones by contract. */
static answer work_out_width(const void *caller, __attribute__((unused)) const void *subject) {
    for (search_scope scope = OWN_SCOPE; scope <= NEXT_SCOPE; scope++) {
        const object_search r = find_library(caller, scope);
        if (r.found || (r.has_us && scope != NEXT_SCOPE))
            return (answer){.number = r.found ? brisk_width_of(r.found) : WIDTH_32};
    }
    return brisk_width_of_strangers();
}

integer_width brisk_caller_width(const void *caller) {
    if (known_width(caller) != WIDTH_UNKNOWN)
        return known_width(caller);
    const answer a = answer_for(caller, (const void *)work_out_width, work_out_width);
    const uintptr_t page = (uintptr_t)caller >> CODE_PAGE_BITS;
    for (unsigned lifetime = a.lifetime; a.number == WIDTH_32 && lifetime < UNTIL_ANY_CHANGE; lifetime++)
        if (!is_known_narrow(caller, lifetime))
            brisk_page_widths[lifetime][page % PAGES] = page;
    if (a.number == WIDTH_64 && a.lifetime == WHILE_LOADED)
        brisk_page_widths[WHILE_LOADED][page % PAGES] = ~page;
    return a.number;
}

static answer work_out_is_lapack(const void *caller, __attribute__((unused)) const void *subject) {
    return (answer){.function = brisk_object_symbol(SEARCH(caller).holder, "dgeqrf_")};
}

bool brisk_caller_is_lapack(const void *caller) {
    return answer_for(caller, (const void *)work_out_is_lapack, work_out_is_lapack).function;
}
