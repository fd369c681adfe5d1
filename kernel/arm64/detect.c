/* Which kernels an arm64 processor can run. Linux's ABI for it requires NEON. */
#include "kernel/kernel.h"

#include <sys/auxv.h>

extern const kernel_table brisk_neon_kernels, brisk_portable_kernels;

const kernel_table *brisk_usable_kernels(int index) {
    static const kernel_table *const tables[] = {&brisk_neon_kernels, &brisk_portable_kernels};
    return index < (int)COUNT_OF(tables) ? tables[index] : NULL;
}

/* The implementer and part number, where Linux lets a program read them. */
uint32_t brisk_processor_model(void) {
    uint64_t id = 0;
    if (getauxval(AT_HWCAP) & HWCAP_CPUID)
        __asm__ volatile("mrs %0, midr_el1" : "=r"(id));
    return (uint32_t)(id & 0xff00fff0U);
}
