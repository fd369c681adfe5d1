/* How a routine of LAPACK runs a call. Its file has defined problem_of, and names the functions of
   driver/lapack/ that take the result: DRIVER, and IF_SMALL if it has a short path. It may also define:

     EARLY_INFO(g)   the info of a call that it has finished by itself, or else DECLINED
     FINISH(g)       what follows a call that was ours. By default each workspace is left with its least
                     length, which for our routes is also its best */
#ifndef EARLY_INFO
#define EARLY_INFO(g) DECLINED
#endif
#ifndef FINISH
#define FINISH note_lengths
#endif
#ifndef IF_SMALL
#define HAS_SHORT_PATH false
#define IF_SMALL(type, p) ((void)(p), DECLINED)
#endif

/* A float is rounded up, since the caller may allocate by it. */
INLINE void note_length(argument_kind kind, char *work, ptrdiff_t length, bool is_wide) {
    const real nearest = (real)length,
               enough = (ptrdiff_t)nearest < length ? nearest * (1 + REAL_LIMIT(EPSILON)) : nearest;
    if (kind == KIND_INTEGER_WORK)
        set_integer(work, length, is_wide);
    else if (kind == KIND_REAL_WORK)
        *(unaligned_real *)work = enough;
    else
        element_store(work, element_of(enough, 0));
}

// clang-format off
#define NOTE_FLAG(...)
#define NOTE_SIZE(...)
#define NOTE_STEP(kind, ...) NOTE_##kind(__VA_ARGS__)
#define NOTE_LEADING(...)
#define NOTE_WORK_SIZE(name, array, least) note_length(array##_kind, array, least, g->is_wide);
#define NOTE_REAL(...)
#define NOTE_ARRAY(kind, name, ...) __attribute__((unused)) const argument_kind name##_kind = KIND_##kind;
#define NOTE_INFO(...)
#define AS_NOTE(kind, ...) BY_CLASS(NOTE, kind)(kind, __VA_ARGS__)
// clang-format on

INLINE void note_lengths(const call *g){ARGUMENTS(AS_LOCAL) ARGUMENTS(AS_NOTE)}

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

/* The answer to a query must suit whichever of us runs the call, so it is the caller's LAPACK's. */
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
