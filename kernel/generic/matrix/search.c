/* The greatest element, and those that are not zero. Compiled like matrix/map.c. */
#include "kernel/generic/matrix/keys.h"

enum {
    /* Running maxima, each of which takes two vectors a step. Fewer would wait for each other. */
    MAXIMA = 4,
    /* This many zeros in a row are skipped together. Fewer would make that branch harder to predict. */
    GROUP = 64,
};

static key first_nan(const key *from) {
    while (!__builtin_isnan(real_at((const char *)from)))
        from++;
    return *from;
}

/* Meeting an element twice does not change a maximum. */
INLINE key maximum_of(const key *from, ptrdiff_t count, bool are_integers) {
    keys (*const greater)(keys, keys) = are_integers ? keys_max : greater_reals;
    keys best[MAXIMA];
    lane_set nans = 0;
    UNROLL
    for (int m = 0; m < MAXIMA; m++)
        best[m] = every_key(*from);
    ptrdiff_t i = 0;
    for (; i + 2 * MAXIMA * VECTOR_REALS <= count; i += 2 * MAXIMA * VECTOR_REALS) {
        UNROLL
        for (int m = 0; m < MAXIMA; m++) {
            const key *pair = from + i + 2 * m * VECTOR_REALS;
            const vec a = in_register((vec)load_keys(pair)),
                      b = in_register((vec)load_keys(pair + VECTOR_REALS));
            nans |= lanes_with_nan(a, b);
            best[m] = greater(best[m], greater((keys)a, (keys)b));
        }
    }
    for (const bool is_short = count < VECTOR_REALS; i < count; i += is_short ? 1 : VECTOR_REALS) {
        const keys v = is_short ? every_key(from[i]) : load_keys(from + smaller(i, count - VECTOR_REALS));
        nans |= lanes_with_nan((vec)v, (vec)v);
        best[0] = greater(best[0], v);
    }
    UNROLL
    for (int m = 1; m < MAXIMA; m++)
        best[0] = greater(best[0], best[m]);
    return !are_integers && nans ? first_nan(from) : bits_reduce(best[0], greater)[0];
}

void KERNEL(matrix_maximum)(char *result, const char *from, ptrdiff_t count, bool are_integers) {
    const key *words = (const key *)from;
    *(key *)result =
        REAL_BYTES == 8 && are_integers ? maximum_of(words, count, true) : maximum_of(words, count, false);
}

/* Among VECTOR_REALS elements. The bits of two parts together are a zero only if both are. */
INLINE lane_set nonzero_lanes(const key *from, element_kind kind) {
    keys v = load_keys(from);
    if (kind == OF_COMPLEX_NUMBERS) {
        const keys next = load_keys(from + VECTOR_REALS);
        v = SHUFFLE(v, next, EVEN) | SHUFFLE(v, next, ODD);
    }
    return kind == OF_INTEGERS ? lanes_of(v != 0) : lanes_of((vec)v != 0);
}

/* Lists first + i for each bit i of a byte. It writes 8 indices, whatever their number. */
INLINE int64_t *list_byte(int64_t *to, int64_t first, lane_set byte) {
    typedef uint64_t indices __attribute__((vector_size(BRISK_VECTOR_BYTES), aligned(8), may_alias));
    enum { WIDTH = VECTOR_BYTES / 8 };
    const uint64_t order = (uint64_t)brisk_front_orders[byte];
    indices
        nibbles; /* lane i starts with nibble i. Later steps shift all lanes alike, which any processor can */
    UNROLL
    for (int i = 0; i < WIDTH; i++)
        nibbles[i] = 4 * i;
    nibbles = order >> nibbles;
    UNROLL
    for (int i = 0; i < 8; i += WIDTH)
        *(indices *)(to + i) = (nibbles >> 4 * i & 7) + (uint64_t)first;
    return to + count_lanes(byte);
}

INLINE ptrdiff_t list_nonzero(int64_t *list, const key *from, ptrdiff_t count, element_kind kind) {
    const int parts = kind == OF_COMPLEX_NUMBERS ? 2 : 1;
    int64_t *to = list;
    ptrdiff_t i = 0;
    for (; i + GROUP <= count; i += GROUP) {
        uint64_t found = 0;
        UNROLL
        for (int j = 0; j < GROUP; j += VECTOR_REALS)
            found |= (uint64_t)nonzero_lanes(from + (i + j) * parts, kind) << j;
        for (int j = 0; found && j < GROUP; j += 8)
            to = list_byte(to, i + j, found >> j & 0xff);
    }
    for (; i < count; i++) {
        const key bits = from[i * parts] | from[i * parts + parts - 1];
        *to = i;
        to += kind == OF_INTEGERS ? bits != 0 : real_at((const char *)&bits) != 0;
    }
    return to - list;
}

ptrdiff_t KERNEL(matrix_nonzero)(int64_t *to, const char *from, ptrdiff_t count, element_kind kind) {
    const key *words = (const key *)from;
    if (REAL_BYTES == 8 && kind == OF_INTEGERS)
        return list_nonzero(to, words, count, OF_INTEGERS);
    return kind == OF_REALS ? list_nonzero(to, words, count, OF_REALS)
                            : list_nonzero(to, words, count, OF_COMPLEX_NUMBERS);
}
