/* LAPACK's QR factorizations, symmetric eigenproblems and SVD. brisk_gemm_prepare must have been called.

   Each function takes any call with good arguments, and returns its route, and unless that is ROUTE_FALLBACK,
   its info. */
#ifndef BRISK_DRIVER_ORTHOGONAL_H
#define BRISK_DRIVER_ORTHOGONAL_H

#include "driver/lapack/lapack.h"

route_id brisk_run_qr(element_type type, const qr_problem *p, ptrdiff_t *info, call_site *site);
route_id brisk_run_form_q(element_type type, const form_q_problem *p, ptrdiff_t *info, call_site *site);
route_id brisk_run_apply_q(element_type type, const apply_q_problem *p, ptrdiff_t *info, call_site *site);

/* The X that brings A X or A' X nearest to B, or of several, the shortest. B has the rows of A's longer side.
 */
typedef struct {
    matrix_view a, b;
    char *tau; /* a workspace */
    bool is_adjoint;
} least_squares_problem;

route_id brisk_run_least_squares(element_type type, const least_squares_problem *p, ptrdiff_t *info,
                                 call_site *site);

route_id brisk_run_tridiagonalise(element_type type, const tridiagonalise_problem *p, ptrdiff_t *info,
                                  call_site *site);
route_id brisk_run_tridiagonal_eigen(element_type type, const tridiagonal_eigen_problem *p, ptrdiff_t *info,
                                     call_site *site);

/* syev and syevd. */
route_id brisk_run_eigen(element_type type, const eigen_problem *p, ptrdiff_t *info, call_site *site);
route_id brisk_run_divided_eigen(element_type type, const eigen_problem *p, ptrdiff_t *info, call_site *site);

route_id brisk_run_bidiagonalise(element_type type, const bidiagonalise_problem *p, ptrdiff_t *info,
                                 call_site *site);
route_id brisk_run_bidiagonal_svd(element_type type, const bidiagonal_svd_problem *p, ptrdiff_t *info,
                                  call_site *site);
route_id brisk_run_svd(element_type type, const svd_problem *p, ptrdiff_t *info, call_site *site);

/* Leaves the call to the caller's LAPACK. If there is none, it says so on stderr, and sets a negative info.
 */
route_id brisk_decline(ptrdiff_t *info, call_site *site);

/* ---- For the drivers themselves ---- */

/* A kernel takes a reflector or two at a time. That is the faster while its copy stays in L2, and neither the
   vectors nor the reflectors are so many that products would pay. For a few, it is so in L3 too. */
enum {
    QR_KERNEL_BYTES = 768 << 10,
    QR_KERNEL_COLS = 128,
    NARROW_KERNEL_BYTES = 2 << 20,
    NARROW_KERNEL_COLS = 40
};

/* The standing of a call that is not small. It is measured against a LAPACK that has the threads which so
   much work repays, whether or not our route uses them. */
unsigned brisk_standing_of(tuned_route route, element_type type, ptrdiff_t work, bool is_serial);

/* Whether one of the kernels for QR is faster than blocks, given its room, the reflectors and the vectors. */
INLINE bool suits_kernel(ptrdiff_t room, ptrdiff_t count, ptrdiff_t vectors) {
    return smaller(count, vectors) <= QR_KERNEL_COLS &&
           room <= (larger(count, vectors) <= NARROW_KERNEL_COLS ? NARROW_KERNEL_BYTES : QR_KERNEL_BYTES);
}

/* Whether so many reflectors would not repay copying a matrix of that size. */
INLINE bool are_too_few(element_type type, ptrdiff_t count, ptrdiff_t m, ptrdiff_t n) {
    enum { FEW_REAL = 3, FEW_COMPLEX = 2, BYTES_WORTH_CALLS = 2048 };
    return count <= (type == real_type_of(type) ? FEW_REAL : FEW_COMPLEX) &&
           copy_bytes(type, m, n) > larger(count, 1) * BYTES_WORTH_CALLS;
}

/* That of so many reflectors on so many vectors of that length. */
unsigned brisk_standing_of_reflection(element_type type, bool is_serial, ptrdiff_t length, ptrdiff_t count,
                                      ptrdiff_t vectors);

/* A kernel's room. NULL if a call of that standing is for another library, or there is none to be had. */
char *brisk_room_if_ours(call_site *site, unsigned standing, ptrdiff_t bytes);

INLINE route_id outcome_of(ptrdiff_t result, route_id route, ptrdiff_t *info, call_site *site) {
    *info = result;
    if (LIKELY(result >= 0))
        return route;
    site->goes_alone |= result == DOUBTFUL;
    return brisk_decline(info, site);
}

#endif
