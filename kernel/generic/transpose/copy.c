/* Copies lines that fill a vector wider than a block. transpose/narrow.c has the narrowest. */
/* Built for: every vector width. */
#include "kernel/generic/transpose/change.h"

#if BRISK_VECTOR_BYTES > 16
/* From this length on, it pays to keep the stores from crossing cache lines. */
enum { ALIGNED_LINE_BYTES = 4 * VECTOR_BYTES };

INLINE void copy_vector(const vec_change *change, const char *from, char *to) {
    vec_store(to, changed(change, vec_load(from)));
}

/* Two vectors that may overlap. Both are loaded first, since the line may be its own destination. */
INLINE void copy_pair(const vec_change *change, const char *from, char *to, ptrdiff_t first,
                      ptrdiff_t second) {
    const vec x = changed(change, vec_load(from + first)), y = changed(change, vec_load(from + second));
    vec_store(to + first, x);
    vec_store(to + second, y);
}

/* Goes in the order of memory, which lets the hardware prefetch. The line is longer than a vector. */
INLINE void copy_line(const vec_change *change, const char *from, char *to, ptrdiff_t bytes, bool is_long) {
    const ptrdiff_t last = bytes - VECTOR_BYTES;
    ptrdiff_t at = 0;
    if (is_long) {
        at = VECTOR_BYTES - ((ptrdiff_t)((uintptr_t)to % VECTOR_BYTES) & -ELEMENT_BYTES);
        copy_pair(change, from, to, 0, at);
        for (at += VECTOR_BYTES; at + 2 * VECTOR_BYTES < last; at += 2 * VECTOR_BYTES)
            copy_pair(change, from, to, at, at + VECTOR_BYTES);
    }
    for (; at + VECTOR_BYTES < last; at += VECTOR_BYTES)
        copy_vector(change, from + at, to + at);
    copy_pair(change, from, to, at, last);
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
