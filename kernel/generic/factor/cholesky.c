/* The Cholesky factor of a matrix that stays in the caches, as the L of a copy. An upper triangle is copied
   as its transpose, which belongs to the conjugate of A. From the left, each panel of columns

     is loaded,
     loses the products of the earlier panels, by the kernel of gemm,
     has its square on the diagonal factored in registers,
     and has the rows below solved with that square, a vector of them at a time.

   Right-hand sides are solved with the copy. */
#include "kernel/generic/factor/cholesky.h"
#include "kernel/generic/factor/copies.h"
#include "kernel/generic/gemm/kernels.h"

enum { WIDTH = LANES > 4 ? LANES : 4, VECTORS = WIDTH / LANES };

typedef struct {
    char *corner; /* in the copy */
    ptrdiff_t step, first, width;
    real reciprocals[WIDTH]; /* of the diagonal */
} panel;

/* Part v of x, below element c. */
INLINE vec below(int c, int v, vec x) {
    return v > c / LANES ? x : vec_keep_lanes(~lanes_before(c % LANES + 1), x);
}

/* The next pivot waits only for a division: the other columns lose multiples of this one over its pivot, and
   the root is taken meanwhile. */
INLINE ptrdiff_t factor_square(panel *s, const cholesky_problem *p, ptrdiff_t vectors) {
    const ptrdiff_t step = s->step, width = s->width, diagonal_step = p->a.across + ELEMENT_BYTES;
    const char *entry = p->a.data + s->first * diagonal_step;
    char *column = s->corner;
    vec x[WIDTH][VECTORS];
    UNROLL
    for (int c = 0; c < WIDTH; c++, column = (char *)opaque(column + step)) {
        UNROLL
        for (int v = c / LANES; v < VECTORS; v++)
            x[c][v] = v == 0 || (v < vectors && c < width) ? vec_load(column + v * VECTOR_BYTES) : vec_zero();
    }
    column = s->corner;
    UNROLL
    for (int c = 0; c < WIDTH;
         c++, column = (char *)opaque(column + step), entry = opaque(entry + diagonal_step)) {
        if (c == width)
            break;
        const int own = c / LANES;
        const vec diagonal = vec_splat_lane(x[c][own], c % LANES),
                  pivot = IS_COMPLEX ? vec_dup(diagonal, 0) : diagonal;
        const real doubtful = doubtful_size(p, real_at(entry));
        if (!LIKELY(pivot[0] > doubtful + REAL_LIMIT(MIN))) {
            element_store(column + c * ELEMENT_BYTES, element_of(pivot[0], 0));
            return pivot[0] > doubtful ? DECLINED : verdict_on(p, s->first + c, pivot[0], doubtful);
        }
        vec y[VECTORS], quotients[VECTORS];
        UNROLL
        for (int v = own; v < VECTORS; v++) {
            y[v] = below(c, v, x[c][v]);
            quotients[v] = -y[v] / in_register(pivot);
        }
        UNROLL
        for (int later = c + 1; later < WIDTH; later++) {
            const vec_factor by =
                vec_factor_by_lane(vec_splat_lane(vec_conjugate(y[later / LANES]), later % LANES));
            UNROLL
            for (int v = later / LANES; v < VECTORS; v++)
                x[later][v] = vec_scale_add(quotients[v], by, x[later][v]);
        }
        const real root = OF_PRECISION(__builtin_sqrt)(pivot[0]), reciprocal = s->reciprocals[c] = 1 / root;
        UNROLL
        for (int v = own; v < VECTORS; v++) {
            const vec l = y[v] * reciprocal;
            if (v == own)
                vec_store(column + v * VECTOR_BYTES,
                          vec_select(LANE_NUMBERS == c % LANES * PARTS, vec_splat(root), l));
            else if (v < vectors)
                vec_store(column + v * VECTOR_BYTES, l);
        }
    }
    return 0;
}

INLINE void solve_below(const panel *s, ptrdiff_t bytes) {
    const ptrdiff_t step = s->step, width = s->width;
    for (ptrdiff_t at = WIDTH * ELEMENT_BYTES; at < bytes; at += VECTOR_BYTES) {
        vec x[WIDTH];
        char *column = s->corner + at;
        UNROLL
        for (int c = 0; c < WIDTH; c++, column = (char *)opaque(column + step))
            x[c] = vec_load(column);
        const char *square = s->corner;
        UNROLL
        for (int c = 0; c < WIDTH; c++, square = opaque(square + step)) {
            if (c == width)
                break;
            x[c] *= s->reciprocals[c];
            vec_store((char *)square + at, x[c]);
            const vec turned = IS_COMPLEX ? vec_times_i(x[c]) : x[c];
            UNROLL
            for (int later = c + 1; later < WIDTH; later++) {
                x[later] = vec_fma_scalar(-x[c], real_at(square + later * ELEMENT_BYTES), x[later]);
                if (IS_COMPLEX)
                    x[later] = vec_fma_scalar(turned, real_at(square + later * ELEMENT_BYTES + REAL_BYTES),
                                              x[later]);
            }
        }
    }
}

static NOINLINE ptrdiff_t factor_panel(panel *s, const cholesky_problem *p, ptrdiff_t bytes) {
    const ptrdiff_t info = factor_square(s, p, bytes / VECTOR_BYTES);
    if (info == 0)
        solve_below(s, bytes);
    return info;
}

ptrdiff_t KERNEL(cholesky)(const cholesky_problem *p, char *room) {
    const ptrdiff_t n = p->a.rows, step = copy_step(n * ELEMENT_BYTES), bytes = whole_vectors(n);
    triangle_copy t = {p->a, room, step, p->is_lower, !p->is_lower, false};
    gemm_terms terms = {0,    ELEMENT_BYTES, step,         step,       ELEMENT_BYTES,
                        step, scalar_of(-1), scalar_of(1), CONJUGATE_B};
    ptrdiff_t info = 0;
    for (ptrdiff_t j = 0; j < n && info == 0; j += WIDTH) {
        char *const row = room + j * ELEMENT_BYTES;
        panel s;
        s.corner = row + j * step, s.step = step, s.first = j, s.width = smaller(WIDTH, n - j);
        KERNEL(load_triangle)(&t, j, j + s.width);
        UNROLL
        for (int c = LANES; c < WIDTH; c++) /* above the squares that were loaded, where gemm works too */
            memset(s.corner + c * step, 0, c / LANES * VECTOR_BYTES);
        if ((terms.k = j) > 0)
            KERNEL(gemm_tiles_in_place)(&terms, row, row, s.corner, bytes / ELEMENT_BYTES - j, s.width);
        info = factor_panel(&s, p, bytes - j * ELEMENT_BYTES);
    }
    if (info == DECLINED)
        return info;
    t.a.rows = info ? info : n;
    KERNEL(store_triangle)(&t);
    if (p->b.cols > 0 && info == 0) {
        factored_matrix f = cholesky_factors((matrix_view){room, n, n, ELEMENT_BYTES, step}, true);
        f = changed_factors(f, p->is_lower ? 0 : FACTOR_CONJUGATED);
        KERNEL(solve)(&f, &p->b);
    }
    return info;
}
