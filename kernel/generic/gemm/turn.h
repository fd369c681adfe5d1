/* Turns short pieces of several lines in registers, so that each vector holds one element of every line. */
#ifndef BRISK_GEMM_TURN_H
#define BRISK_GEMM_TURN_H

#include "kernel/simd/lanes.h"

/* Lane i of v[l] becomes element l of line i, for one block of each line. Lanes beyond `count`, a constant,
   repeat the last line. */
INLINE void turn_blocks(int count, vec v[BLOCK_ELEMENTS], const char *from, ptrdiff_t line_step) {
    enum { GROUP = 4 }; /* lines that are an index register away from one address */
    const char *groups[(LANES + GROUP - 1) / GROUP];
    UNROLL
    for (int g = 0; g * GROUP < count; g++)
        groups[g] = opaque(g ? groups[g - 1] + GROUP * line_step : from);
    UNROLL
    for (int i = 0; i < BLOCK_ELEMENTS; i++) {
        const char *blocks[BLOCKS];
        UNROLL
        for (int g = 0; g < BLOCKS; g++) {
            const ptrdiff_t line = smaller(g * BLOCK_ELEMENTS + i, count - 1);
            blocks[g] = groups[line / GROUP] + line % GROUP * line_step;
        }
        v[i] = vec_of_blocks(blocks);
    }
    vec_transpose_blocks(v, BLOCK_ELEMENTS);
}

/* In adjacent lines of an odd number of units, the units of one place fall in different lanes of as many
   successive vectors. So they can be blended into one, and put in order. That beats loading block by block
   where a vector has many. A unit is `reals` reals. */
INLINE vec blended_place(int depth, int reals, int place, const char *from) {
    const int units = VECTOR_REALS / reals, words = reals * REAL_BYTES / 4;
    vec blend = vec_load(from);
    UNROLL
    for (int s = 1; s < depth; s++) {
        vec_bits takes;
        UNROLL
        for (int i = 0; i < VECTOR_REALS; i++)
            takes[i] = -((s * units + i / reals) % depth == place);
        blend = vec_select(takes, vec_load(from + s * VECTOR_BYTES), blend);
    }
    vec_words order;
    UNROLL
    for (int i = 0; i < VECTOR_BYTES / 4; i++)
        order[i] = (i / words * depth + place) % units * words + i % words;
    return depth == 1 ? blend : vec_permute(blend, order);
}

/* turn_blocks for LANES adjacent lines of two or three floats. Lines of three may be read with the first
   element of the next, so one more line must follow. */
INLINE void turn_dense_lines(int depth, vec v[BLOCK_ELEMENTS], const char *from) {
    if (depth == 3 && BLOCKS > 2) {
        UNROLL
        for (int l = 0; l < depth && l < BLOCK_ELEMENTS; l++)
            v[l] = blended_place(depth, 1, l, from);
        return;
    }
    if (depth != 2 || BLOCK_ELEMENTS != 4) {
        turn_blocks(LANES, v, from, depth * ELEMENT_BYTES);
        return;
    }
    vec pairs[2];
    UNROLL
    for (int i = 0; i < 2; i++) {
        const char *blocks[BLOCKS];
        UNROLL
        for (int g = 0; g < BLOCKS; g++)
            blocks[g] = from + (2 * g + i) * BLOCK_BYTES;
        pairs[i] = vec_of_blocks(blocks);
    }
    const vec even = vec_zip_low(pairs[0], pairs[1]), odd = vec_zip_high(pairs[0], pairs[1]);
    v[0] = vec_zip_low(even, odd);
    v[BLOCK_ELEMENTS / 4] = vec_zip_high(even, odd);
}

/* One element from each of a block's worth of lines. */
INLINE block gathered(const char *from, ptrdiff_t line_step) {
    block result;
    UNROLL
    for (int i = 0; i < BLOCK_REALS; i++)
        result[i] = real_at(from + i / PARTS * line_step + i % PARTS * REAL_BYTES);
    return result;
}

/* gemm_transpose for a constant count of at most LANES, and a depth of at least a block. The last block moves
   back to end with the lines. */
INLINE void transpose_lines(int count, char *to, ptrdiff_t to_step, const char *from, ptrdiff_t line_step,
                            ptrdiff_t depth) {
    for (ptrdiff_t l = 0; l < depth; l += BLOCK_ELEMENTS) {
        const ptrdiff_t at = smaller(l, depth - BLOCK_ELEMENTS);
        vec v[BLOCK_ELEMENTS];
        turn_blocks(count, v, from + at * ELEMENT_BYTES, line_step);
        UNROLL
        for (int i = 0; i < BLOCK_ELEMENTS; i++)
            vec_store(to + (at + i) * to_step, v[i]);
    }
}

#endif
