/* syr and syr2. With u = alpha x, they add u conj(v)' to the triangle, where v is x or y. syr2 also adds the
   conjugate transpose of that, v conj(u)'. */
#include "kernel/generic/crowding.h"
#include "kernel/generic/level2/half.h"

/* Real columns so far apart outrun their stores: see crowding.h. */
enum { CROWDED_STEP = 2048 };

typedef struct {
    int terms;             /* a constant: 1 or 2 */
    const char *copies[2]; /* of u and v */
} update_pass;

/* What the real and the imaginary part of a conjugated factor multiply. */
INLINE by_parts rows_at(const char *p) {
    const vec v = in_register(vec_load(p));
    return (by_parts){v, IS_COMPLEX ? vec_conjugate(vec_swap_pairs(v)) : vec_zero()};
}

INLINE vec updated(int terms, vec a, const by_parts *rows, const by_parts *factors) {
    UNROLL
    for (int t = 0; t < terms; t++) {
        a = vec_fma(rows[t].re, factors[t].re, a);
        if (IS_COMPLEX)
            a = vec_fma(rows[t].im, factors[t].im, a);
    }
    return a;
}

/* All heads are loaded before any is stored. A head may reach into another column, whose load would wait for
   it. */
INLINE void update_group(int count, ptrdiff_t place, const grid *g, const update_pass *w) {
    const column_parts parts = parts_of_column(g, place);
    const group_columns columns = columns_from(count, g, place, 1);
    const ptrdiff_t lane = place & (LANES - 1);
    by_parts factors[GROUP][2], rows[2];
    vec results[GROUP];
    UNROLL
    for (int t = 0; t < w->terms; t++)
        rows[t] = rows_at(w->copies[t] + parts.head);
    UNROLL
    for (int c = 0; c < count; c++) {
        const lane_set read = lanes_beside(g, lane + c) | real_lane_of(lane + c);
        UNROLL
        for (int t = 0; t < w->terms; t++)
            factors[c][t] = splat_parts(w->copies[1 - t] + (place + c) * ELEMENT_BYTES);
        results[c] =
            updated(w->terms, vec_load_lanes(columns.at[c] + parts.head, read, vec_zero()), rows, factors[c]);
        if (IS_COMPLEX)
            results[c] = vec_keep_lanes(read, results[c]);
    }
    UNROLL
    for (int c = 0; c < count; c++)
        vec_store_lanes(columns.at[c] + parts.head,
                        lanes_beside(g, lane + c) | lanes_of_elements(lane + c, 1), results[c]);
    const horizon ahead = horizon_for(count, g, parts);
    for (ptrdiff_t at = parts.body; at < parts.body_end; at += VECTOR_BYTES) {
        if (g->is_far)
            look_ahead(count, columns.at, at, &ahead, 1);
        UNROLL
        for (int t = 0; t < w->terms; t++)
            rows[t] = rows_at(w->copies[t] + at);
        UNROLL
        for (int c = 0; c < count; c++)
            results[c] = updated(w->terms, vec_load(columns.at[c] + at), rows, factors[c]);
        UNROLL
        for (int c = 0; c < count; c++)
            vec_store(columns.at[c] + at, results[c]);
    }
    if (count == 1 && g->goes_singly)
        hold_back();
}

/* The conjugate of A gets the update of the conjugates. */
INLINE void update(int terms, const half_problem *p, const half_share *share) {
    _Alignas(CACHE_LINE) char stack[GEMM_STACK_BYTES];
    grid g = grid_of(p);
    g.goes_singly = !IS_COMPLEX && p->across % CROWDED_STEP == 0 && p->n > lines_that_stay(p->across);
    const vec signs = conjugating_if(p->conjugates_a);
    char *const u = share ? share->room : stack, *const v = u + g.bytes;
    vec_factor alpha = vec_factor_of(&p->alpha);
    if (IS_COMPLEX && p->conjugates_a)
        alpha.im = -alpha.im;
    copy_to_grid(&g, terms == 1 ? v : u, p->x, p->x_step, signs);
    if (terms == 2)
        copy_to_grid(&g, v, p->y, p->y_step, signs);
    for (ptrdiff_t at = 0; at < g.bytes; at += VECTOR_BYTES)
        vec_store(u + at, terms == 1 ? vec_load(v + at) * alpha.re : vec_scale(vec_load(u + at), alpha));
    const update_pass w = {terms, {u, v}};
    FOR_EACH_GROUP(&g, share, update_group, &g, &w)
}

INLINE void update_tiny(int terms, const half_problem *p) {
    const triangle t = as_triangle(p, false, false);
    const ptrdiff_t direction = direction_of(p, false), x_step = direction * p->x_step,
                    y_step = terms == 2 ? direction * p->y_step : 0;
    const char *x = start_of_walk(p, p->x, p->x_step, direction),
               *y = terms == 2 ? start_of_walk(p, p->y, p->y_step, direction) : x;
    const element alpha = element_of_scalar(&p->alpha);
    char *row = (char *)t.first;
    element u[TINY_SIZE], v[TINY_SIZE];
    UNROLL
    for (int i = 0; i < TINY_SIZE; i++, x += x_step, y += y_step, row += t.down) {
        if (i == t.size)
            break;
        u[i] = element_conjugate_if(t.conjugates, terms == 1 ? element_scale(element_at(x), element_re(alpha))
                                                             : element_multiply(alpha, element_at(x)));
        v[i] = element_conjugate_if(t.conjugates, element_at(terms == 1 ? x : y));
        UNROLL
        for (int l = 0; l <= i; l++) {
            char *const out = row + l * t.across;
            element sum = element_multiply(u[i], element_conjugate(v[l]));
            if (terms == 2)
                sum = element_multiply_add(v[i], element_conjugate(u[l]), sum);
            element_store(out, l == i ? element_of(real_at(out) + element_re(sum), 0)
                                      : element_add(element_at(out), sum));
        }
    }
}

static NOINLINE void add_one_term(const half_problem *p, const half_share *share) { update(1, p, share); }
static NOINLINE void add_two_terms(const half_problem *p, const half_share *share) { update(2, p, share); }

void KERNEL(syr)(const half_problem *p, const half_share *share) {
    if (!share && p->n <= TINY_SIZE)
        update_tiny(1, p);
    else if (share && !share->room)
        KERNEL(syr_plainly)(p, false);
    else
        add_one_term(p, share);
}

void KERNEL(syr2)(const half_problem *p, const half_share *share) {
    if (!share && p->n <= TINY_SIZE)
        update_tiny(2, p);
    else if (share && !share->room)
        KERNEL(syr_plainly)(p, true);
    else
        add_two_terms(p, share);
}
