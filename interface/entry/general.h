/* The general path: every call of a row's routine that its exported function does not finish by itself. */
#ifndef BRISK_GENERAL_H
#define BRISK_GENERAL_H

#include "interface/entry/row.h"

#include <stdatomic.h>

/* One exported function. */
typedef struct {
    exported_symbol symbol;
    const routine_row *row;
    bool is_fortran;
    struct { /* set by its first call */
        /* The library is ready, nobody watches the calls, and no setting forces a route on this routine. So
           settings cost the short path nothing beyond this test. */
        atomic_bool is_open;
        atomic_bool is_turned_off; /* nobody watches, and the settings forward all of its calls */
        _Atomic unsigned char forced_route;
        atomic_uint_least64_t trace_key; /* not 0 once the library is ready and the route is set */
    } found;
} entry_point;

INLINE integer_width width_of_wheel(name_family family) {
    return family == WIDE_WHEEL_NAMES ? WIDTH_64 : WIDTH_32;
}

/* How many calls that go alone are under way, in all threads. */
extern INTERNAL atomic_int brisk_lone_calls;

/* Whether an exported function may try the short path, with the integers that its name implies: 32 bits, or
   64 for NumPy's wheel. */
INLINE bool is_open_to(entry_point *entry, name_family family, bool is_lapack, bool is_fortran,
                       const void *caller) {
    return (!is_fortran || LIKELY(!atomic_load_explicit(&brisk_lone_calls, memory_order_relaxed))) &&
           LIKELY(atomic_load_explicit(&entry->found.is_open, memory_order_acquire)) &&
           (family != STANDARD_NAMES ||
            LIKELY(is_lapack ? known_width(&entry->symbol, caller) == WIDTH_32 : is_known_narrow(caller)));
}

/* For a call that the short path has declined, and for one that is_open_to has kept from it or whose routine
 * has none. */
void brisk_pass_on(entry_point *entry, const void *caller, const argument *given, bool is_wide);
void brisk_when_closed(entry_point *entry, const void *caller, const argument *given);

#endif
