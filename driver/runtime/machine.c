#include "driver/runtime/machine.h"

#include "driver/runtime/once.h"
#include "driver/runtime/variables.h"

#include <strings.h>
#include <unistd.h>

static machine_facts current;
const kernel_table *brisk_active_kernels;

static void read_isa(void) {
    const char *value = brisk_variable("BRISK_ISA");
    const kernel_table *table = current.kernels = brisk_usable_kernels(0);
    if (!value)
        return;
    for (int i = 1; table; table = brisk_usable_kernels(i++)) {
        if (strcasecmp(value, table->name) == 0) {
            current.kernels = table;
            current.isa_is_forced = true;
            return;
        }
    }
    brisk_ignore_variable("BRISK_ISA", "portable, avx2, avx512 or neon, and one that this processor has");
}

/* Virtual machines and arm64 often report 0. Beyond the bounds, block sizes would stop making sense. */
static ptrdiff_t cache_bytes(int name, ptrdiff_t least, ptrdiff_t usual, ptrdiff_t most) {
    const long reported = sysconf(name);
    return reported < least ? usual : smaller(reported, most);
}

static void examine(void) {
    const ptrdiff_t kb = 1024;
    read_isa();
    brisk_active_kernels = current.kernels;
    current.l1_bytes = cache_bytes(_SC_LEVEL1_DCACHE_SIZE, 16 * kb, 32 * kb, 128 * kb);
    current.l2_bytes = cache_bytes(_SC_LEVEL2_CACHE_SIZE, 128 * kb, 512 * kb, 2048 * kb);
    current.l3_bytes = cache_bytes(_SC_LEVEL3_CACHE_SIZE, 1024 * kb, 8192 * kb, 32768 * kb);
}

const machine_facts *brisk_machine(void) {
    static one_time once = ONCE_NOT_YET;
    run_once(&once, examine);
    return &current;
}
