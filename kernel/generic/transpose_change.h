/* What a transposition does to the elements of A. */
#ifndef BRISK_TRANSPOSE_CHANGE_H
#define BRISK_TRANSPOSE_CHANGE_H

#include "kernel/generic/transpose_kernels.h"

typedef struct {
    change_kind kind; /* a constant */
    vec signs;
    vec_factor alpha;
} vec_change;

INLINE vec_change vec_change_of(change_kind kind, const combination *how) {
    if (kind == CHANGE_NOTHING)
        return (vec_change){.kind = kind};
    const real_bits sign = (real_bits)((uint64_t)how->conjugates << (8 * REAL_BYTES - 1));
    return (vec_change){kind, vec_zip_low(vec_zero(), (vec)((vec_bits){0} + sign)),
                        vec_factor_of(&how->alpha)};
}

INLINE vec changed(const vec_change *change, vec v) {
    if (IS_COMPLEX && change->kind != CHANGE_NOTHING)
        v = vec_flip(v, change->signs);
    if (change->kind != CHANGE_SCALE)
        return v;
    /* Not fused, so that the plain C of transpose_few.h gives the same bits. */
    return IS_COMPLEX ? v * change->alpha.re + vec_swap_pairs(v) * change->alpha.im : v * change->alpha.re;
}

/* Calls the inline function(a vec_change of `how`, ...), and so compiles it for each kind. */
#define WITH_CHANGE(how, function, ...)                                                                      \
    do {                                                                                                     \
        if (!(how))                                                                                          \
            WITH_KIND(CHANGE_NOTHING, how, function, __VA_ARGS__);                                           \
        else if (IS_COMPLEX && !(how)->scales)                                                               \
            WITH_KIND(CHANGE_SIGNS, how, function, __VA_ARGS__);                                             \
        else                                                                                                 \
            WITH_KIND(CHANGE_SCALE, how, function, __VA_ARGS__);                                             \
    } while (0)
#define WITH_KIND(kind, how, function, ...)                                                                  \
    function((const vec_change[]){vec_change_of(kind, how)}, __VA_ARGS__)

#endif
