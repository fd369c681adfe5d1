/* The routes of geqrf, orgqr, ormqr and ormtr. What fits the caches is one kernel's. Anything larger goes a
 * block of reflectors at a time. */
#include "driver/lapack/blocked_qr.h"
#include "driver/observe/judge.h"

/* Long reflectors are not worth joining for a few vectors: alone, each stays in the cache between its uses.
   Rows that lie far apart would not. */
INLINE bool are_few_and_long(element_type type, const apply_q_problem *p) {
    enum { FEW_ROWS = 2, FEW_REAL_COLS = 3, FEW_COMPLEX_COLS = 7, LONG_VECTOR = 1000 };
    const ptrdiff_t few_cols = type == real_type_of(type) ? FEW_REAL_COLS : FEW_COMPLEX_COLS;
    const bool are_dense = p->c.across <= CACHE_LINE && p->c.across >= -CACHE_LINE;
    return p->q.v.rows > LONG_VECTOR &&
           (p->is_from_right ? p->c.rows <= FEW_ROWS && are_dense : p->c.cols <= few_cols);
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

static bool has_zero(element_type type, const char *x, ptrdiff_t count, ptrdiff_t step) {
    for (ptrdiff_t i = 0; i < count; i++)
        if (brisk_is_zero(type, x + i * step))
            return true;
    return false;
}

/* In a matrix of indicators, LAPACK's reflectors begin with exact zeros, whose signs they take. A tall QR
 * would round those. A first column without zeros fills them in for both. */
static bool has_signs_that_tall_loses(element_type type, matrix_view a) {
    return copy_bytes(type, a.rows, smaller(a.cols, BLOCK_REFLECTORS)) > NARROW_KERNEL_BYTES &&
           has_zero(type, a.data, smaller(a.rows, a.cols), a.down + a.across) &&
           has_zero(type, a.data, a.rows, a.down);
}

/* A few columns repay their copy only if both stay well within L2. */
static bool is_better_left(element_type type, matrix_view a, bool is_direct, ptrdiff_t bytes) {
    enum { FEW_COLS = 5, NEAR_BYTES = 128 << 10 };
    return (!is_direct &&
            (is_narrow_in_cache(type, a.cols, bytes) || is_too_narrow_for_tall(type, a.cols, bytes) ||
             has_signs_that_tall_loses(type, a))) ||
           (a.cols <= FEW_COLS && bytes > NEAR_BYTES) ||
           (a.rows < a.cols && are_too_few(type, a.rows, a.rows, a.cols));
}

route_id brisk_run_qr(element_type type, const qr_problem *p, ptrdiff_t *info, call_site *site) {
    const ptrdiff_t m = p->a.rows, count = smaller(m, p->a.cols), cols = p->a.cols + p->b.cols,
                    bytes = room_of_qr(type, p);
    if (count == 0)
        return outcome_of(0, ROUTE_TRIVIAL, info, site);
    if (are_within(TINY_QR_ORDER, m, p->a.cols) && m > 1 && p->b.cols <= TINY_QR_ORDER &&
        kernels_of(type)->tiny_qr) {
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
    qr_workspace w;
    if (!brisk_open_qr_workspace(&w, type, &p->a, standing, site))
        return brisk_decline(info, site);
    if (!kernels_of(type)->is_moderate(&p->a) || !kernels_of(type)->is_moderate(&p->b))
        return brisk_close_qr_workspace(&w, DECLINED, info, site);
    brisk_qr_in_blocks(&w, p->a, p->tau);
    const apply_q_problem on_b = {reflectors_in(p->a, count, p->tau), p->b, .is_adjoint = true,
                                  .work = w.room};
    if (p->b.cols > 0 && are_few_and_long(type, &on_b))
        brisk_apply_singly(type, &on_b);
    else if (p->b.cols > 0)
        brisk_apply_q_in_blocks(&w, &on_b);
    return brisk_close_qr_workspace(&w, 0, info, site);
}

/* One reflector may only scale a line. LAPACK's scal takes longer to start, but is faster on a longer one. */
INLINE ptrdiff_t longest_scaled(element_type type) {
    enum { LONGEST_REAL = 512, LONGEST_COMPLEX = 256 };
    return type == real_type_of(type) ? LONGEST_REAL : LONGEST_COMPLEX;
}

/* With short SIMD vectors, products form one long panel faster than the kernel does, or than LAPACK. */
INLINE bool is_long_panel(element_type type, const form_q_problem *p, ptrdiff_t bytes) {
    enum { LEAST_BYTES = 256 << 10, LEAST_COUNT = 12 };
    return bytes > LEAST_BYTES && p->count == p->a.cols && p->count >= LEAST_COUNT &&
           p->count <= BLOCK_REFLECTORS && has_short_vectors(type);
}

/* Few reflectors repay only a small copy. The columns after theirs are only written, which costs less. */
INLINE bool is_better_formed_in_place(const form_q_problem *p, bool is_direct, ptrdiff_t bytes) {
    enum { FEW = 3, FEW_COLS = 6, MOST_NARROW_BYTES = 6 << 10, MOST_BYTES = 24 << 10 };
    if (p->count <= FEW && p->a.cols <= FEW + 1)
        return bytes > MOST_NARROW_BYTES;
    return bytes > MOST_BYTES && (p->count <= FEW || (is_direct && p->a.cols <= FEW_COLS));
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
    const bool is_panel = is_long_panel(type, p, bytes),
               is_direct = !is_panel && suits_kernel(bytes, p->count, p->a.cols);
    const unsigned standing =
        is_better_formed_in_place(p, is_direct, bytes) ||
                (!is_direct && !is_panel && is_narrow_in_cache(type, p->count, bytes))
            ? BEATS_NONE
            : brisk_standing_of_reflection(type, is_direct, p->a.rows, p->count, p->a.cols);
    if (LIKELY(is_direct)) {
        char *const room = brisk_room_if_ours(site, standing, bytes);
        return outcome_of(room ? kernels_of(type)->form_q(p, room) : DECLINED, ROUTE_DIRECT, info, site);
    }
    qr_workspace w;
    if (!brisk_open_qr_workspace(&w, type, NULL, standing, site))
        return brisk_decline(info, site);
    brisk_form_q_in_blocks(&w, p);
    return brisk_close_qr_workspace(&w, 0, info, site);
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
    qr_workspace w;
    if (!brisk_open_qr_workspace(&w, type, NULL, standing, site))
        return brisk_decline(info, site);
    if (!is_ordinary_c(type, p))
        return brisk_close_qr_workspace(&w, DECLINED, info, site);
    brisk_apply_q_in_blocks(&w, p);
    return brisk_close_qr_workspace(&w, 0, info, site);
}
