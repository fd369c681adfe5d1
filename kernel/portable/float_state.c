/* The floating-point modes and flags that standard C can reach. */
#include "kernel/kernel.h"

#include <fenv.h>

uint64_t brisk_float_modes(void) { return (uint64_t)fegetround(); }

void brisk_set_float_modes(uint64_t modes) {
    fesetenv(FE_DFL_ENV);
    fesetround((int)modes);
}

unsigned brisk_float_flags(void) { return (unsigned)fetestexcept(FE_ALL_EXCEPT); }
void brisk_raise_float_flags(unsigned flags) { feraiseexcept((int)flags); }

void brisk_restore_float_state(uint64_t modes, unsigned flags) {
    brisk_set_float_modes(modes);
    feraiseexcept((int)flags);
}
