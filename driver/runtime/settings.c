#include "driver/runtime/settings.h"

#include "driver/runtime/once.h"

#include <string.h>
#include <strings.h>

static settings current;

static route_id read_route(void) {
    const char *value = brisk_variable("BRISK_ROUTE");
    if (!value)
        return ROUTE_AUTO;
    for (route_id route = ROUTE_AUTO; route <= ROUTE_FALLBACK; route++)
        if (strcasecmp(value, brisk_route_names[route]) == 0)
            return route;
    brisk_ignore_variable("BRISK_ROUTE", "auto, direct, skinny, packed or fallback");
    return ROUTE_AUTO;
}

static int read_threads(void) {
    const char *value = brisk_variable("BRISK_NUM_THREADS"), *end;
    if (!value)
        return 0;
    const int count = brisk_parse_threads(value, &end);
    if (count > 0 && *end == '\0')
        return count;
    brisk_ignore_variable("BRISK_NUM_THREADS", "a positive number");
    return 0;
}

static void read_fallback(void) {
    const char *value = brisk_variable("BRISK_FALLBACK");
    if (!value)
        return;
    if (strcasecmp(value, "none") == 0)
        current.has_no_fallback = true;
    else if (strlen(value) < sizeof current.fallback_path)
        memcpy(current.fallback_path, value, strlen(value) + 1);
    else
        brisk_ignore_variable("BRISK_FALLBACK", "a shorter path");
}

static void read_settings(void) {
    brisk_machine();
    read_fallback();
    current.route = read_route();
    if (brisk_switch_is_on("BRISK_DISABLE"))
        current.route = ROUTE_FALLBACK;
    current.verbose = brisk_switch_is_on("BRISK_VERBOSE");
    current.threads = read_threads();
}

const settings *brisk_settings(void) {
    static one_time once = ONCE_NOT_YET;
    run_once(&once, read_settings);
    return &current;
}
