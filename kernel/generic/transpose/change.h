/* What a transposition does to the elements of A. */
#ifndef BRISK_TRANSPOSE_CHANGE_H
#define BRISK_TRANSPOSE_CHANGE_H

#include "kernel/generic/transpose/kernels.h"

/* A factor takes a conjugation into its own signs. */
typedef struct {
    change_kind kind; /* a constant */
    vec signs;
    vec_factor alpha;
} vec_change;

INLINE vec_change vec_change_of(change_kind kind, const combination *how) {
    static const real signs[] = {0, -0.0F};
    if (kind == CHANGE_NOTHING)
        return (vec_change){.kind = kind};
    const vec flips = vec_alternate(0, IS_COMPLEX ? signs[how->conjugates] : 0);
    const vec_factor alpha = vec_factor_of(&how->alpha);
    return (vec_change){kind, flips, {vec_flip(alpha.re, flips), vec_flip(alpha.im, vec_swap_pairs(flips))}};
}

INLINE vec changed(const vec_change *change, vec v) {
    if (change->kind != CHANGE_SCALE)
        return IS_COMPLEX && change->kind == CHANGE_SIGNS ? vec_flip(v, change->signs) : v;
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
