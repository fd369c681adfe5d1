/* The floating-point modes and flags, from FPCR and FPSR. <fenv.h> would need libm. */
#include "kernel/kernel.h"

enum { FLAG_BITS = 0x9f, TRAP_ENABLES = 0x9f00 };

/* GCC 12 and Clang have no intrinsic in common for these registers. */
#define READ(name, value) __asm__ volatile("mrs %0, " #name : "=r"(value))
#define WRITE(name, value) __asm__ volatile("msr " #name ", %0" : : "r"((uint64_t)(value)))

uint64_t brisk_float_modes(void) {
    uint64_t modes;
    READ(fpcr, modes);
    return modes;
}

void brisk_set_float_modes(uint64_t modes) {
    WRITE(fpcr, modes & ~(uint64_t)TRAP_ENABLES);
    WRITE(fpsr, 0);
}

unsigned brisk_float_flags(void) {
    uint64_t status;
    READ(fpsr, status);
    return status & FLAG_BITS;
}

void brisk_raise_float_flags(unsigned flags) {
    uint64_t status;
    READ(fpsr, status);
    WRITE(fpsr, status | flags);
}

void brisk_restore_float_state(uint64_t modes, unsigned flags) {
    WRITE(fpsr, flags);
    WRITE(fpcr, modes);
}
