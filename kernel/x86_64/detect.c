/* Which kernels an x86-64 processor can run. */
#include "kernel/kernel.h"
#include "kernel/x86_64/features.h"

#include <immintrin.h>

extern const kernel_table brisk_avx512_kernels, brisk_avx2_kernels, brisk_portable_kernels;

__attribute__((target("xsave"))) static unsigned read_saved_state(void) { return (unsigned)_xgetbv(0); }

static x86_features read_features(void) {
    x86_features features = {0};
    unsigned eax, ebx, ecx, edx;
    if (__get_cpuid(1, &eax, &ebx, &ecx, &edx))
        features.leaf1_ecx = ecx;
    if (__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx))
        features.leaf7_ebx = ebx;
    if (features.leaf1_ecx & bit_OSXSAVE)
        features.saved_state = read_saved_state();
    return features;
}

const kernel_table *brisk_usable_kernels(int index) {
    static const kernel_table *const tables[X86_LEVEL_COUNT] = {
        [X86_AVX512] = &brisk_avx512_kernels,
        [X86_AVX2] = &brisk_avx2_kernels,
        [X86_PORTABLE] = &brisk_portable_kernels,
    };
    index += (int)x86_best_level(read_features());
    return index < X86_LEVEL_COUNT ? tables[index] : NULL;
}

/* The family and model, without the stepping; the top bits tell vendors apart. */
uint32_t brisk_processor_model(void) {
    unsigned vendor = 0, signature = 0, unused;
    __get_cpuid(0, &unused, &vendor, &unused, &unused);
    __get_cpuid(1, &signature, &unused, &unused, &unused);
    return (signature & 0x0fff0ff0U) | vendor << 28;
}
