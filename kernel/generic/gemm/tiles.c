/* Every tile of one vector width, as a function. Compiled once per width: a short column is fastest in the
   narrowest vector that covers it. */
/* Built for: every vector width. */
#include "kernel/generic/gemm/tile.h"

#define MAX_COLS(vectors) (((vectors) <= 1 ? TILE_MAX_COLS : TILE_SUMS / ((vectors) + !(vectors))) / PARTS)
#define EXISTS(vectors, cols)                                                                                \
    (HAS_HEIGHT(vectors) && ((vectors) > 0 || LANES > 1) && (cols) <= MAX_COLS(vectors))

INLINE void repeat_tile(tile_shape s, const gemm_terms *t, const char *a, const char *b, char *c,
                        const tile_run *run) {
    for (ptrdiff_t left = run ? run->count : 1;;) {
        tile_multiply(s, t, a, b, c, 0);
        if (--left == 0)
            return;
        a += run->a_step;
        b += run->b_step;
        c += run->c_step;
    }
}

/* A short tile has a second copy without the loop, whose set-up would be much of its time. */
#define DEFINE_TILE(vectors, cols)                                                                           \
    static NOINLINE void repeat_##vectors##x##cols(const gemm_terms *t, const char *a, const char *b,        \
                                                   char *c, ptrdiff_t m, const tile_run *run) {              \
        if (EXISTS(vectors, cols))                                                                           \
            repeat_tile(tile_shape_of(vectors, cols, m), t, a, b, c, run);                                   \
    }                                                                                                        \
    static void tile_##vectors##x##cols(const gemm_terms *t, const char *a, const char *b, char *c,          \
                                        ptrdiff_t m, const tile_run *run) {                                  \
        if (run || (vectors) > 2 || !EXISTS(vectors, cols))                                                  \
            repeat_##vectors##x##cols(t, a, b, c, m, run);                                                   \
        else                                                                                                 \
            tile_multiply(tile_shape_of(vectors, cols, m), t, a, b, c, 0);                                   \
    }
FOR_1_TO_16(DEFINE_TILE, 0)
FOR_1_TO_16(DEFINE_TILE, 1)
FOR_1_TO_16(DEFINE_TILE, 2)
FOR_1_TO_16(DEFINE_TILE, 3)
FOR_1_TO_16(DEFINE_TILE, 4)

#define TILE_ENTRY(vectors, cols) EXISTS(vectors, cols) ? tile_##vectors##x##cols : NULL,
#define FAMILY(vectors)                                                                                      \
    {                                                                                                        \
        MAX_COLS(vectors), UINT32_MAX / MAX_COLS(vectors) + 1ULL, { NULL, FOR_1_TO_16(TILE_ENTRY, vectors) } \
    }

const tile_family KERNEL_OF_WIDTH(gemm_tiles)[] = {FAMILY(0), FAMILY(1), FAMILY(2), FAMILY(3), FAMILY(4)};
