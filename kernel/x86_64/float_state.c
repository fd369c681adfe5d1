/* The floating-point modes and flags of vector code, from MXCSR. <fenv.h> would need libm. */
#include "kernel/kernel.h"

#include <xmmintrin.h>

enum { FLAG_BITS = 0x3f, TRAP_MASKS = 0x1f80 };

uint64_t brisk_float_modes(void) { return _mm_getcsr(); }
void brisk_set_float_modes(uint64_t modes) {
    _mm_setcsr(((unsigned)modes | TRAP_MASKS) & ~(unsigned)FLAG_BITS);
}
unsigned brisk_float_flags(void) { return _mm_getcsr() & FLAG_BITS; }
void brisk_raise_float_flags(unsigned flags) { _mm_setcsr(_mm_getcsr() | flags); }
void brisk_restore_float_state(uint64_t modes, unsigned flags) {
    _mm_setcsr(((unsigned)modes & ~(unsigned)FLAG_BITS) | flags);
}
