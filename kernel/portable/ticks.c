#include "kernel/ticks.h"

#include <time.h>

int64_t brisk_ticks(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_nsec + INT64_C(1000000000) * now.tv_sec;
}
