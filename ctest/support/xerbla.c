#include "xerbla.h"

#include <stdio.h>
#include <string.h>

static char report[64];

void xerbla_(const char *name, const int *position, size_t length) {
    snprintf(report, sizeof report, "%.*s:%d", (int)length, name, *position);
}

const char *take_xerbla_report(void) {
    static char taken[sizeof report];
    memcpy(taken, report, sizeof report);
    report[0] = '\0';
    return taken;
}
