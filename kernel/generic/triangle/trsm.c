/* Covers triangular systems with tiles, whose lanes are systems. */
/* Built for: real types. */
#include "kernel/generic/routines.h"
#include "kernel/generic/transpose/kernels.h"
#include "kernel/generic/triangle/trsm_tiles.h"

_Static_assert(TRIANGLE_MOST_SIZE * 2 * VECTOR_BYTES <= GEMM_STACK_BYTES,
               "two vectors of systems fit the stack");

/* Dividing takes several times as long as multiplying, and rounds once instead of twice. So reciprocals are
   used only where long sums hide their rounding and many systems share them, and where none can overflow or
   underflow. */
INLINE const element *reciprocals_of(element *room, const triangle *t, ptrdiff_t systems) {
    enum { LEAST_SIZE = 24, EXPONENT_BITS = REAL_BYTES == 4 ? 8 : 11, EXPONENTS = 1 << EXPONENT_BITS };
    if (t->has_unit_diagonal || t->size < LEAST_SIZE || systems <= LANES)
        return NULL;
    for (ptrdiff_t i = 0; i < t->size; i++) {
        const union {
            real value;
            real_bits bits;
        } diagonal = {real_at(t->first + i * (t->down + t->across))};
        const real_bits exponent = diagonal.bits >> (8 * REAL_BYTES - 1 - EXPONENT_BITS) & (EXPONENTS - 1);
        if (exponent < 4 || exponent >= EXPONENTS - 4)
            return NULL;
        room[i] = 1 / diagonal.value;
    }
    return room;
}

/* Each system is contiguous, so a strip of them is transposed to the stack and back. */
static NOINLINE void through_copy(const triangle *t, const element *reciprocals, char *x, ptrdiff_t step,
                                  ptrdiff_t next_system, ptrdiff_t systems) {
    _Alignas(CACHE_LINE) char copy[GEMM_STACK_BYTES];
    const ptrdiff_t vectors = t->size * SOLVE_VECTORS * VECTOR_BYTES <= GEMM_STACK_BYTES ? SOLVE_VECTORS : 2;
    const ptrdiff_t last = step < 0 ? t->size - 1 : 0;
    x -= last * ELEMENT_BYTES;
    for (ptrdiff_t count; systems > 0; systems -= count, x += count * next_system) {
        count = next_strip(systems, vectors);
        const ptrdiff_t line = round_up(count * ELEMENT_BYTES, VECTOR_BYTES);
        KERNEL(gemm_transpose)(copy, line, x, next_system, count, t->size);
        TILE_FOR_ROWS(solve_tiles, count)(t, reciprocals, copy + last * line, step < 0 ? -line : line, count);
        KERNEL(transpose_matrix)(copy, line, x, next_system, t->size, count);
    }
}

void KERNEL(trsm)(const triangle *t, char *x, ptrdiff_t step, ptrdiff_t next_system, ptrdiff_t systems) {
    element room[TRIANGLE_MOST_SIZE];
    const element *const reciprocals = reciprocals_of(room, t, systems);
    if (next_system != ELEMENT_BYTES && systems > 1) {
        through_copy(t, reciprocals, x, step, next_system, systems);
        return;
    }
    for (ptrdiff_t count; systems > 0; systems -= count, x += count * ELEMENT_BYTES) {
        count = next_strip(systems, SOLVE_VECTORS);
        TILE_FOR_ROWS(solve_tiles, count)(t, reciprocals, x, step, count);
    }
}
