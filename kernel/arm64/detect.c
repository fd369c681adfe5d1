/* Which kernels an arm64 processor can run. Linux's ABI for it requires NEON. */
#include "kernel/kernel.h"

extern const kernel_table brisk_neon_kernels, brisk_portable_kernels;

const kernel_table *brisk_usable_kernels(int index) {
    static const kernel_table *const tables[] = {&brisk_neon_kernels, &brisk_portable_kernels};
    return index < (int)COUNT_OF(tables) ? tables[index] : NULL;
}
