/* What the template makes in place of exported functions when a routine's file is built for the test driver
   and the benchmark. Only entries.h includes it. */

// clang-format off
#define AS_ADVANCE(kind, name, ...) \
    if (KIND_##kind >= KIND_INPUT) given[AT_##name].word += strides[AT_##name];
#define AS_FACTOR(kind, name, ...) __attribute__((unused)) const __auto_type name = \
    __builtin_choose_expr(KIND_##kind == KIND_SIZE, (double)(ptrdiff_t)g.name, g.name);
// clang-format on

/* The loop is here, where the signature is known, so that no second call adds to the time of a small one. */
static void repeat(void *function, const argument *first, const ptrdiff_t *strides, long calls) {
    argument given[ARGUMENT_COUNT];
    memcpy(given, first, sizeof given);
    for (; calls > 0; calls--) {
#if NAMES & WITH_CBLAS
        ((void (*)(LIST(AS_CBLAS_PARAMETER)))function)(LIST(AS_CBLAS_PASSED));
#else
        invoke_fortran(function, given);
#endif
        ARGUMENTS(AS_ADVANCE)
    }
}

#ifdef FLOPS
static double flops(const arrival *in) {
    const call g = column_major_call(in);
    ARGUMENTS(AS_FACTOR)
    return (IS_COMPLEX ? 4 : 1) * (FLOPS);
}
#else
#define flops NULL
#endif

__attribute__((constructor)) static void register_row(void) {
    static registered_row registration = {&row, repeat, flops, NULL};
    brisk_register_row(&registration);
}
