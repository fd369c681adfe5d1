/* Which libraries a large route of ours beats: as `briskblas tune` has found on this machine, or else as we
   expect. */
#ifndef BRISK_TUNED_H
#define BRISK_TUNED_H

#include "driver/forwarding/policy.h"
#include "kernel/types.h"

/* What gets verdicts of its own. A Hermitian routine goes with its symmetric twin, a driver of LAPACK
   with its factorization, and any other solve, inverse or estimate with that of LU. Whatever applies
   reflectors goes with geqrf. */
typedef enum {
    TUNED_SKINNY,
    TUNED_PACKED,
    TUNED_SYRK,
    TUNED_SYR2K,
    TUNED_TRMM,
    TUNED_TRSM,
    TUNED_GETRF,
    TUNED_POTRF,
    TUNED_GETRS,
    TUNED_GETRI,
    TUNED_GEQRF,
    TUNED_SYTRD,
    TUNED_GEBRD,
    TUNED_GEMV,
    TUNED_GER,
    TUNED_GECON,
    TUNED_SYMV,
    TUNED_SYR,
    TUNED_SYR2,
    TUNED_TRMV,
    TUNED_TRSV,
    TUNED_COUNT
} tuned_route;

extern const char *const brisk_tuned_names[TUNED_COUNT];

/* Work counts multiply-adds at level 3, and the matrix's elements at level 2. A class has up to 2 to this
   power, but for the last, which has the rest. */
enum { SIZE_CLASSES = 5 };
INLINE int class_exponent(tuned_route route, int size_class) {
    return route < TUNED_GEMV ? 21 + 3 * size_class : 15 + 2 * size_class;
}

typedef struct {
    tuned_route route;
    element_type type;
    ptrdiff_t work;
    int threads;       /* that we would use */
    unsigned expected; /* the grades that it has been timed to beat, with up to TIMED_THREADS */
} large_call;

/* For brisk_forwards. */
unsigned brisk_standing(const large_call *call);

INLINE bool forwards_large(call_site *site, const large_call *call) {
    return site && brisk_forwards(site, brisk_standing(call));
}

typedef struct {
    element_type type;
    tuned_route route;
    library_grade grade;
    int threads; /* the limit */
} tuned_case;

/* Bit c of each is for class c. */
typedef struct {
    unsigned known, wins;
} tuning;

/* Returns false if there is no room. */
bool brisk_remember_tuning(tuned_case c, tuning found);

tuning brisk_recall_tuning(tuned_case c);

#endif
