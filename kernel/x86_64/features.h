/* From an x86-64 processor's feature bits to the instruction sets that it can use. */
#ifndef BRISK_FEATURES_H
#define BRISK_FEATURES_H

#include <cpuid.h>

typedef struct {
    unsigned leaf1_ecx, leaf7_ebx;
    unsigned saved_state; /* XCR0: the registers that the operating system saves */
} x86_features;

/* Best first. Each implies the ones after it. */
typedef enum { X86_AVX512, X86_AVX2, X86_PORTABLE, X86_LEVEL_COUNT } x86_level;

static inline x86_level x86_best_level(x86_features f) {
    const unsigned avx = bit_AVX | bit_FMA | bit_OSXSAVE, ymm_state = 0x06, zmm_state = 0xe0;
    const unsigned avx512 = bit_AVX512F | bit_AVX512DQ | bit_AVX512BW | bit_AVX512VL | bit_BMI2;
    if ((f.leaf1_ecx & avx) != avx || !(f.leaf7_ebx & bit_AVX2) || (f.saved_state & ymm_state) != ymm_state)
        return X86_PORTABLE;
    if ((f.leaf7_ebx & avx512) != avx512 || (f.saved_state & zmm_state) != zmm_state)
        return X86_AVX2;
    return X86_AVX512;
}

#endif
