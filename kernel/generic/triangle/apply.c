/* trsm and trmm: applies a triangle, or its inverse, to vectors. Most go through tiles, whose lanes are
   vectors. */
#include "kernel/generic/crowding.h"
#include "kernel/generic/routines.h"
#include "kernel/generic/transpose/kernels.h"
#include "kernel/generic/triangle/diagonal.h"
#include "kernel/generic/triangle/tiles.h"
#include "kernel/generic/triangle/tiny.h"

_Static_assert(TRIANGLE_MOST_SIZE * 2 * VECTOR_BYTES <= GEMM_STACK_BYTES,
               "a tile of height 2 fits the stack");

typedef struct {
    bool solves;
    const triangle *t;
    const char *reciprocals; /* of the diagonal, or NULL */
    char *x;
    ptrdiff_t step, next_vector, vectors;
} application;

INLINE triangle_tile *tile_for(bool solves, ptrdiff_t vectors) {
    const triangle_tiles *const tiles = &TILE_FOR_ROWS(triangle_tiles, vectors);
    return solves ? tiles->solve : tiles->multiply;
}

/* A strip of vectors goes to the stack and back. It is transposed if each is contiguous. */
static NOINLINE void through_copy(const application *p) {
    _Alignas(CACHE_LINE) char copy[GEMM_STACK_BYTES];
    const ptrdiff_t size = p->t->size, last = p->step < 0 ? size - 1 : 0;
    const ptrdiff_t height = size * SOLVE_VECTORS * VECTOR_BYTES <= GEMM_STACK_BYTES ? SOLVE_VECTORS : 2;
    const bool turns = p->next_vector != ELEMENT_BYTES;
    const ptrdiff_t apart = turns ? p->next_vector : p->step < 0 ? -p->step : p->step;
    char *x = p->x + last * p->step;
    for (ptrdiff_t left = p->vectors, count; left > 0; left -= count, x += count * p->next_vector) {
        count = next_strip(left, height);
        const ptrdiff_t line = round_up(count * ELEMENT_BYTES, VECTOR_BYTES);
        if (turns)
            KERNEL(gemm_transpose)(copy, line, x, apart, count, size);
        else
            KERNEL(transpose_copy)(x, apart, copy, line, size, count, NULL);
        tile_for(p->solves, count)(p->t, p->reciprocals, copy + last * line, p->step < 0 ? -line : line,
                                   count);
        (turns ? KERNEL(transpose_move) : KERNEL(transpose_copy))(copy, line, x, apart, size, count, NULL);
    }
}

enum { MOST_TINY_SIZE = 4 };

/* Transposing would cost more than it saves. */
INLINE bool is_tiny(const application *p) {
    enum { FEW_ELEMENTS = 32 / PARTS };
    return (p->t->size <= 2 && equals(&p->t->alpha, 1)) ||
           (p->t->size <= MOST_TINY_SIZE && p->t->size * p->vectors <= FEW_ELEMENTS);
}

/* The size is a constant. */
INLINE void in_scalars(bool solves, int size, const application *p) {
    triangle own = copy_of_triangle(p->t);
    own.size = size;
    char *x = p->x;
    const bool outruns = size <= 2 && outruns_its_stores(p->vectors, p->next_vector, size * ELEMENT_BYTES);
    for (ptrdiff_t left = p->vectors; left > 0; left--, x += p->next_vector) {
        apply_tiny(solves, &own, p->reciprocals, x, p->step);
        if (outruns)
            hold_back();
    }
}

static NOINLINE void scale_vectors(const application *p) {
    const element alpha = element_of_scalar(&p->t->alpha);
    for (ptrdiff_t j = 0; j < p->vectors; j++)
        for (char *x = p->x + j * p->next_vector, *const end = x + p->t->size * p->step; x != end;
             x += p->step)
            element_store(x, element_multiply(alpha, element_at(x)));
}

/* By the kernels of trsv and trmv, which take the triangle as it is stored. */
static NOINLINE void one_by_one(const application *p) {
    const triangle *const t = p->t;
    const bool is_backwards = t->down < 0,
               is_turned = t->down != (is_backwards ? -ELEMENT_BYTES : ELEMENT_BYTES);
    const ptrdiff_t sign = is_backwards ? -1 : 1, start = is_backwards ? t->size - 1 : 0;
    half_problem one = {.a = (char *)t->first + start * (t->down + t->across),
                        .n = t->size,
                        .across = sign * (is_turned ? t->down : t->across),
                        .x = p->x + start * p->step,
                        .x_step = sign * p->step,
                        .y_step = sign * p->step,
                        .is_lower = is_backwards == is_turned,
                        .conjugates_a = IS_COMPLEX && t->conjugates,
                        .transposes = is_turned,
                        .has_unit_diagonal = t->has_unit_diagonal};
    if (!equals(&t->alpha, 1))
        scale_vectors(p);
    for (ptrdiff_t left = p->vectors; left > 0; left--, one.x += p->next_vector) {
        one.y = one.x;
        (p->solves ? KERNEL(trsv) : KERNEL(trmv))(&one, NULL);
    }
}

/* A tile would have a single lane at work. */
INLINE bool is_one_long_vector(const application *p) {
    enum { LEAST_SIZE = 24 };
    return p->vectors == 1 && p->t->size >= LEAST_SIZE * (p->solves ? 2 : 1);
}

/* The tiles would fetch the earlier elements from L2, each time. */
INLINE bool are_lines_crowded(const application *p) {
    return p->t->size > 3 * lines_that_stay(p->step < 0 ? -p->step : p->step);
}

INLINE void apply(bool solves, const application *p) {
    if (p->vectors == 1 || (p->next_vector == ELEMENT_BYTES && !are_lines_crowded(p))) {
        char *x = p->x;
        for (ptrdiff_t left = p->vectors, count; left > 0; left -= count, x += count * ELEMENT_BYTES) {
            count = next_strip(left, SOLVE_VECTORS);
            tile_for(solves, count)(p->t, p->reciprocals, x, p->step, count);
        }
    } else if (is_tiny(p)) {
        if (!equals(&p->t->alpha, 1))
            scale_vectors(p);
        UNROLL
        for (int size = 1; size <= MOST_TINY_SIZE; size++)
            if (size == p->t->size)
                in_scalars(solves, size, p);
    } else {
        through_copy(p);
    }
}

/* For a triangle of one element, by which nothing is divided. False if the factor is 0, which must still meet
   a NaN. */
INLINE bool has_scaled(const application *p) {
    const triangle *const t = p->t;
    if (t->size > 1 || (p->solves && !t->has_unit_diagonal) || p->vectors < TRIANGLE_MANY_VECTORS)
        return false;
    gemm_terms by = {.c_across = p->next_vector, .beta = t->alpha};
    if (!t->has_unit_diagonal)
        element_store((char *)&by.beta, element_multiply(element_of_scalar(&t->alpha),
                                                         element_conjugate_if(IS_COMPLEX && t->conjugates,
                                                                              element_at(t->first))));
    if (equals(&by.beta, 0))
        return false;
    const bool is_dense = p->next_vector == ELEMENT_BYTES;
    KERNEL(gemm_scale)(&by, NULL, NULL, p->x, is_dense ? p->vectors : 1, is_dense ? 1 : p->vectors);
    return true;
}

void KERNEL(trmm)(const triangle *t, char *x, ptrdiff_t step, ptrdiff_t next_vector, ptrdiff_t vectors) {
    const application p = {false, t, NULL, x, step, next_vector, vectors};
    if (is_one_long_vector(&p))
        one_by_one(&p);
    else if (!has_scaled(&p))
        apply(false, &p);
}

const char *KERNEL(invert_triangles_diagonal)(char *room, const triangle *t) {
    const vec signs = conjugating_if(IS_COMPLEX && t->conjugates);
    return invert_diagonal(room, t->first, t->down + t->across, 0, t->size, signs) ? room : NULL;
}

void KERNEL(trsm)(const triangle *t, char *x, ptrdiff_t step, ptrdiff_t next_vector, ptrdiff_t vectors) {
    _Alignas(CACHE_LINE) char room[TRIANGLE_MOST_SIZE * ELEMENT_BYTES];
    application p = {true, t, NULL, x, step, next_vector, vectors};
    const bool is_alone = is_one_long_vector(&p);
    if (!is_alone && wants_reciprocals(t, vectors))
        p.reciprocals = KERNEL(invert_triangles_diagonal)(room, t);
    if (is_alone || (IS_COMPLEX && !t->has_unit_diagonal && !p.reciprocals))
        one_by_one(&p);
    else if (!has_scaled(&p))
        apply(true, &p);
}
