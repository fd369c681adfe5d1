/* geqrf, orgqr, ormqr and ormtr. What fits the caches is one kernel's. Anything larger goes a block of
   reflectors at a time. */
#include "driver/lapack/block_reflector.h"
#include "driver/lapack/orthogonal.h"
#include "driver/lapack/tall_qr.h"

#include <errno.h>
#include <stdlib.h>

/* Products use the thread's scratch, so a blocked call has memory of its own. */
typedef struct {
    element_type type;
    tall_plan tall;
    char *memory, *room; /* the second is the first, aligned. Each step uses it in turn */
} workspace;

/* False if the call is not ours. `factored` is the matrix that it factors, if any. */
static bool open_workspace(workspace *w, element_type type, const matrix_view *factored, unsigned standing,
                           call_site *site) {
    if (brisk_forwards(site, standing))
        return false;
    *w = (workspace){.type = type};
    if (factored)
        w->tall = brisk_plan_tall_qr(type, factored->rows, factored->cols);
    const ptrdiff_t of_blocks = brisk_block_reflector_bytes(type);
    const int saved_errno = errno;
    w->memory = malloc((
        size_t)(CACHE_LINE + larger(of_blocks, larger(NARROW_KERNEL_BYTES, tall_workspace_bytes(&w->tall)))));
    errno = saved_errno;
    w->room = (char *)round_up((ptrdiff_t)w->memory, CACHE_LINE);
    return w->memory;
}

static route_id close_workspace(workspace *w, ptrdiff_t result, ptrdiff_t *info, call_site *site) {
    free(w->memory);
    return outcome_of(result, ROUTE_BLOCKED, info, site);
}

/* Those from `first` on, within the rows that they change. */
static reflectors panel_of(const reflectors *q, ptrdiff_t first, ptrdiff_t most) {
    return (reflectors){submatrix_of(q->v, first, first, q->v.rows - first, smaller(most, q->v.cols - first)),
                        q->tau + first * q->tau_step, q->tau_step};
}

static reflectors reflectors_in(matrix_view a, ptrdiff_t count, char *tau) {
    return (reflectors){submatrix_of(a, 0, 0, a.rows, count), tau, a.down};
}

/* Applies a panel that starts at the diagonal entry `first` of A to the columns after it. */
static void reflect_rest(const workspace *w, const reflectors *panel, matrix_view a, ptrdiff_t first,
                         bool is_adjoint) {
    const ptrdiff_t end = first + panel->v.cols;
    if (end < a.cols)
        brisk_apply_block(w->type,
                          &(apply_q_problem){*panel,
                                             submatrix_of(a, first, end, a.rows - first, a.cols - end),
                                             .is_adjoint = is_adjoint},
                          w->room);
}

static void factor_in_blocks(const workspace *w, matrix_view a, char *tau) {
    const reflectors q = reflectors_in(a, smaller(a.rows, a.cols), tau);
    for (ptrdiff_t first = 0, width; first < q.v.cols; first += width) {
        qr_problem part = {submatrix_of(a, first, first, a.rows - first, a.cols - first),
                           tau + first * a.down, .is_a_moderate = true};
        const bool is_last = suits_kernel(room_of_qr(w->type, &part), part.a.rows, part.a.cols);
        if (!is_last)
            part.a.cols = smaller(q.v.cols - first, BLOCK_REFLECTORS);
        if (room_of_qr(w->type, &part) > NARROW_KERNEL_BYTES)
            part.a.cols = smaller(part.a.cols, w->tall.most_cols);
        if (room_of_qr(w->type, &part) > NARROW_KERNEL_BYTES)
            brisk_tall_qr(w->type, &w->tall, part.a, part.tau, w->room);
        else
            kernels_of(w->type)->qr(&part, w->room, false);
        width = part.a.cols;
        reflect_rest(w, (reflectors[]){reflectors_in(part.a, width, part.tau)}, a, first, true);
    }
}

INLINE ptrdiff_t vectors_in(const apply_q_problem *p) { return p->is_from_right ? p->c.rows : p->c.cols; }

static bool has_short_vectors(element_type type) {
    return brisk_active_kernels->gemm[type]->lanes * bytes_of(type) < CACHE_LINE;
}

/* Long reflectors are not worth joining for a few vectors: alone, each stays in the cache between its uses.
   Rows that lie far apart would not. */
INLINE bool are_few_and_long(element_type type, const apply_q_problem *p) {
    enum { FEW_ROWS = 2, FEW_REAL_COLS = 3, FEW_COMPLEX_COLS = 7, LONG_VECTOR = 1000 };
    const ptrdiff_t few_cols = type == real_type_of(type) ? FEW_REAL_COLS : FEW_COMPLEX_COLS;
    const bool are_dense = p->c.across <= CACHE_LINE && p->c.across >= -CACHE_LINE;
    return p->q.v.rows > LONG_VECTOR &&
           (p->is_from_right ? p->c.rows <= FEW_ROWS && are_dense : p->c.cols <= few_cols);
}

/* Joining w reflectors costs as much as w further vectors, and applying their triangles as much as w further
 * rows. So w is a fraction of the vectors. With short SIMD vectors, whose shallow products lose little, it is
 * one of the rows too. */
static void apply_in_blocks(const workspace *w, const apply_q_problem *p) {
    enum { VECTORS_EACH = 4, ROWS_EACH = 16 };
    const ptrdiff_t fraction = smaller(divide_up(vectors_in(p), VECTORS_EACH),
                                       has_short_vectors(w->type) ? divide_up(p->q.v.rows, ROWS_EACH)
                                                                  : BLOCK_REFLECTORS),
                    width = smaller(round_up(fraction, BLOCK_REFLECTORS / 4), BLOCK_REFLECTORS),
                    panels = divide_up(p->q.v.cols, width);
    for (ptrdiff_t done = 0; done < panels; done++) {
        const ptrdiff_t first = (p->is_adjoint != p->is_from_right ? done : panels - 1 - done) * width;
        const matrix_view c = p->is_from_right ? submatrix_of(p->c, 0, first, p->c.rows, p->c.cols - first)
                                               : submatrix_of(p->c, first, 0, p->c.rows - first, p->c.cols);
        brisk_apply_block(w->type,
                          &(apply_q_problem){panel_of(&p->q, first, width), c, p->is_from_right,
                                             .is_adjoint = p->is_adjoint},
                          w->room);
    }
}

/* While such a matrix stays in L3, a pass for each reflector costs less than the arithmetic that would spare
   it. So LAPACK's own steps, on our gemv and ger, are the faster. */
static bool is_narrow_in_cache(element_type type, ptrdiff_t count, ptrdiff_t bytes) {
    enum { NARROW_REAL = 9, NARROW_COMPLEX = 20, CACHED_BYTES = 16 << 20 };
    return bytes <= CACHED_BYTES && count <= (has_short_vectors(type)      ? BLOCK_REFLECTORS
                                              : type == real_type_of(type) ? NARROW_REAL
                                                                           : NARROW_COMPLEX);
}

/* With short SIMD vectors, the arithmetic of a tall QR costs as much as several passes through memory. So the
 * fewer columns there are, the longer they must be to repay it. */
static bool is_too_narrow_for_tall(element_type type, ptrdiff_t cols, ptrdiff_t bytes) {
    enum { REAL_COLS = 18, COMPLEX_COLS = 36, THEIR_BYTES = 16 << 20 };
    const ptrdiff_t even = type == real_type_of(type) ? REAL_COLS : COMPLEX_COLS;
    return has_short_vectors(type) && cols < even && bytes <= THEIR_BYTES * even * even / (cols * cols);
}

/* A few columns repay their copy only if both stay well within L2. */
static bool is_better_left(element_type type, matrix_view a, bool is_direct, ptrdiff_t bytes) {
    enum { FEW_COLS = 5, NEAR_BYTES = 128 << 10 };
    return (!is_direct &&
            (is_narrow_in_cache(type, a.cols, bytes) || is_too_narrow_for_tall(type, a.cols, bytes))) ||
           (a.cols <= FEW_COLS && bytes > NEAR_BYTES) ||
           (a.rows < a.cols && are_too_few(type, a.rows, a.rows, a.cols));
}

route_id brisk_run_qr(element_type type, const qr_problem *p, ptrdiff_t *info, call_site *site) {
    const ptrdiff_t m = p->a.rows, count = smaller(m, p->a.cols), cols = p->a.cols + p->b.cols,
                    bytes = room_of_qr(type, p);
    if (count == 0)
        return outcome_of(0, ROUTE_TRIVIAL, info, site);
    if (are_within(TINY_QR_ORDER, m, cols) && m > 1 && p->b.cols == 0 && kernels_of(type)->tiny_qr) {
        if (brisk_forwards(site, BEATS_ALL))
            return ROUTE_FALLBACK;
        if ((*info = kernels_of(type)->tiny_qr(p)) != DECLINED)
            return ROUTE_DIRECT;
    }
    const bool is_direct = suits_kernel(bytes, count, cols);
    const bool is_theirs = p->b.cols == 0 && is_better_left(type, p->a, is_direct, bytes);
    const unsigned standing =
        is_theirs ? BEATS_NONE : brisk_standing_of_reflection(type, is_direct, m, count, cols);
    if (LIKELY(is_direct)) {
        char *const room = brisk_room_if_ours(site, standing, bytes);
        return outcome_of(room ? kernels_of(type)->qr(p, room, site->has_library) : DECLINED, ROUTE_DIRECT,
                          info, site);
    }
    workspace w;
    if (!open_workspace(&w, type, &p->a, standing, site))
        return brisk_decline(info, site);
    if (!kernels_of(type)->is_moderate(&p->a) || !kernels_of(type)->is_moderate(&p->b))
        return close_workspace(&w, DECLINED, info, site);
    factor_in_blocks(&w, p->a, p->tau);
    const apply_q_problem on_b = {reflectors_in(p->a, count, p->tau), p->b, .is_adjoint = true,
                                  .work = w.room};
    if (p->b.cols > 0 && are_few_and_long(type, &on_b))
        brisk_apply_singly(type, &on_b);
    else if (p->b.cols > 0)
        apply_in_blocks(&w, &on_b);
    return close_workspace(&w, 0, info, site);
}

/* One reflector may only scale a line. LAPACK's scal takes longer to start, but is faster on a longer one. */
INLINE ptrdiff_t longest_scaled(element_type type) {
    enum { LONGEST_REAL = 512, LONGEST_COMPLEX = 256 };
    return type == real_type_of(type) ? LONGEST_REAL : LONGEST_COMPLEX;
}

/* From the last panel back, so that each meets only the rows and columns from its own on. */
static void form_in_blocks(const workspace *w, const form_q_problem *p) {
    const matrix_view a = p->a;
    const reflectors q = reflectors_in(a, p->count, p->tau);
    const scalar one = one_of(w->type);
    clear_matrix(submatrix_of(a, 0, p->count, a.rows, a.cols - p->count));
    for (ptrdiff_t j = p->count; j < a.cols; j++)
        memcpy(address_in(a, j, j), &one, (size_t)a.down);
    for (ptrdiff_t first = round_up(p->count, BLOCK_REFLECTORS); (first -= BLOCK_REFLECTORS) >= 0;) {
        const reflectors panel = panel_of(&q, first, BLOCK_REFLECTORS);
        reflect_rest(w, &panel, a, first, false);
        brisk_form_block(w->type, &panel, NULL, w->room);
        clear_matrix(submatrix_of(a, 0, first, first, panel.v.cols));
    }
}

/* The columns after the reflectors' are only written, so more of them repay a larger copy. */
INLINE bool is_better_formed_in_place(const form_q_problem *p, ptrdiff_t bytes) {
    enum { FEW = 3, NARROW_COLS = 4, MOST_NARROW_BYTES = 6 << 10, MOST_BYTES = 32 << 10 };
    return p->count <= FEW && bytes > (p->a.cols <= NARROW_COLS ? MOST_NARROW_BYTES : MOST_BYTES);
}

route_id brisk_run_form_q(element_type type, const form_q_problem *p, ptrdiff_t *info, call_site *site) {
    if (p->a.cols == 0)
        return outcome_of(0, ROUTE_TRIVIAL, info, site);
    if (p->a.cols == 1 && p->count == 1 && p->a.rows <= longest_scaled(type) &&
        !brisk_forwards(site, BEATS_ALL)) {
        brisk_form_singly(type, p->a.data, p->a.rows, p->tau);
        return outcome_of(0, ROUTE_DIRECT, info, site);
    }
    const ptrdiff_t bytes = room_of_form_q(type, p);
    const bool is_direct = suits_kernel(bytes, p->count, p->a.cols);
    const unsigned standing =
        is_better_formed_in_place(p, bytes) || (!is_direct && is_narrow_in_cache(type, p->count, bytes))
            ? BEATS_NONE
            : brisk_standing_of_reflection(type, is_direct, p->a.rows, p->count, p->a.cols);
    if (LIKELY(is_direct)) {
        char *const room = brisk_room_if_ours(site, standing, bytes);
        return outcome_of(room ? kernels_of(type)->form_q(p, room) : DECLINED, ROUTE_DIRECT, info, site);
    }
    workspace w;
    if (!open_workspace(&w, type, NULL, standing, site))
        return brisk_decline(info, site);
    form_in_blocks(&w, p);
    return close_workspace(&w, 0, info, site);
}

static bool is_ordinary_c(element_type type, const apply_q_problem *p) {
    return kernels_of(type)->is_ordinary((matrix_view[]){p->c.down < 0 ? upside_down(p->c) : p->c});
}

/* A short Q meets many vectors a share at a time, whose copy stays in L1. */
static ptrdiff_t apply_in_shares(element_type type, const apply_q_problem *p, char *room) {
    enum { SHARE_BYTES = 24 << 10, LEAST_SHARE = 64 };
    if (!room || !is_ordinary_c(type, p))
        return DECLINED;
    const matrix_view c = p->is_from_right ? transpose_of(p->c) : p->c;
    const ptrdiff_t width = round_up(SHARE_BYTES / copy_bytes(type, c.rows, 1), LEAST_SHARE);
    apply_q_problem share = *p;
    share.are_moderate = true;
    for (ptrdiff_t first = 0; first < c.cols; first += width) {
        const matrix_view part = submatrix_of(c, 0, first, c.rows, smaller(width, c.cols - first));
        share.c = p->is_from_right ? transpose_of(part) : part;
        kernels_of(type)->apply_q(&share, room);
    }
    return 0;
}

route_id brisk_run_apply_q(element_type type, const apply_q_problem *p, ptrdiff_t *info, call_site *site) {
    /* The kernel takes one reflector at a time if they are complex or come from the right. */
    enum { MOST_ONE_BY_ONE = 32, NEAR_BYTES = 96 << 10, SHORT_ORDER = 48 };
    const ptrdiff_t order = p->q.v.rows, count = p->q.v.cols, vectors = vectors_in(p),
                    bytes = room_of_apply_q(type, p);
    if (count == 0 || vectors == 0)
        return outcome_of(0, ROUTE_TRIVIAL, info, site);
    const bool goes_in_pairs = !p->is_from_right && type == real_type_of(type), is_near = bytes <= NEAR_BYTES;
    const bool is_direct = is_near || (suits_kernel(bytes, count, vectors) &&
                                       (goes_in_pairs || smaller(count, vectors) <= MOST_ONE_BY_ONE));
    const bool is_shared = !is_near && order <= SHORT_ORDER;
    const unsigned standing =
        order == 1 && vectors > longest_scaled(type)
            ? BEATS_NONE
            : brisk_standing_of_reflection(type, is_direct || is_shared, order, count, vectors);
    const route_id route = is_direct ? ROUTE_DIRECT : ROUTE_BLOCKED;
    if (order == 1 || are_too_few(type, count, p->c.rows, p->c.cols) ||
        ((!is_direct || p->is_from_right) && are_few_and_long(type, p))) {
        if (brisk_forwards(site, standing))
            return ROUTE_FALLBACK;
        brisk_apply_singly(type, p);
        return outcome_of(0, route, info, site);
    }
    if (is_shared)
        return outcome_of(apply_in_shares(type, p, brisk_room_if_ours(site, standing, 0)), route, info, site);
    if (LIKELY(is_direct)) {
        char *const room = brisk_room_if_ours(site, standing, bytes);
        return outcome_of(room ? kernels_of(type)->apply_q(p, room) : DECLINED, route, info, site);
    }
    workspace w;
    if (!open_workspace(&w, type, NULL, standing, site))
        return brisk_decline(info, site);
    if (!is_ordinary_c(type, p))
        return close_workspace(&w, DECLINED, info, site);
    apply_in_blocks(&w, p);
    return close_workspace(&w, 0, info, site);
}
