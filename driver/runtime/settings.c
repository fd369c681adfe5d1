#include "driver/runtime/settings.h"

#include "driver/runtime/report.h"
#include "driver/runtime/tally.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

const char *const brisk_route_names[ROUTE_COUNT] = {
    [ROUTE_AUTO] = "auto",       [ROUTE_DIRECT] = "direct",     [ROUTE_SKINNY] = "skinny",
    [ROUTE_PACKED] = "packed",   [ROUTE_FALLBACK] = "fallback", [ROUTE_BLOCKED] = "blocked",
    [ROUTE_PLAN] = "plan",       [ROUTE_WISDOM] = "wisdom",     [ROUTE_TRIVIAL] = "trivial",
    [ROUTE_INVALID] = "invalid",
};

static settings current;
const kernel_table *brisk_active_kernels;

const char *brisk_variable(const char *name) {
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

static void ignore(const char *name, const char *expected) {
    brisk_report("ignoring %s=%.80s: expected %s", name, brisk_variable(name), expected);
}

static bool read_switch(const char *name) {
    const char *value = brisk_variable(name);
    if (value && strcmp(value, "1") != 0 && strcmp(value, "0") != 0)
        ignore(name, "0 or 1");
    return value && strcmp(value, "1") == 0;
}

static void read_isa(void) {
    const char *value = brisk_variable("BRISK_ISA");
    const kernel_table *table = current.kernels = brisk_usable_kernels(0);
    if (!value)
        return;
    for (int i = 1; table; table = brisk_usable_kernels(i++)) {
        if (strcasecmp(value, table->name) == 0) {
            current.kernels = table;
            current.isa_is_forced = true;
            return;
        }
    }
    ignore("BRISK_ISA", "portable, avx2, avx512 or neon, and one that this processor has");
}

static route_id read_route(void) {
    const char *value = brisk_variable("BRISK_ROUTE");
    if (!value)
        return ROUTE_AUTO;
    for (route_id route = ROUTE_AUTO; route <= ROUTE_FALLBACK; route++)
        if (strcasecmp(value, brisk_route_names[route]) == 0)
            return route;
    ignore("BRISK_ROUTE", "auto, direct, skinny, packed or fallback");
    return ROUTE_AUTO;
}

int brisk_parse_threads(const char *text, const char **end) {
    char *rest;
    const long count = strtol(text, &rest, 10);
    *end = rest;
    return count < 1 ? 0 : (int)smaller(count, MAX_THREADS);
}

static int read_threads(void) {
    const char *value = brisk_variable("BRISK_NUM_THREADS"), *end;
    if (!value)
        return 0;
    const int count = brisk_parse_threads(value, &end);
    if (count > 0 && *end == '\0')
        return count;
    ignore("BRISK_NUM_THREADS", "a positive number");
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
        ignore("BRISK_FALLBACK", "a shorter path");
}

/* Virtual machines and arm64 often report 0. Beyond the bounds, block sizes would stop making sense. */
static ptrdiff_t cache_bytes(int name, ptrdiff_t least, ptrdiff_t usual, ptrdiff_t most) {
    const long reported = sysconf(name);
    return reported < least ? usual : smaller(reported, most);
}

static void read_settings(void) {
    const ptrdiff_t kb = 1024;
    const int saved_errno = errno;
    read_isa();
    brisk_active_kernels = current.kernels;
    read_fallback();
    current.route = read_route();
    if (read_switch("BRISK_DISABLE"))
        current.route = ROUTE_FALLBACK;
    current.verbose = read_switch("BRISK_VERBOSE");
    const tally *table = current.tally = brisk_open_tally();
    current.traces = current.verbose || table;
    current.verifies = table && table->verifies;
    current.threads = read_threads();
    current.l1_bytes = cache_bytes(_SC_LEVEL1_DCACHE_SIZE, 16 * kb, 32 * kb, 128 * kb);
    current.l2_bytes = cache_bytes(_SC_LEVEL2_CACHE_SIZE, 128 * kb, 512 * kb, 2048 * kb);
    current.l3_bytes = cache_bytes(_SC_LEVEL3_CACHE_SIZE, 1024 * kb, 8192 * kb, 32768 * kb);
    errno = saved_errno;
}

const settings *brisk_settings(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static atomic_bool is_read; /* a forwarded call asks several times, and this is cheaper than the once */
    if (!LIKELY(atomic_load_explicit(&is_read, memory_order_acquire))) {
        pthread_once(&once, read_settings);
        atomic_store_explicit(&is_read, true, memory_order_release);
    }
    return &current;
}
