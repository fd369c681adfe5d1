/* The environment variables and the facts about the machine, read once, at the first call that needs them. */
#ifndef BRISK_SETTINGS_H
#define BRISK_SETTINGS_H

#include "kernel/kernel.h"

#include <limits.h>

typedef enum {
    ROUTE_AUTO,
    ROUTE_DIRECT,
    ROUTE_SKINNY,
    ROUTE_PACKED,
    ROUTE_FALLBACK,
    ROUTE_BLOCKED, /* a large gemv, syrk or trsm, cut into small ones and products */
    ROUTE_PLAN,    /* a transposition too large for a single kernel call */
    ROUTE_WISDOM,  /* the same, as a record of wisdom arranges it */
    ROUTE_TRIVIAL, /* an empty size, or a factor of 0 */
    ROUTE_INVALID, /* a bad argument */
    ROUTE_COUNT
} route_id;

extern const char *const brisk_route_names[ROUTE_COUNT];

enum { MAX_THREADS = 256 };

typedef struct {
    const kernel_table *kernels;
    bool isa_is_forced;
    route_id route; /* BRISK_ROUTE; BRISK_DISABLE makes it ROUTE_FALLBACK */
    bool verbose;
    void *tally;           /* of `briskblas profile` or `verify`, or NULL */
    bool traces, verifies; /* the first for either of those */
    int threads;           /* 0 when unset */
    bool has_no_fallback;
    char fallback_path[PATH_MAX]; /* empty when unset */
    ptrdiff_t l1_bytes, l2_bytes; /* of one core */
    ptrdiff_t l3_bytes;           /* that one call can count on */
} settings;

const settings *brisk_settings(void);

/* brisk_settings()->kernels without the call, for code that runs only after one. */
extern INTERNAL const kernel_table *brisk_active_kernels;

/* NULL if the variable is unset or empty, or the program is setuid. */
const char *brisk_variable(const char *name);

/* The positive number at the start of `text`, at most MAX_THREADS; else 0. `end` gets what follows it. */
int brisk_parse_threads(const char *text, const char **end);

#endif
