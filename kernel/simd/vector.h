/* The vector types that every simd.h shares. The build defines BRISK_VECTOR_BYTES.

   A simd.h adds, for that width and the file's element type:

     vec_splat(x)              x in every lane
     vec_fma(a, b, c)          a * b + c
     vec_fma_scalar(a, x, c)   a * x + c, for a real x
     in_register(v)            v, loaded once however often it is used
     keep_until_here(v)        stops the compiler from reusing the register of v earlier
     vec_swap_pairs(v)         real and imaginary parts exchanged
     vec_permute(v, index)     4-byte word i comes from word index[i] of v
     vec_max(a, b)             the greater of each two reals. With a NaN it is either, and may raise a flag
     vec_sqrt(v)               of each real
     lanes_of(mask)            the lane_set in which a mask holds
     lanes_equal(a, b)         lanes_of(a == b)
     vec_max_words(a, b)       the larger of each two 4-byte words, as unsigned integers
     vec_part, vec_part_of(n)  describes the first n reals of a vector, for n below a whole one, and at least
                               PART_LEAST_BYTES of them
     vec_load_part(p, part)    reads only those. Idle lanes hold a copy of a real element or a quiet NaN,
                               neither of which raises a flag of its own
     vec_store_part(p, part, v)
     vec_load_first(p, n), vec_store_first(p, n, v)
                               the first n reals, from 1 to a whole vector, in their own lanes.
                               Idle lanes are 0
     vec_of_blocks(p)          block i comes from p[i]
     vec_splat_block(p)        every block comes from p
     vec_sum_blocks(v)         the sum of the blocks
     vec_exchange_blocks(v)    transposes the square of blocks in v[0 .. BLOCKS - 1]
     vec_stream(p, v)          stores to an aligned p, past the caches if the processor can
     finish_streaming()        orders those stores before any later ones
     vec_zip_low(a, b), vec_zip_high(a, b)
                               within each block, interleaves the low or high reals of a and b
     vec_zip_low_halves(a, b), vec_zip_high_halves(a, b)
                               the same for the 8-byte halves of each block

   A block is 16 bytes: the unit within which every instruction set shuffles cheaply.

   C's operators work on vectors, lane by lane. A comparison gives a mask: a vec_bits whose lanes are -1 where
   it holds and 0 elsewhere. vector_ops.h adds arithmetic on elements, and lanes.h what looks across lanes. */
#ifndef BRISK_VECTOR_H
#define BRISK_VECTOR_H

#include "kernel/element.h"

#include <string.h>

#define VECTOR_BYTES ((ptrdiff_t)BRISK_VECTOR_BYTES)
#define BLOCK_BYTES ((ptrdiff_t)16)

typedef real vec __attribute__((vector_size(BRISK_VECTOR_BYTES)));
typedef real_bits vec_bits __attribute__((vector_size(BRISK_VECTOR_BYTES)));
typedef int32_t vec_words __attribute__((vector_size(BRISK_VECTOR_BYTES)));
typedef real block __attribute__((vector_size(16)));
typedef real unaligned_vec __attribute__((vector_size(BRISK_VECTOR_BYTES), aligned(1), may_alias));
typedef real unaligned_block __attribute__((vector_size(16), aligned(1), may_alias));

/* Bit i stands for the lane of real i. */
typedef unsigned lane_set;

enum {
    VECTOR_REALS = VECTOR_BYTES / REAL_BYTES,
    LANES = VECTOR_BYTES / ELEMENT_BYTES,
    BLOCKS = VECTOR_BYTES / BLOCK_BYTES,
    BLOCK_REALS = BLOCK_BYTES / REAL_BYTES,
    BLOCK_ELEMENTS = BLOCK_BYTES / ELEMENT_BYTES,
};

INLINE vec vec_zero(void) { return (vec){0}; }
INLINE vec vec_load(const char *p) { return *(const unaligned_vec *)p; }
INLINE void vec_store(char *p, vec v) { *(unaligned_vec *)p = v; }

/* a where the mask holds, else b. */
INLINE vec_bits bits_select(vec_bits mask, vec_bits a, vec_bits b) { return (mask & a) | (~mask & b); }
INLINE vec vec_select(vec_bits mask, vec a, vec b) {
    return (vec)bits_select(mask, (vec_bits)a, (vec_bits)b);
}

/* v where the mask holds, else 0. */
INLINE vec vec_keep(vec_bits mask, vec v) { return (vec)((vec_bits)v & mask); }

#endif
