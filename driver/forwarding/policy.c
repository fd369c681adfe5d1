#include "driver/forwarding/policy.h"

bool brisk_forwards(call_site *site, unsigned standing) {
    if (!site)
        return false;
    const bool may_load = site->forced == ROUTE_FALLBACK || !(standing & BEATS_OPENBLAS);
    if (site->forced != ROUTE_AUTO)
        standing = site->forced == ROUTE_FALLBACK ? BEATS_NONE : BEATS_ALL;
    /* LAPACK's other calls keep the fallback's threads spinning on the cores that ours would need. */
    else if (standing & USES_THREADS && brisk_caller_is_lapack(site->caller))
        standing &= BEATS_PLAIN;
    if ((standing & BEATS_ALL) == BEATS_ALL)
        return false;
    const counterpart other = brisk_counterpart(site->symbol, site->caller, may_load);
    site->function = other.function;
    return other.function && !(standing >> other.grade & 1);
}
