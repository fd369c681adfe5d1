/* symv and trmv. A column of the triangle adds a multiple of itself to the result, or its dot product with x
   to one element of that. A symmetric matrix needs both, and gets them from one pass. */
#include "kernel/generic/level2/half.h"

typedef struct {
    bool adds, dots; /* constants. The dot products conjugate A */
    bool has_unit_diagonal;
    const char *x;
    char *sums;
} product_pass;

INLINE void multiply_group(int count, ptrdiff_t place, const grid *g, const product_pass *w) {
    const column_parts rows = parts_of_column(g, place);
    const group_columns columns = columns_from(count, g, place, 1);
    const ptrdiff_t lane = place & (LANES - 1);
    const lane_set diagonal = w->adds && w->dots ? 1 : w->has_unit_diagonal ? 0 : lanes_before(1);
    const vec x_head = vec_load(w->x + rows.head);
    by_parts factors[GROUP], dots[GROUP], added = {0};
    UNROLL
    for (int c = 0; c < count; c++) {
        const lane_set beside = lanes_beside(g, lane + c), read = beside | diagonal << (lane + c) * PARTS;
        const vec a = vec_load_lanes(columns.at[c] + rows.head, read, vec_zero());
        factors[c] = splat_parts(w->x + (place + c) * ELEMENT_BYTES);
        if (w->adds)
            added = plus_product(added, a, keep_parts(read, factors[c]));
        if (w->dots)
            dots[c] = product_of(w->adds ? vec_keep_lanes(beside, a) : a,
                                 keep_parts(w->adds ? beside : read, parts_by_lane(x_head)));
    }
    const horizon ahead = horizon_for(count, g, rows);
    for (ptrdiff_t at = rows.body; at < rows.body_end; at += VECTOR_BYTES) {
        if (g->is_far)
            look_ahead(count, columns.at, at, &ahead, 1);
        const by_parts x = parts_by_lane(w->dots ? in_register(vec_load(w->x + at)) : vec_zero());
        by_parts sum = {0};
        UNROLL
        for (int c = 0; c < count; c++) {
            const vec a = in_register(vec_load(columns.at[c] + at));
            if (w->adds)
                sum = c == 0 ? product_of(a, factors[c]) : plus_product(sum, a, factors[c]);
            if (w->dots)
                dots[c] = plus_product(dots[c], a, x);
        }
        if (w->adds)
            vec_store(w->sums + at, vec_load(w->sums + at) + joined(sum));
    }
    vec head = vec_load(w->sums + rows.head);
    if (w->adds)
        head += joined(added);
    if (w->dots) {
        vec totals[GROUP];
        UNROLL
        for (int c = 0; c < count; c++)
            totals[c] = joined_conjugating(dots[c]);
        head += vec_keep_lanes(lanes_of_elements(lane, count), vec_fold(totals, count));
    }
    vec_store(w->sums + rows.head, head);
}

/* The sums start as 0, or as the terms of a unit diagonal. */
INLINE void start_sums(const grid *g, const product_pass *w) {
    const vec_bits keeps = (vec_bits){0} - (real_bits)w->has_unit_diagonal;
    for (ptrdiff_t at = 0; at < g->bytes; at += VECTOR_BYTES)
        vec_store(w->sums + at, vec_keep(keeps, in_register(vec_load(w->x + at))));
}

/* y = alpha sums + beta y, or without `scales` the sums themselves. The sums have those signs flipped first.
 */
INLINE void finish(bool scales, const grid *g, const half_problem *p, const char *sums, vec signs) {
    char *y = p->y;
    const ptrdiff_t step = p->y_step;
    const vec_factor alpha = scales ? vec_factor_of(&p->alpha) : (vec_factor){0};
    const element beta = scales ? element_of_scalar(&p->beta) : element_of(0, 0);
    if (!LIKELY(step == ELEMENT_BYTES)) {
        for (ptrdiff_t place = g->first; place < g->end; place++, y += step) {
            const vec sum = vec_flip(vec_splat_element(sums + place * ELEMENT_BYTES), signs);
            element_update(y, vec_element(scales ? vec_scale(sum, alpha) : sum, 0), beta);
        }
        return;
    }
    const vector_parts v = parts_of_vector(g);
    const use_of_c use = scales ? use_of(&p->beta) : C_UNREAD;
    const vec_factor by_beta = scales ? vec_factor_of(&p->beta) : (vec_factor){0};
    y -= g->first * ELEMENT_BYTES;
    vec ragged = vec_flip(
        scales ? vec_load_lanes(sums + v.ragged, v.rows, vec_nan()) : vec_load(sums + v.ragged), signs);
    if (scales)
        ragged = vec_scale(ragged, alpha);
    if (use != C_UNREAD)
        ragged = with_c(use, ragged, (const char *)(vec[]){vec_load_lanes(y + v.ragged, v.rows, vec_nan())},
                        by_beta);
    for (ptrdiff_t at = v.whole; at < v.whole_end; at += VECTOR_BYTES) {
        const vec sum = vec_flip(in_register(vec_load(sums + at)), signs);
        vec_store(y + at, scales ? with_c(use, vec_scale(sum, alpha), y + at, by_beta) : sum);
    }
    vec_store_lanes(y + v.ragged, v.rows, ragged);
}

/* conj(A) x is the conjugate of A conj(x). */
INLINE void multiply(bool adds, bool dots, const half_problem *p, const half_share *share) {
    _Alignas(CACHE_LINE) char stack[GEMM_STACK_BYTES];
    const grid g = grid_of(p);
    const vec signs = conjugating_if(p->conjugates_a == adds);
    char *const room = share ? share->room : stack;
    const product_pass w = {adds, dots, adds != dots && p->has_unit_diagonal, room, room + g.bytes};
    copy_to_grid(&g, room, p->x, p->x_step, signs);
    start_sums(&g, &w);
    FOR_EACH_GROUP(&g, share, multiply_group, &g, &w)
    finish(adds && dots, &g, p, w.sums, signs);
}

static NOINLINE void by_both(const half_problem *p, const half_share *share) {
    multiply(true, true, p, share);
}
static NOINLINE void by_dots(const half_problem *p) { multiply(false, true, p, NULL); }
static NOINLINE void by_multiples(const half_problem *p) { multiply(true, false, p, NULL); }

/* Each row of the triangle gives its own sum, and adds to the earlier ones. */
static NOINLINE void tiny_symv(const half_problem *p) {
    const triangle t = as_triangle(p, false, false);
    const ptrdiff_t direction = direction_of(p, false), x_step = direction * p->x_step,
                    y_step = direction * p->y_step;
    const char *x = start_of_walk(p, p->x, p->x_step, direction), *row = t.first;
    const element alpha = element_of_scalar(&p->alpha), beta = element_of_scalar(&p->beta);
    element given[TINY_SIZE] = {0}, sums[TINY_SIZE] = {0};
    UNROLL
    for (int i = 0; i < TINY_SIZE; i++, x += x_step, row += t.down) {
        if (i == t.size)
            break;
        given[i] = element_conjugate_if(t.conjugates, element_at(x));
        sums[i] = element_scale(given[i], real_at(row + i * t.across));
        UNROLL
        for (int l = 0; l < i; l++) {
            const element a = element_at(row + l * t.across);
            sums[i] = element_multiply_add(a, given[l], sums[i]);
            sums[l] = element_multiply_add(element_conjugate(a), given[i], sums[l]);
        }
    }
    char *y = start_of_walk(p, p->y, p->y_step, direction);
    UNROLL
    for (int i = 0; i < TINY_SIZE; i++, y += y_step) {
        if (i == t.size)
            break;
        element_update(y, element_multiply(alpha, element_conjugate_if(t.conjugates, sums[i])), beta);
    }
}

static NOINLINE void tiny_trmv(const half_problem *p) {
    const triangle t = as_triangle(p, p->transposes, p->has_unit_diagonal);
    const ptrdiff_t direction = direction_of(p, p->transposes);
    apply_tiny(false, &t, NULL, start_of_walk(p, p->x, p->x_step, direction), direction * p->x_step);
}

void KERNEL(symv)(const half_problem *p, const half_share *share) {
    if (!share && p->n <= TINY_SIZE)
        tiny_symv(p);
    else if (share && !share->room)
        KERNEL(symv_plainly)(p);
    else
        by_both(p, share);
}

void KERNEL(trmv)(const half_problem *p, const half_share *no_share) {
    (void)no_share;
    (p->n <= TINY_SIZE ? tiny_trmv : p->transposes ? by_dots : by_multiples)(p);
}
