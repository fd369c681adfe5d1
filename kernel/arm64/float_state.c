/* The floating-point modes and flags, from FPCR and FPSR. <fenv.h> would need libm. */
#include "kernel/kernel.h"

#include <fpu_control.h>

enum { FLAG_BITS = 0x9f, TRAP_ENABLES = 0x9f00 };

uint64_t brisk_float_modes(void) {
    uint64_t modes;
    _FPU_GETCW(modes);
    return modes;
}

void brisk_set_float_modes(uint64_t modes) {
    const uint64_t untrapped = modes & ~(uint64_t)TRAP_ENABLES, no_flags = 0;
    _FPU_SETCW(untrapped);
    _FPU_SETFPSR(no_flags);
}

unsigned brisk_float_flags(void) {
    uint64_t status;
    _FPU_GETFPSR(status);
    return status & FLAG_BITS;
}

void brisk_raise_float_flags(unsigned flags) {
    uint64_t status;
    _FPU_GETFPSR(status);
    status |= flags;
    _FPU_SETFPSR(status);
}
