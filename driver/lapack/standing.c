/* Whether a call of driver/lapack/orthogonal.h is ours. */
#include "driver/lapack/orthogonal.h"
#include "driver/runtime/report.h"
#include "driver/runtime/scratch.h"

route_id brisk_decline(ptrdiff_t *info, call_site *site) {
    if (brisk_forwards(site, BEATS_NONE))
        return ROUTE_FALLBACK;
    brisk_report("%s was not run: such a call needs a LAPACK, and none was found", site->symbol->name);
    *info = -1;
    return ROUTE_TRIVIAL;
}

unsigned brisk_standing_of(tuned_route route, element_type type, ptrdiff_t work, bool is_serial) {
    if (brisk_settings()->has_no_fallback)
        return BEATS_ALL;
    const unsigned standing =
        brisk_standing(&(large_call){route, type, work, brisk_threads_for_work(type, work), BEATS_OPENBLAS});
    return is_serial ? standing & ~(unsigned)USES_THREADS : standing;
}

unsigned brisk_standing_of_reflection(element_type type, bool is_serial, ptrdiff_t length, ptrdiff_t count,
                                      ptrdiff_t vectors) {
    if (LIKELY(is_small_call(type, length, vectors)))
        return BEATS_ALL;
    return brisk_standing_of(TUNED_GEQRF, type, capped_product(capped_product(length, count), vectors) / 2,
                             is_serial);
}

char *brisk_room_if_ours(call_site *site, unsigned standing, ptrdiff_t bytes) {
    /* Any room up to the modest size is that one, so that only a thread's first call allocates. */
    return brisk_forwards(site, standing) ? NULL : brisk_modest_scratch(larger(bytes, MODEST_SCRATCH));
}
