/* How a routine of LAPACK runs a call. Its file has defined problem_of, and names the two functions of
   driver/lapack/lapack.h that take the result: IF_SMALL and DRIVER. It may also define:

     EARLY_INFO(g)   the info of a call that it has finished by itself, or else DECLINED
     FINISH(g)       what follows a call that was ours */
#ifndef EARLY_INFO
#define EARLY_INFO(g) DECLINED
#endif
#ifndef FINISH
#define FINISH(g)
#endif

#define AS_QUERY(kind, name, ...) || (KIND_##kind == KIND_WORK_SIZE && (ptrdiff_t)g->name == WORKSPACE_QUERY)

/* Its answer must suit whichever of us runs the call, so it is the caller's LAPACK's. */
INLINE bool is_query(const call *g) { return false ARGUMENTS(AS_QUERY); }

INLINE bool ran_small(const call *g) {
    if (is_query(g) || !LIKELY(EARLY_INFO(g) == DECLINED))
        return false;
    const __auto_type p = problem_of(g);
    const ptrdiff_t info = IF_SMALL(ELEMENT_TYPE, &p);
    if (!LIKELY(info != DECLINED))
        return false;
    set_integer(g->info, info, g->is_wide);
    FINISH(g);
    return true;
}

INLINE route_id run(const call *g, call_site *site) {
    if (is_query(g) && brisk_forwards(site, BEATS_NONE))
        return ROUTE_FALLBACK;
    const __auto_type p = problem_of(g);
    ptrdiff_t info = is_query(g) ? 0 : EARLY_INFO(g);
    const route_id route = info == DECLINED ? DRIVER(ELEMENT_TYPE, &p, &info, site) : ROUTE_TRIVIAL;
    if (route != ROUTE_FALLBACK) {
        set_integer(g->info, info, g->is_wide);
        FINISH(g);
    }
    return route;
}
