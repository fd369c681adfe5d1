/* Copies operands into the layout that the tiles read fastest. */
#include "kernel/generic/gemm/kernels.h"

/* The source's columns that are read side by side, and prefetched that far ahead. More columns write longer
   runs of each panel, which B's narrow ones need, but make more streams than the hardware follows. */
enum { A_PACK_DEPTH = 4, B_PACK_DEPTH = 16 };

INLINE void copy_constant(char *to, const char *from, ptrdiff_t bytes) {
    UNROLL
    for (ptrdiff_t at = 0; at + VECTOR_BYTES <= bytes; at += VECTOR_BYTES)
        vec_store(to + at, vec_load(from + at));
    const ptrdiff_t done = bytes / VECTOR_BYTES * VECTOR_BYTES;
    memcpy(to + done, from + done, (size_t)(bytes - done));
}

/* For a source in which neighbouring lines are adjacent. A panel is `width` bytes wide. */
INLINE void copy_panels(char *to, const char *from, ptrdiff_t depth_step, ptrdiff_t bytes, ptrdiff_t depth,
                        ptrdiff_t width, ptrdiff_t together) {
    for (ptrdiff_t first = 0; first < depth; first += together) {
        const ptrdiff_t end = smaller(first + together, depth);
        ptrdiff_t at = 0;
        for (; at + width <= bytes; at += width) {
            for (ptrdiff_t l = first; l < end; l++) {
                const char *source = from + l * depth_step + at;
                UNROLL
                for (ptrdiff_t line = 0; line < width; line += CACHE_LINE)
                    prefetch_to_l2(source + together * depth_step + line);
                copy_constant(to + at * depth + l * width, source, width);
            }
        }
        for (ptrdiff_t l = first; l < end && at < bytes; l++)
            memcpy(to + at * depth + l * width, from + l * depth_step + at, (size_t)(bytes - at));
    }
}

void KERNEL(gemm_pack_a)(char *to, const char *from, ptrdiff_t line_step, ptrdiff_t depth_step,
                         ptrdiff_t count, ptrdiff_t depth) {
    const ptrdiff_t width = PANEL_ROWS * ELEMENT_BYTES;
    if (line_step == ELEMENT_BYTES) {
        copy_panels(to, from, depth_step, count * ELEMENT_BYTES, depth, width, A_PACK_DEPTH);
        return;
    }
    for (ptrdiff_t i = 0; i < count; i += PANEL_ROWS, to += width * depth) {
        const ptrdiff_t lines = smaller(PANEL_ROWS, count - i);
        KERNEL(gemm_transpose)(to, width, from + i * line_step, line_step, lines, depth);
    }
}

void KERNEL(gemm_pack_b)(char *to, const char *from, ptrdiff_t line_step, ptrdiff_t depth_step,
                         ptrdiff_t count, ptrdiff_t depth) {
    (void)line_step;
    copy_panels(to, from, depth_step, count * ELEMENT_BYTES, depth, PANEL_COLS * ELEMENT_BYTES, B_PACK_DEPTH);
}
