/* Substitution for one system. The unknowns of a group are solved one by one in scalars. Their columns then
   take their part out of the later equations. If A is transposed, the columns come first instead, and give
   what the earlier unknowns contribute. */
#include "kernel/generic/level2/half.h"
#include "kernel/generic/triangle/diagonal.h"

typedef struct {
    bool by_dots;        /* a constant */
    ptrdiff_t direction; /* 1 or -1: from one unknown to the next */
    bool has_unit_diagonal, conjugates;
    char *x; /* at place 0 */
    ptrdiff_t x_step;
    char *copy; /* by dots, of the solved unknowns and else 0; otherwise of what remains to solve */
    const char *reciprocals; /* of a complex diagonal, from place 0 */
} substitution;

/* Turns right-hand sides into unknowns. Element (i, c) of the group's triangle is at corner + i * down + c *
   across. */
INLINE void solve_corner(int count, element *unknowns, ptrdiff_t place, const grid *g,
                         const substitution *s) {
    const char *const corner = g->origin + place * (g->across + ELEMENT_BYTES);
    const ptrdiff_t down = s->direction * (s->by_dots ? g->across : ELEMENT_BYTES),
                    across = s->direction * (s->by_dots ? ELEMENT_BYTES : g->across);
    UNROLL
    for (int c = 0; c < count; c++) {
        const ptrdiff_t own = place + c * s->direction;
        if (!s->has_unit_diagonal)
            unknowns[c] =
                IS_COMPLEX ? element_multiply(unknowns[c], element_at(s->reciprocals + own * ELEMENT_BYTES))
                           : element_divide(unknowns[c], element_at(corner + c * (down + across)));
        UNROLL
        for (int i = c + 1; i < count; i++)
            unknowns[i] = element_subtract(
                unknowns[i], element_multiply(element_at(corner + i * down + c * across), unknowns[c]));
        element_store(s->x + own * s->x_step, element_conjugate_if(s->conjugates, unknowns[c]));
    }
}

INLINE by_parts parts_of(element x) { return (by_parts){vec_splat(element_re(x)), vec_splat(element_im(x))}; }

/* The lanes of the head that lie beside the whole group. */
INLINE lane_set lanes_beside_group(int count, const grid *g, ptrdiff_t lowest) {
    return lanes_beside(g, (lowest & (LANES - 1)) + (g->is_lower ? count - 1 : 0));
}

INLINE void solve_and_eliminate(int count, ptrdiff_t place, const grid *g, const substitution *s) {
    const column_parts rows = parts_of_column(g, place);
    const group_columns columns = columns_from(count, g, place, s->direction);
    const lane_set later = lanes_beside_group(count, g, place & -count);
    element unknowns[GROUP];
    by_parts factors[GROUP];
    UNROLL
    for (int c = 0; c < count; c++)
        unknowns[c] = element_at(s->copy + (place + c * s->direction) * ELEMENT_BYTES);
    solve_corner(count, unknowns, place, g, s);
    by_parts sum = {vec_load(s->copy + rows.head), vec_zero()};
    UNROLL
    for (int c = 0; c < count; c++) {
        factors[c] = parts_of(element_negate(unknowns[c]));
        if (count < LANES)
            sum = plus_product(sum, vec_load_lanes(columns.at[c] + rows.head, later, vec_zero()),
                               keep_parts(later, factors[c]));
    }
    if (count < LANES)
        vec_store(s->copy + rows.head, joined(sum));
    const ptrdiff_t step = s->direction * VECTOR_BYTES, end = g->is_lower ? g->bytes : -VECTOR_BYTES;
    const horizon ahead =
        horizon_of(rows.head + step, end, s->direction * count * g->across + rows.head, s->direction);
    for (ptrdiff_t at = rows.head + step; at != end; at += step) {
        if (g->is_far)
            look_ahead(count, columns.at, at, &ahead, s->direction);
        sum = (by_parts){vec_load(s->copy + at), vec_zero()};
        UNROLL
        for (int c = 0; c < count; c++)
            sum = plus_product(sum, in_register(vec_load(columns.at[c] + at)), factors[c]);
        vec_store(s->copy + at, joined(sum));
    }
}

/* The latest unknowns come last, so that the rest need not wait for them. */
INLINE void sum_and_solve(int count, ptrdiff_t place, const grid *g, const substitution *s) {
    const ptrdiff_t head = parts_of_column(g, place).head, lowest = place & -count,
                    step = s->direction * VECTOR_BYTES;
    const group_columns columns = columns_from(count, g, place, s->direction);
    const lane_set earlier = lanes_beside_group(count, g, lowest);
    by_parts dots[GROUP] = {0};
    const ptrdiff_t first = g->is_lower ? g->bytes - VECTOR_BYTES : 0;
    const horizon ahead =
        horizon_of(first, head + step, s->direction * count * g->across + first, s->direction);
    for (ptrdiff_t at = first; at != head; at += step) {
        if (g->is_far)
            look_ahead(count, columns.at, at, &ahead, s->direction);
        const by_parts x = parts_by_lane(in_register(vec_load(s->copy + at)));
        UNROLL
        for (int c = 0; c < count; c++)
            dots[c] = plus_product(dots[c], in_register(vec_load(columns.at[c] + at)), x);
    }
    vec solved = count < LANES ? vec_keep_lanes(earlier, vec_load(s->copy + head)) : vec_zero();
    element unknowns[GROUP];
    UNROLL
    for (int c = 0; c < count; c++) {
        if (count < LANES)
            dots[c] = plus_product(dots[c], vec_load_lanes(columns.at[c] + head, earlier, vec_zero()),
                                   parts_by_lane(solved));
        const element given = element_at(s->x + (place + c * s->direction) * s->x_step);
        unknowns[c] = element_subtract(element_conjugate_if(s->conjugates, given), vec_sum(joined(dots[c])));
    }
    solve_corner(count, unknowns, place, g, s);
    UNROLL
    for (int c = 0; c < count; c++) {
        const lane_set own = lanes_of_elements((place + c * s->direction) & (LANES - 1), 1);
        const vec unknown = IS_COMPLEX ? vec_alternate(element_re(unknowns[c]), element_im(unknowns[c]))
                                       : vec_splat(element_re(unknowns[c]));
        solved = (vec)((vec_bits)solved | (vec_bits)vec_keep_lanes(own, unknown));
    }
    vec_store(s->copy + head, solved);
}

INLINE void take_groups(int count, ptrdiff_t columns, ptrdiff_t *place, const grid *g,
                        const substitution *s) {
    for (; columns > 0; columns -= count, *place += count * s->direction)
        s->by_dots ? sum_and_solve(count, *place, g, s) : solve_and_eliminate(count, *place, g, s);
}

INLINE void substitute(bool by_dots, bool is_lower, const half_problem *p, char *room) {
    grid g = grid_of(p);
    g.is_lower = is_lower;
    const ptrdiff_t direction = is_lower != by_dots ? 1 : -1;
    const substitution s = {by_dots,
                            direction,
                            p->has_unit_diagonal,
                            IS_COMPLEX && p->conjugates_a,
                            (char *)((uintptr_t)p->x - (uintptr_t)(g.first * p->x_step)),
                            p->x_step,
                            room,
                            room + g.bytes};
    if (IS_COMPLEX && !s.has_unit_diagonal &&
        !invert_diagonal(room + g.bytes, g.origin, g.across + ELEMENT_BYTES, g.first, g.end, vec_zero())) {
        KERNEL(trsv_plainly)(p);
        return;
    }
    if (!by_dots)
        copy_to_grid(&g, room, p->x, p->x_step, conjugating_if(s.conjugates));
    /* The odd columns are the longest. */
    const ptrdiff_t single = p->n & (SMALL_GROUP - 1), few = p->n & (GROUP - SMALL_GROUP);
    ptrdiff_t place = direction > 0 ? g.first : g.end - 1;
    if (!by_dots) {
        take_groups(1, single, &place, &g, &s);
        take_groups(SMALL_GROUP, few, &place, &g, &s);
    }
    take_groups(GROUP, p->n - single - few, &place, &g, &s);
    if (by_dots) {
        take_groups(SMALL_GROUP, few, &place, &g, &s);
        take_groups(1, single, &place, &g, &s);
    }
}

static NOINLINE void by_groups(const half_problem *p) {
    _Alignas(CACHE_LINE) char room[GEMM_STACK_BYTES];
    if (p->transposes)
        p->is_lower ? substitute(true, true, p, room) : substitute(true, false, p, room);
    else
        p->is_lower ? substitute(false, true, p, room) : substitute(false, false, p, room);
}

static NOINLINE void tiny_trsv(const half_problem *p) {
    _Alignas(CACHE_LINE) char reciprocals[TINY_SIZE * ELEMENT_BYTES + VECTOR_BYTES];
    const triangle t = as_triangle(p, p->transposes, p->has_unit_diagonal);
    const ptrdiff_t direction = direction_of(p, p->transposes);
    if (IS_COMPLEX && !t.has_unit_diagonal &&
        !invert_diagonal(reciprocals, t.first, t.down + t.across, 0, t.size, conjugating_if(t.conjugates)))
        KERNEL(trsv_plainly)(p);
    else
        apply_tiny(true, &t, reciprocals, start_of_walk(p, p->x, p->x_step, direction),
                   direction * p->x_step);
}

void KERNEL(trsv)(const half_problem *p, const half_share *no_share) {
    (void)no_share;
    (p->n <= TINY_SIZE ? tiny_trsv : by_groups)(p);
}
