/* The tables that take a small product to its kernel. */
#include "driver/gemm/shortcuts.h"
#include "driver/gemm/method.h"
#include "driver/gemm/routes.h"
#include "driver/runtime/once.h"

/* Up to here, the portable kernels are done before another library has checked its arguments. */
enum { PORTABLE_SMALL_SIZE = 8 };

gemm_shortcuts brisk_gemm_shortcuts[TYPE_COUNT];

INLINE void by_best_method(const gemm_kernels *kernels, const gemm_terms *t, const char *a, const char *b,
                           char *c, ptrdiff_t m, ptrdiff_t n) {
    const method_choice whole = choose_method(kernels, t, m, n);
    const peeling peeled = choose_peeling(kernels, t, m, n, whole);
    if (peeled.rows > 0) {
        m -= peeled.rows;
        kernels->methods[peeled.method](t, a + m * t->a_down, b, c + m * kernels->element_bytes, peeled.rows,
                                        n);
    }
    kernels->methods[whole.method](t, a, b, c, m, n);
}

/* One function for each type, since a kernel's arguments already fill the registers. */
#define DEFINE_BY_BEST_METHOD(type)                                                                          \
    static void by_best_method_##type(const gemm_terms *t, const char *a, const char *b, char *c,            \
                                      ptrdiff_t m, ptrdiff_t n) {                                            \
        by_best_method(brisk_gemm_shortcuts[type].kernels, t, a, b, c, m, n);                                \
    }
DEFINE_BY_BEST_METHOD(TYPE_S)
DEFINE_BY_BEST_METHOD(TYPE_D)
DEFINE_BY_BEST_METHOD(TYPE_C)
DEFINE_BY_BEST_METHOD(TYPE_Z)

static void fill_shortcuts(void) {
    static gemm_block *const by_type[] = {by_best_method_TYPE_S, by_best_method_TYPE_D, by_best_method_TYPE_C,
                                          by_best_method_TYPE_Z};
    const machine_facts *s = brisk_machine();
    for (int type = 0; type < TYPE_COUNT; type++) {
        gemm_shortcuts *shortcuts = &brisk_gemm_shortcuts[type];
        shortcuts->kernels = s->kernels->gemm[type];
        shortcuts->by_best_method = by_type[type];
        shortcuts->small_size = s->kernels->is_vector || s->isa_is_forced ? SMALL_SIZE : PORTABLE_SMALL_SIZE;
        shortcuts->cached_elements =
            s->kernels->is_vector ? CACHED_BYTES / shortcuts->kernels->element_bytes : 0;
        for (int m = 1; m <= SHORTCUT_ROWS; m++)
            for (int n = 1; n <= SHORTCUT_COLS; n++)
                shortcuts->tiles[m - 1][n - 1] = shortcuts->kernels->tile_for(m, n);
    }
}

void brisk_gemm_prepare(void) {
    static one_time once = ONCE_NOT_YET;
    run_once(&once, fill_shortcuts);
}
