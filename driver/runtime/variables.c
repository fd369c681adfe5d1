#include "driver/runtime/variables.h"

#include "driver/runtime/report.h"
#include "kernel/sizes.h"

#include <stdlib.h>
#include <string.h>

const char *brisk_variable(const char *name) {
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

void brisk_ignore_variable(const char *name, const char *expected) {
    brisk_report("ignoring %s=%.80s: expected %s", name, brisk_variable(name), expected);
}

bool brisk_switch_is_on(const char *name) {
    const char *value = brisk_variable(name);
    if (value && strcmp(value, "1") != 0 && strcmp(value, "0") != 0)
        brisk_ignore_variable(name, "0 or 1");
    return value && strcmp(value, "1") == 0;
}

int brisk_parse_threads(const char *text, const char **end) {
    char *rest;
    const long count = strtol(text, &rest, 10);
    *end = rest;
    return count < 1 ? 0 : (int)smaller(count, MAX_THREADS);
}
