#include "driver/forwarding/policy.h"

bool brisk_forwards(call_site *site, unsigned standing) {
    if (!site)
        return false;
    if (site->forced != ROUTE_AUTO)
        standing = site->forced == ROUTE_FALLBACK ? BEATS_NONE : BEATS_ALL;
    const bool may_load = may_load_openblas(standing);
    /* LAPACK's other calls keep the fallback's threads spinning on the cores that ours would need. */
    if (standing & USES_THREADS && brisk_caller_is_lapack(site->caller))
        standing &= BEATS_PLAIN;
    if ((standing & BEATS_ALL) == BEATS_ALL)
        return false;
    site->function = unless_beaten(brisk_counterpart(site->symbol, site->caller, may_load), standing);
    return site->function;
}
