#include "driver/forwarding/policy.h"

bool brisk_forwards(call_site *site, unsigned standing) {
    if (!site)
        return false;
    if (site->forced != ROUTE_AUTO)
        standing = site->forced == ROUTE_FALLBACK ? BEATS_NONE : BEATS_ALL;
    /* Our vectors have the signs of the reference's, which OpenBLAS shares. */
    if (site->symbol->signs != NO_CHOICE)
        standing &= ~(unsigned)BEATS_OTHER;
    const bool may_load = may_load_openblas(standing);
    /* LAPACK's other calls keep the fallback's threads spinning on the cores that ours would need. */
    if (standing & USES_THREADS && brisk_caller_is_lapack(site->caller))
        standing &= BEATS_PLAIN;
    if ((standing & BEATS_ALL) == BEATS_ALL)
        return false;
    answer known;
    const counterpart other = LIKELY(is_answered(site->caller, subject_of(site->symbol, may_load), &known))
                                  ? (counterpart){known.function, known.number}
                                  : brisk_counterpart(site->symbol, site->caller, may_load);
    site->has_library = other.function;
    site->function = standing >> other.grade & 1 ? NULL : other.function;
    return site->function;
}
