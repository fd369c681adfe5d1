/* What the files of the GEMM driver share, also with the rest of level 3. */
#ifndef BRISK_GEMM_ROUTES_H
#define BRISK_GEMM_ROUTES_H

#include "driver/gemm/method.h"
#include "driver/gemm/problem.h"
#include "driver/runtime/machine.h"

/* Up to here, packing would cost more than it saves. */
enum { SMALL_SIZE = 128 };
/* Operands that together stay under this need no blocking, whatever their shape. */
enum { CACHED_BYTES = 96 << 10 };

INLINE ptrdiff_t operand_bytes(const gemm_kernels *kernels, const gemm_problem *p) {
    const ptrdiff_t most = PTRDIFF_MAX / 64, k = p->terms.k;
    return kernels->element_bytes *
           (smaller(capped_product(p->m, k), most) + smaller(capped_product(k, p->n), most) +
            smaller(capped_product(p->m, p->n), most));
}

/* Roughly the cycles that one core would take. */
INLINE ptrdiff_t gemm_cycles(const gemm_kernels *kernels, const gemm_problem *p) {
    enum { BYTES_PER_CYCLE = 8 }; /* what one core streams from beyond its own caches */
    const ptrdiff_t multiply_adds =
        capped_product(capped_product(vectors_for(kernels, p->m) * kernels->parts, p->n), p->terms.k);
    return larger(multiply_adds / 2, operand_bytes(kernels, p) / BYTES_PER_CYCLE);
}

/* So many repay waking another core. */
enum { CYCLES_PER_THREAD = 60000 };

INLINE bool fits_in_l2(const gemm_kernels *kernels, ptrdiff_t rows, ptrdiff_t cols) {
    return capped_product(capped_product(rows, cols), kernels->element_bytes) <= brisk_machine()->l2_bytes;
}

/* Enough to even out a late start. */
enum { TASKS_PER_THREAD = 4 };

void brisk_gemm_skinny(const gemm_kernels *kernels, const gemm_problem *p, int threads);
void brisk_gemm_packed(const gemm_kernels *kernels, const gemm_problem *p, int threads);

/* The packed route's piece of k, and the room for its block of A. */
ptrdiff_t brisk_packed_depth(const gemm_kernels *kernels, ptrdiff_t k);
ptrdiff_t brisk_packed_block_bytes(void);

/* The block of C from row i and column j, of the given size or whatever is left. */
INLINE gemm_problem gemm_part(const gemm_kernels *kernels, const gemm_problem *p, ptrdiff_t i, ptrdiff_t rows,
                              ptrdiff_t j, ptrdiff_t cols) {
    gemm_problem part = *p;
    part.m = smaller(rows, p->m - i);
    part.n = smaller(cols, p->n - j);
    part.a += i * p->terms.a_down;
    part.b += j * p->terms.b_across;
    part.c += i * kernels->element_bytes + j * p->terms.c_across;
    return part;
}

/* The products from l on, `depth` or as many as are left. Every piece after the first adds to C. */
INLINE gemm_problem gemm_piece_of_k(const gemm_kernels *kernels, const gemm_problem *p, ptrdiff_t l,
                                    ptrdiff_t depth) {
    gemm_problem piece = *p;
    piece.terms.k = smaller(depth, p->terms.k - l);
    piece.a += l * p->terms.a_across;
    piece.b += l * p->terms.b_down;
    if (l > 0)
        piece.terms.beta = one_of(kernels->type);
    return piece;
}

#endif
