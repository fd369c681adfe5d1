/* Symmetric eigenproblems and the SVD. Each call of ours is one kernel's, on one thread. */
#include "driver/lapack/blocks.h"
#include "driver/lapack/orthogonal.h"

/* Above this order the reference's syevd and gesdd divide and conquer, which sets the vectors' signs. */
enum { MOST_UNDIVIDED = 25 };

/* A reduction passes over its copy at each step. Beyond so many bytes, LAPACK's blocks are the faster. */
enum {
    MOST_TRIANGLE_BYTES = 4 << 20,
    MOST_RECTANGLE_BYTES = 2 << 20,
    MOST_NARROW_BYTES = 1 << 20,
    NARROW_SIDE = 64
};

static unsigned standing_of_reduction(tuned_route route, element_type type, ptrdiff_t m, ptrdiff_t n) {
    if (LIKELY(is_small_call(type, m, n)))
        return BEATS_ALL;
    const ptrdiff_t most = route == TUNED_SYTRD          ? 2 * MOST_TRIANGLE_BYTES
                           : smaller(m, n) < NARROW_SIDE ? MOST_NARROW_BYTES
                                                         : MOST_RECTANGLE_BYTES;
    if (capped_product(m, n) > most / bytes_of(type))
        return BEATS_PLAIN;
    return brisk_standing_of(route, type, work_of_solve(smaller(m, n), larger(m, n)) / 2, true);
}

/* Every LAPACK that we know iterates in plain loops, but for the closed ones. */
INLINE unsigned standing_of_iteration(element_type type, ptrdiff_t n) {
    return is_small_call(type, n, n) ? BEATS_ALL : BEATS_PLAIN | BEATS_OPENBLAS;
}

INLINE route_id nothing_to_do(ptrdiff_t *info) {
    *info = 0;
    return ROUTE_TRIVIAL;
}

route_id brisk_run_tridiagonalise(element_type type, const tridiagonalise_problem *p, ptrdiff_t *info,
                                  call_site *site) {
    const ptrdiff_t n = p->a.rows;
    if (n == 0)
        return nothing_to_do(info);
    /* The last bits of T decide the sign of about every tenth vector that syevr finds. */
    site->goes_alone = brisk_caller_is_syevr(site->symbol, site->caller);
    char *const room = brisk_room_if_ours(
        site, site->goes_alone ? BEATS_NONE : standing_of_reduction(TUNED_SYTRD, type, n, n),
        room_of_tridiagonalise(type, n));
    return outcome_of(room ? kernels_of(type)->tridiagonalise(p, room, site->has_library) : DECLINED,
                      ROUTE_DIRECT, info, site);
}

route_id brisk_run_tridiagonal_eigen(element_type type, const tridiagonal_eigen_problem *p, ptrdiff_t *info,
                                     call_site *site) {
    const ptrdiff_t n = p->t.n;
    if (n == 0)
        return nothing_to_do(info);
    char *const room =
        brisk_room_if_ours(site, standing_of_iteration(type, n), p->z.rows ? rotation_bytes(n) : 0);
    return outcome_of(room ? kernels_of(type)->tridiagonal_eigen(p, room) : DECLINED, ROUTE_DIRECT, info,
                      site);
}

static route_id run_eigen(element_type type, const eigen_problem *p, bool divides, ptrdiff_t *info,
                          call_site *site) {
    const ptrdiff_t n = p->a.rows;
    if (n == 0)
        return nothing_to_do(info);
    const unsigned standing = divides ? BEATS_NONE : standing_of_reduction(TUNED_SYTRD, type, n, n);
    char *const room = brisk_room_if_ours(site, standing, room_of_eigen(type, n));
    return outcome_of(room ? kernels_of(type)->eigen(p, room, site->has_library) : DECLINED, ROUTE_DIRECT,
                      info, site);
}

route_id brisk_run_eigen(element_type type, const eigen_problem *p, ptrdiff_t *info, call_site *site) {
    return run_eigen(type, p, false, info, site);
}

route_id brisk_run_divided_eigen(element_type type, const eigen_problem *p, ptrdiff_t *info,
                                 call_site *site) {
    return run_eigen(type, p, p->has_vectors && p->a.rows > MOST_UNDIVIDED, info, site);
}

/* A reflector or two, or a few rotations, would not repay a copy of anything longer. */
enum { MOST_LINE = 100, MOST_CONTIGUOUS_LINE = 2000, MOST_TURNED_ONCE = 12 };

route_id brisk_run_bidiagonalise(element_type type, const bidiagonalise_problem *p, ptrdiff_t *info,
                                 call_site *site) {
    const ptrdiff_t m = p->a.rows, n = p->a.cols;
    if (p->b.n == 0)
        return nothing_to_do(info);
    const bool is_contiguous = n <= 2 || p->a.across == p->a.down,
               is_line = p->b.n <= (is_contiguous ? 2 : 1) &&
                         m + n > (is_contiguous ? MOST_CONTIGUOUS_LINE : MOST_LINE);
    char *const room =
        brisk_room_if_ours(site, is_line ? BEATS_NONE : standing_of_reduction(TUNED_GEBRD, type, m, n),
                           room_of_bidiagonalise(type, m, n));
    return outcome_of(room ? kernels_of(type)->bidiagonalise(p, room, site->has_library) : DECLINED,
                      ROUTE_DIRECT, info, site);
}

/* For values alone LAPACK has the dqds iteration, whose steps are shorter. Above this order that outweighs
   what it takes to set up. */
enum { MOST_VALUES_ALONE = 64 };

route_id brisk_run_bidiagonal_svd(element_type type, const bidiagonal_svd_problem *p, ptrdiff_t *info,
                                  call_site *site) {
    const ptrdiff_t n = p->b.n;
    if (n == 0)
        return nothing_to_do(info);
    const ptrdiff_t vectors = p->left[0].rows + p->left[1].rows + p->right.rows;
    const bool is_theirs =
        vectors ? n <= 3 && vectors > (n == 2 ? MOST_TURNED_ONCE : MOST_LINE) : n > MOST_VALUES_ALONE;
    char *const room = brisk_room_if_ours(site, is_theirs ? BEATS_NONE : standing_of_iteration(type, n),
                                          2 * rotation_bytes(n));
    return outcome_of(room ? kernels_of(type)->bidiagonal_svd(p, room) : DECLINED, ROUTE_DIRECT, info, site);
}

/* A matrix that outgrows the caches is left to the caller's gesdd, which calls our QR. */
route_id brisk_run_svd(element_type type, const svd_problem *p, ptrdiff_t *info, call_site *site) {
    enum { MOST_ROOM = 1 << 20 };
    const ptrdiff_t n = smaller(p->a.rows, p->a.cols), bytes = room_of_svd(type, p);
    if (n == 0)
        return nothing_to_do(info);
    const ptrdiff_t of_v = p->v_adjoint.rows; /* which are turned as they leave their copy */
    const bool is_theirs = n > (p->u.cols ? MOST_UNDIVIDED : MOST_VALUES_ALONE) || bytes > MOST_ROOM ||
                           (of_v > MOST_LINE && are_too_few(type, n, of_v, of_v));
    char *const room = brisk_room_if_ours(
        site, is_theirs ? BEATS_NONE : standing_of_reduction(TUNED_GEBRD, type, p->a.rows, p->a.cols), bytes);
    return outcome_of(room ? kernels_of(type)->svd(p, room, site->has_library) : DECLINED, ROUTE_DIRECT, info,
                      site);
}
