/* Copies lines that fill a vector wider than a block. transpose_narrow.c has the narrowest. */
#include "kernel/generic/transpose_change.h"

#if BRISK_VECTOR_BYTES > 16
enum {
    /* From this length on, it pays to keep the stores from crossing cache lines. */
    ALIGNED_LINE_BYTES = 4 * VECTOR_BYTES,
    UNROLLED_VECTORS = 4,
};

INLINE void copy_vector(const vec_change *change, const char *from, char *to) {
    vec_store(to, changed(change, vec_load(from)));
}

/* The first and last vectors overlap those between, so they are loaded first and stored last. */
INLINE void copy_line(const vec_change *change, const char *from, char *to, ptrdiff_t bytes, bool is_long) {
    const ptrdiff_t last = bytes - VECTOR_BYTES;
    const vec head = changed(change, vec_load(from)), tail = changed(change, vec_load(from + last));
    ptrdiff_t at = VECTOR_BYTES - (is_long ? (ptrdiff_t)((uintptr_t)to % VECTOR_BYTES) & -ELEMENT_BYTES : 0);
    for (; is_long && at + (UNROLLED_VECTORS - 1) * VECTOR_BYTES < last;
         at += UNROLLED_VECTORS * VECTOR_BYTES) {
        UNROLL
        for (ptrdiff_t v = 0; v < UNROLLED_VECTORS * VECTOR_BYTES; v += VECTOR_BYTES)
            copy_vector(change, from + at + v, to + at + v);
    }
    for (; at < last; at += VECTOR_BYTES)
        copy_vector(change, from + at, to + at);
    vec_store(to, head);
    vec_store(to + last, tail);
}

INLINE void copy_lines(const vec_change *change, const char *from, ptrdiff_t from_step, char *to,
                       ptrdiff_t to_step, ptrdiff_t count, ptrdiff_t bytes) {
    if (bytes == VECTOR_BYTES)
        for (; count > 0; count--, from += from_step, to += to_step)
            copy_vector(change, from, to);
    else if (bytes <= ALIGNED_LINE_BYTES)
        for (; count > 0; count--, from += from_step, to += to_step)
            copy_line(change, from, to, bytes, false);
    else
        for (; count > 0; count--, from += from_step, to += to_step)
            copy_line(change, from, to, bytes, true);
}

void KERNEL_OF_WIDTH(transpose_copy)(MOVER_PARAMETERS) {
    WITH_CHANGE(change, copy_lines, from, from_step, to, to_step, rows, cols * ELEMENT_BYTES);
}
#endif
