#include "driver/lapack/block_reflector.h"

/* The columns of C that are reflected at a time. Their coefficients stay in L2. */
enum { MOST_COLS = 512, SQUARES = 4 };

ptrdiff_t brisk_block_reflector_bytes(element_type type) {
    return (SQUARES * BLOCK_REFLECTORS + 2 * MOST_COLS) * BLOCK_REFLECTORS * bytes_of(type);
}

static matrix_view take(element_type type, char **workspace, ptrdiff_t rows, ptrdiff_t cols) {
    const matrix_view x = {*workspace, rows, cols, bytes_of(type), rows * bytes_of(type)};
    *workspace += round_up(cols * x.across, CACHE_LINE);
    return x;
}

/* If coefficients lie as C does, no product has to turn it. */
static matrix_view take_like(element_type type, char **workspace, matrix_view x, bool is_turned) {
    return is_turned ? transpose_of(take(type, workspace, x.cols, x.rows))
                     : take(type, workspace, x.rows, x.cols);
}

/* V is `top`, a copy of its first square with the ones and zeros in place, above `rest`. Products take no
   negative steps, so mirrored reflectors are seen as they lie: `top` is then at the bottom, and each triangle
   is the other one. */
typedef struct {
    element_type type;
    matrix_view top, rest, t;
} block;

/* W = V' C, or with `conjugates`, V's transpose times C. */
static void project(const block *b, bool conjugates, matrix_view w, matrix_view c_top, matrix_view c_rest) {
    const unsigned conjugate = conjugates ? 0 : CONJUGATE_A;
    brisk_multiply_blocks(b->type, &(product){w, transpose_of(b->top), c_top, 1, 0, conjugate});
    brisk_multiply_blocks(b->type, &(product){w, transpose_of(b->rest), c_rest, 1, 1, conjugate});
}

static void set_diagonal(matrix_view x, const void *entries, ptrdiff_t step) {
    for (ptrdiff_t j = 0; j < x.cols; j++) {
        memset(address_in(x, 0, j), 0, (size_t)(x.rows * x.down));
        memcpy(address_in(x, j, j), (const char *)entries + j * step, (size_t)x.down);
    }
}

/* T solves (I + D U) T = D, where D is the diagonal of the taus, and U is V' V above its diagonal. */
static block block_of(element_type type, const reflectors *q, char **workspace) {
    const ptrdiff_t n = q->v.cols;
    const scalar one = one_of(type);
    const bool is_mirrored = q->tau_step < 0;
    const matrix_view rest = submatrix_of(q->v, n, 0, q->v.rows - n, n);
    const block b = {type, take(type, workspace, n, n), is_mirrored ? mirror_of(rest) : rest,
                     take(type, workspace, n, n)};
    const matrix_view gram = take(type, workspace, n, n), scaled = take(type, workspace, n, n);
    set_diagonal(b.top, &one, 0);
    for (ptrdiff_t j = 0; j < n - 1; j++)
        memcpy(is_mirrored ? address_in(b.top, 0, n - 1 - j) : address_in(b.top, j + 1, j),
               address_in(q->v, is_mirrored ? n - 1 : j + 1, j), (size_t)((n - j - 1) * b.top.down));
    set_diagonal(b.t, q->tau + (is_mirrored ? (n - 1) * q->tau_step : 0), bytes_of(type));
    brisk_multiply_blocks(type, &(product){gram, transpose_of(b.top), b.top, 1, 0, CONJUGATE_A});
    if (b.rest.rows > 0)
        brisk_add_square(type, 1, gram, is_mirrored, b.rest, true);
    brisk_multiply_blocks(type, &(product){scaled, b.t, gram, 1, 0, 0});
    brisk_apply_factor(type, SOLVE, (factored_matrix[]){triangular_factors(scaled, is_mirrored, true)},
                       !is_mirrored, b.t);
    return b;
}

/* From the right, C's transpose is multiplied by the conjugate of Q' or of Q. */
void brisk_apply_block(element_type type, const apply_q_problem *p, char *workspace) {
    const block b = block_of(type, &p->q, &workspace);
    const bool conjugates = p->is_from_right, turns_t = p->is_adjoint != p->is_from_right;
    const matrix_view c = p->is_from_right ? transpose_of(p->c) : p->c;
    const ptrdiff_t n = b.top.rows, width = even_piece(c.cols, MOST_COLS, 1);
    for (ptrdiff_t first = 0; first < c.cols; first += width) {
        const ptrdiff_t cols = smaller(width, c.cols - first);
        matrix_view top = submatrix_of(c, 0, first, n, cols),
                    rest = submatrix_of(c, n, first, b.rest.rows, cols);
        if (c.down < 0)
            top = upside_down(top), rest = upside_down(rest);
        char *next = workspace;
        const matrix_view w = take_like(type, &next, top, p->is_from_right),
                          tw = take_like(type, &next, top, p->is_from_right);
        project(&b, conjugates, w, top, rest);
        brisk_multiply_blocks(type, &(product){tw, turns_t ? transpose_of(b.t) : b.t, w, 1, 0,
                                               p->is_adjoint ? CONJUGATE_A : 0});
        brisk_multiply_blocks(type, &(product){top, b.top, tw, -1, 1, conjugates ? CONJUGATE_A : 0});
        brisk_multiply_blocks(type, &(product){rest, b.rest, tw, -1, 1, conjugates ? CONJUGATE_A : 0});
    }
}

/* They are W above zeros, plus V X, where X = -T top' W is upper triangular. */
void brisk_form_block(element_type type, const reflectors *q, const matrix_view *w, char *workspace) {
    const block b = block_of(type, q, &workspace);
    const ptrdiff_t n = b.top.rows;
    const scalar one = one_of(type);
    const matrix_view alone = take(type, &workspace, n, n), x = w ? take(type, &workspace, n, n) : alone,
                      top = submatrix_of(q->v, 0, 0, n, n);
    brisk_multiply_blocks(type, &(product){alone, b.t, transpose_of(b.top), -1, 0, CONJUGATE_B});
    if (w) {
        brisk_multiply_blocks(type, &(product){x, alone, *w, 1, 0, 0});
        copy_square(top, *w);
    } else {
        set_diagonal(top, &one, 0);
    }
    brisk_multiply_blocks(type, &(product){top, b.top, x, 1, 1, 0});
    const factored_matrix turned = changed_factors(triangular_factors(x, false, false), FACTOR_TURNED);
    if (b.rest.rows > 0)
        brisk_apply_factor(type, MULTIPLY, &turned, false, transpose_of(b.rest));
}
