/* The one policy by which a call is ours or another library's. */
#ifndef BRISK_POLICY_H
#define BRISK_POLICY_H

#include "driver/provider/provider.h"
#include "driver/runtime/route.h"

/* A call that could be forwarded. */
typedef struct {
    exported_symbol *symbol;
    const void *caller;
    route_id forced;  /* by the settings, or ROUTE_AUTO */
    void *function;   /* where to forward it, once brisk_forwards has said so */
    bool has_library; /* brisk_forwards has found one, whether or not the call is for it */
    bool goes_alone;  /* whatever it then calls is forwarded too, so that it gives the bits that it would
                         without us */
} call_site;

/* What a routine knows of its own route for one call: the grades of library that it is faster than, and
   whether it would start threads. */
enum {
    BEATS_NONE = 0,
    BEATS_PLAIN = 1 << GRADE_PLAIN,
    BEATS_OPENBLAS = 1 << GRADE_OPENBLAS,
    BEATS_OTHER = 1 << GRADE_OTHER,
    BEATS_ALL = BEATS_PLAIN | BEATS_OPENBLAS | BEATS_OTHER,
    USES_THREADS = BEATS_ALL + 1,
};

/* The most threads with which our routes have been timed against OpenBLAS. */
enum { TIMED_THREADS = 2 };

/* Whether the call should go to site->function. Never with a NULL site, which is how one routine of ours runs
   another. */
bool brisk_forwards(call_site *site, unsigned standing);

/* OpenBLAS is brought into the process only for a call that it would get. */
INLINE bool may_load_openblas(unsigned standing) { return !(standing & BEATS_OPENBLAS); }

/* Where brisk_forwards would send a call that beats no library, if that is known already; else NULL. */
INLINE void *known_forwarding(const exported_symbol *symbol, const void *caller) {
    answer a;
    return LIKELY(is_answered(caller, subject_of(symbol, may_load_openblas(BEATS_NONE)), &a)) ? a.function
                                                                                              : NULL;
}

#endif
