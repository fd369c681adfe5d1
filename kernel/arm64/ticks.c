#include "kernel/ticks.h"

/* One tick can be longer than a small call, but the sum over many calls is right. */
int64_t brisk_ticks(void) {
    int64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}
