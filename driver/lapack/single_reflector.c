/* Reflectors that meet a matrix where it lies, by gemv and ger. */
#include "driver/lapack/block_reflector.h"
#include "driver/observe/judge.h"

/* Its size is known in each branch, so this calls nothing. */
INLINE void copy_element(element_type type, void *to, const void *from) {
    if (type == TYPE_S)
        memcpy(to, from, sizeof(float));
    else if (type == TYPE_Z)
        memcpy(to, from, 2 * sizeof(double));
    else
        memcpy(to, from, sizeof(double));
}

/* `from` minus tau, or minus its conjugate. */
static scalar less_tau(element_type type, float from, const char *address, bool conjugates) {
    scalar x = {.d = {0, 0}};
    copy_element(type, &x, address);
    if (real_type_of(type) == TYPE_S)
        return (scalar){.s = {from - x.s[0], conjugates ? x.s[1] : -x.s[1]}};
    return (scalar){.d = {from - x.d[0], conjugates ? x.d[1] : -x.d[1]}};
}

/* A part of a reflector, and the entries that it meets of C's vectors, which are the columns of `c`. */
typedef struct {
    matrix_view c;
    const char *v;
    ptrdiff_t v_step;
} piece;

static piece piece_of(matrix_view c, const void *v, ptrdiff_t v_step) {
    return c.down < 0 ? (piece){upside_down(c), (const char *)v + (c.rows - 1) * v_step, -v_step}
                      : (piece){c, v, v_step};
}

#define SCALE_ENTRIES(real, parts, by)                                                                       \
    for (ptrdiff_t j = 0; j < count; j++) {                                                                  \
        typedef __attribute__((aligned(1), may_alias)) real part;                                            \
        part *const x = (part *)(first + j * step);                                                          \
        const real re = x[0], im = (parts) == 2 ? x[1] : 0;                                                  \
        x[0] = (parts) == 2 ? re * (by)[0] - im * (by)[1] : re * (by)[0];                                    \
        if ((parts) == 2)                                                                                    \
            x[1] = re * (by)[1] + im * (by)[0];                                                              \
    }

/* A reflector of one entry only scales a row. A long one without gaps repays starting gemm's kernel. */
static void scale_line(element_type type, char *first, ptrdiff_t count, ptrdiff_t step, scalar by) {
    enum { SHORT_BYTES = 256 };
    if (step == bytes_of(type) && count * step > SHORT_BYTES)
        brisk_active_kernels->gemm[type]->scale(&(gemm_terms){.beta = by}, NULL, NULL, first, count, 1);
    else if (type == TYPE_S)
        SCALE_ENTRIES(float, 1, by.s)
    else if (type == TYPE_D)
        SCALE_ENTRIES(double, 1, by.d)
    else if (type == TYPE_C)
        SCALE_ENTRIES(float, 2, by.s)
    else
        SCALE_ENTRIES(double, 2, by.d)
}

/* From the left, w = C' v and C -= tau v w'. From the right, w = C v and C -= tau w v'. */
void brisk_apply_singly(element_type type, const apply_q_problem *p) {
    const matrix_view c = p->is_from_right ? transpose_of(p->c) : p->c, v = p->q.v;
    const ptrdiff_t bytes = bytes_of(type);
    const scalar one = one_of(type);
    for (ptrdiff_t done = 0; done < v.cols; done++) {
        const ptrdiff_t k = p->is_adjoint != p->is_from_right ? done : v.cols - 1 - done,
                        below = v.rows - k - 1;
        const char *const tau = p->q.tau + k * p->q.tau_step;
        if (brisk_is_zero(type, tau))
            continue;
        if (below == 0) {
            scale_line(type, address_in(c, k, 0), c.cols, c.across, less_tau(type, 1, tau, p->is_adjoint));
            continue;
        }
        const piece pieces[] = {
            piece_of(submatrix_of(c, k, 0, 1, c.cols), &one, v.down),
            piece_of(submatrix_of(c, k + 1, 0, below, c.cols), address_in(v, k + 1, k), v.down)};
        const piece *const end = pieces + COUNT_OF(pieces);
        for (const piece *x = pieces; x < end; x++)
            brisk_gemv(type,
                       &(gemv_problem){transpose_of(x->c), x->v, p->work, x->v_step, bytes, one,
                                       real_scalar(type, x > pieces), !p->is_from_right},
                       NULL);
        const scalar alpha = less_tau(type, 0, tau, p->is_adjoint);
        for (const piece *x = pieces; x < end; x++)
            brisk_ger(
                type,
                p->is_from_right
                    ? &(ger_problem){transpose_of(x->c), p->work, x->v, bytes, x->v_step, alpha, false, true}
                    : &(ger_problem){x->c, x->v, p->work, x->v_step, bytes, alpha, false, true},
                NULL);
    }
}

void brisk_form_singly(element_type type, char *column, ptrdiff_t rows, const char *tau) {
    const scalar first = less_tau(type, 1, tau, false);
    if (rows > 1)
        scale_line(type, column + bytes_of(type), rows - 1, bytes_of(type), less_tau(type, 0, tau, false));
    copy_element(type, column, &first);
}
