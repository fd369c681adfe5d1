/* What the user has asked for in environment variables. They are read once, at the first call. */
#ifndef BRISK_SETTINGS_H
#define BRISK_SETTINGS_H

#include "driver/runtime/machine.h"
#include "driver/runtime/route.h"
#include "driver/runtime/variables.h"

#include <limits.h>

typedef struct {
    route_id route;               /* BRISK_ROUTE. BRISK_DISABLE=1 makes it ROUTE_FALLBACK */
    bool disables_some;           /* BRISK_DISABLE is a list */
    bool verbose;                 /* BRISK_VERBOSE */
    int threads;                  /* BRISK_NUM_THREADS, or 0 */
    bool has_no_fallback;         /* BRISK_FALLBACK is "none" */
    char fallback_path[PATH_MAX]; /* BRISK_FALLBACK if it is a path, and else empty */
} settings;

/* Also sets brisk_active_kernels. */
const settings *brisk_settings(void);

/* The route that the settings force on a routine such as "dgemm", or ROUTE_AUTO. It is ROUTE_FALLBACK for one
   that BRISK_DISABLE lists. */
route_id brisk_forced_route(const char *routine);

#endif
