/* What the kernels of a triangle and vectors share. They lay a grid of whole vectors over the rows, from the
   edge of the square that the triangle reaches. So a column is one vector with the diagonal in it, its head,
   and then whole vectors, its body:

       lower   D . . . .        upper   D h b b b        D, h: a head, whose diagonal is D
               b D . . .                . D b b b        b: a body
               b h D . .                . . D h b        Vectors have two elements here.
               b b b D .                . . . D b
               b b b h D                . . . . D

   Places count rows and columns along the grid. The vectors are copied to the same grid, where they are
   contiguous and aligned, and have quiet NaNs in the places beyond their ends. Columns are taken a group at
   a time, which share a head's rows; those left over are taken in a smaller group and singly. */
#ifndef BRISK_LEVEL2_HALF_H
#define BRISK_LEVEL2_HALF_H

#include "kernel/generic/gemm/kernels.h"
#include "kernel/generic/level2/by_parts.h"
#include "kernel/generic/level2/horizon.h"
#include "kernel/generic/routines.h"
#include "kernel/generic/triangle/tiny.h"

enum {
    /* More columns pass over the vectors less often. Each may need two factors and two sums in registers. */
    ROOMY_GROUP = (TILE_SUMS > 16 ? 8 : 4) / PARTS,
    GROUP = (int)ROOMY_GROUP < LANES ? (int)ROOMY_GROUP : LANES,
    /* Of the columns left over, so many still go together. */
    SMALL_GROUP = GROUP > 4 ? 4 : GROUP,
};

typedef struct {
    char *origin; /* of A, at place 0 of both */
    ptrdiff_t across;
    ptrdiff_t first, end; /* the places of the rows */
    ptrdiff_t bytes;      /* of a vector's copy */
    bool is_lower;
    bool is_far; /* worth prefetching */
    bool goes_singly;
} grid;

INLINE grid grid_of(const half_problem *p) {
    const ptrdiff_t spare = -p->n & (LANES - 1), first = p->is_lower ? spare : 0;
    return (grid){(char *)((uintptr_t)p->a - (uintptr_t)(first * (p->across + ELEMENT_BYTES))),
                  p->across,
                  first,
                  first + p->n,
                  (p->n + spare) * ELEMENT_BYTES,
                  p->is_lower,
                  p->n * p->n > 2 * FAR_BYTES / ELEMENT_BYTES,
                  false};
}

/* In bytes down a column. */
typedef struct {
    ptrdiff_t head, body, body_end;
} column_parts;

INLINE column_parts parts_of_column(const grid *g, ptrdiff_t place) {
    const ptrdiff_t head = (place & -LANES) * ELEMENT_BYTES;
    return (column_parts){head, g->is_lower ? head + VECTOR_BYTES : 0, g->is_lower ? g->bytes : head};
}

/* The next group's head is about a vector from where this one's body starts or ends. */
INLINE horizon horizon_for(int count, const grid *g, column_parts rows) {
    return horizon_of(rows.body, rows.body_end, count * g->across + (g->is_lower ? rows.head : 0), 1);
}

/* The lanes of a head, whose diagonal is element i, that belong to the triangle: beside the diagonal, and
   with it. */
INLINE lane_set lanes_beside(const grid *g, ptrdiff_t i) {
    return lanes_before(i + g->is_lower) ^ -(lane_set)g->is_lower;
}

INLINE lane_set lanes_of_elements(ptrdiff_t first, int count) { return lanes_before(count) << first * PARTS; }
INLINE lane_set real_lane_of(ptrdiff_t i) { return 1U << i * PARTS; }

/* Calls function(count, place, ...) for the columns of a share. */
#define FOR_EACH_GROUP(g, share, function, ...)                                                              \
    for (ptrdiff_t place = (g)->first + ((share) ? (share)->first : 0),                                      \
                   end_place = (share) ? (g)->first + (share)->end : (g)->end;                               \
         place < end_place;) {                                                                               \
        if (GROUP == 1 || (!(g)->goes_singly && (place & (GROUP - 1)) == 0 && place + GROUP <= end_place)) { \
            function(GROUP, place, __VA_ARGS__);                                                             \
            place += GROUP;                                                                                  \
        } else if (SMALL_GROUP < GROUP && !(g)->goes_singly && (place & (SMALL_GROUP - 1)) == 0 &&           \
                   place + SMALL_GROUP <= end_place) {                                                       \
            function(SMALL_GROUP, place, __VA_ARGS__);                                                       \
            place += SMALL_GROUP;                                                                            \
        } else {                                                                                             \
            function(1, place++, __VA_ARGS__);                                                               \
        }                                                                                                    \
    }

/* ---- The copies of the vectors ---- */

/* The vector of the grid that the rows may not fill, and the others. */
typedef struct {
    ptrdiff_t ragged, whole, whole_end;
    lane_set rows;
} vector_parts;

INLINE vector_parts parts_of_vector(const grid *g) {
    const ptrdiff_t last = g->bytes - VECTOR_BYTES;
    return g->is_lower ? (vector_parts){0, VECTOR_BYTES, g->bytes, ~lanes_before(g->first)}
                       : (vector_parts){last, 0, last, lanes_before(g->end - last / ELEMENT_BYTES)};
}

/* Copies a vector, with those signs flipped. */
INLINE void copy_to_grid(const grid *g, char *to, const char *from, ptrdiff_t step, vec signs) {
    const vector_parts v = parts_of_vector(g);
    if (LIKELY(step == ELEMENT_BYTES)) {
        from -= g->first * ELEMENT_BYTES;
        vec_store(to + v.ragged, vec_flip(vec_load_lanes(from + v.ragged, v.rows, vec_nan()), signs));
        for (ptrdiff_t at = v.whole; at < v.whole_end; at += VECTOR_BYTES)
            vec_store(to + at, vec_flip(in_register(vec_load(from + at)), signs));
        return;
    }
    vec_store(to + v.ragged, vec_nan());
    for (ptrdiff_t place = g->first; place < g->end; place++, from += step)
        vec_store_lane(to + place * ELEMENT_BYTES, vec_flip(vec_splat_element(from), signs), 0);
}

/* Place 0 of each column of a group. */
typedef struct {
    char *at[GROUP];
} group_columns;

INLINE group_columns columns_from(int count, const grid *g, ptrdiff_t place, ptrdiff_t direction) {
    group_columns columns = {{g->origin + place * g->across}};
    UNROLL
    for (int c = 1; c < count; c++)
        columns.at[c] = columns.at[c - 1] + direction * g->across;
    return columns;
}

/* op(A) as a lower triangle, which is walked backwards if it is an upper one. */
INLINE ptrdiff_t direction_of(const half_problem *p, bool transposes) {
    return p->is_lower != transposes ? 1 : -1;
}

INLINE char *start_of_walk(const half_problem *p, char *first, ptrdiff_t step, ptrdiff_t direction) {
    return direction > 0 ? first : first + (p->n - 1) * step;
}

INLINE triangle as_triangle(const half_problem *p, bool transposes, bool has_unit_diagonal) {
    const ptrdiff_t direction = direction_of(p, transposes), along = direction * ELEMENT_BYTES,
                    across = direction * p->across;
    return (triangle){start_of_walk(p, p->a, p->across + ELEMENT_BYTES, direction),
                      transposes ? across : along,
                      transposes ? along : across,
                      p->n,
                      has_unit_diagonal,
                      IS_COMPLEX && p->conjugates_a,
                      scalar_of(1)};
}

/* For a share without room, and a diagonal that cannot be inverted. */
INTERNAL void KERNEL(symv_plainly)(const half_problem *p), KERNEL(trsv_plainly)(const half_problem *p),
    KERNEL(syr_plainly)(const half_problem *p, bool is_rank_two);

#endif
