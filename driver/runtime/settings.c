#include "driver/runtime/settings.h"

#include "driver/runtime/once.h"
#include "driver/runtime/report.h"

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

/* The build lists every routine that has a row, with its type's letter. */
static const char *const routines[] = {BRISK_ROUTINES};
static bool is_disabled[COUNT_OF(routines)];

static void drop_prefix(const char **name, const char *end, const char *prefix) {
    if ((size_t)(end - *name) > strlen(prefix) && strncasecmp(*name, prefix, strlen(prefix)) == 0)
        *name += strlen(prefix);
}

/* The complex forms of ger are geru and gerc. */
static bool is_whole_name_before(const char *rest) {
    return *rest == '\0' || strcmp(rest, "u") == 0 || strcmp(rest, "c") == 0;
}

/* Takes a name with or without its type's letter, or as a trace spells it. False if it is none of ours. */
static bool disable(const char *name, const char *end) {
    drop_prefix(&name, end, "scipy_");
    drop_prefix(&name, end, "cblas_");
    if (end - name > 3 && strncmp(end - 3, "64_", 3) == 0)
        end -= 3;
    const size_t length = (size_t)(end - name) - (end[-1] == '_');
    bool is_known = false;
    for (size_t i = 0; i < COUNT_OF(routines); i++)
        for (const char *routine = routines[i]; routine <= routines[i] + 1; routine++)
            if (strncasecmp(routine, name, length) == 0 && is_whole_name_before(routine + length))
                is_disabled[i] = is_known = true;
    return is_known;
}

/* One wrong name in a list does not undo the others. */
static void read_disabled(void) {
    static const char separators[] = ", ";
    const char *list = brisk_variable("BRISK_DISABLE"), *unknown = NULL;
    if (!list || strcmp(list, "0") == 0)
        return;
    if (strcmp(list, "1") == 0) {
        current.route = ROUTE_FALLBACK;
        return;
    }
    for (const char *end; *(list += strspn(list, separators)); list = end) {
        end = list + strcspn(list, separators);
        if (!disable(list, end) && !unknown)
            unknown = list;
    }
    if (unknown)
        brisk_report(
            "ignoring BRISK_DISABLE=%.*s: expected 0, 1, or a list of our routines such as gemv,dgemm",
            (int)smaller((ptrdiff_t)strcspn(unknown, separators), 80), unknown);
    current.disables_some = true;
}

static void read_settings(void) {
    brisk_machine();
    read_fallback();
    current.route = read_route();
    read_disabled();
    current.verbose = brisk_switch_is_on("BRISK_VERBOSE");
    current.threads = read_threads();
}

const settings *brisk_settings(void) {
    static one_time once = ONCE_NOT_YET;
    run_once(&once, read_settings);
    return &current;
}

route_id brisk_forced_route(const char *routine) {
    const settings *s = brisk_settings();
    for (size_t i = 0; s->disables_some && i < COUNT_OF(routines); i++)
        if (is_disabled[i] && strcmp(routines[i], routine) == 0)
            return ROUTE_FALLBACK;
    return s->route;
}
