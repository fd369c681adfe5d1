/* The inverses of factors that stay in the caches. As in LAPACK, X T = I is solved for X, so the rows of X
   are separate problems: the lanes of trsm's tiles, which need no transposing. A strip of rows skips the
   columns in which it is 0.

       | x x x x x x |      the strip of rows 2 and 3
       | . x x x x x |      solves with the triangle from (2, 2) on
       |     x x x x |
       |     . x x x |

   X is built in a copy, while T is read where it lies. */
#include "kernel/generic/factor/copies.h"
#include "kernel/generic/triangle/tiles.h"

/* The strips are whole vectors. A shorter one skips more zeros, but loads more for each multiply-add. */
INLINE ptrdiff_t strip_rows(ptrdiff_t left) { return next_strip(left, SOLVE_VECTORS); }

INLINE triangle from_element(triangle t, ptrdiff_t first) {
    t.first += first * (t.down + t.across);
    t.size -= first;
    return t;
}

INLINE void set_identity(char *x, ptrdiff_t step, ptrdiff_t n) {
    const ptrdiff_t bytes = whole_vectors(n);
    for (ptrdiff_t j = 0; j < n; j++, x += step) {
        vec_bits distance = LANE_NUMBERS - (real_bits)(j * PARTS);
        for (ptrdiff_t at = 0; at < bytes; at += VECTOR_BYTES, distance += VECTOR_REALS)
            vec_store(x + at, vec_keep(distance == 0, vec_splat(1)));
    }
}

/* X, which is the identity, becomes the inverse of the triangle whose transpose is that factor of f. */
static NOINLINE void invert_triangle(const factored_matrix *f, bool is_lower, char *x, ptrdiff_t step) {
    _Alignas(CACHE_LINE) char room[TRIANGLE_MOST_SIZE * ELEMENT_BYTES];
    const triangle whole = triangle_of_factor(ELEMENT_TYPE, f, is_lower);
    const char *const reciprocals =
        whole.has_unit_diagonal ? NULL : KERNEL(invert_triangles_diagonal)(room, &whole);
    const ptrdiff_t n = f->n, rows = round_up(n, LANES), direction = is_lower ? -step : step;
    for (ptrdiff_t i = 0, count; i < rows; i += count) {
        count = strip_rows(rows - i);
        const ptrdiff_t end = smaller(i + count, n), skipped = is_lower ? n - end : i;
        const triangle t = from_element(whole, skipped);
        char *const first = x + i * ELEMENT_BYTES + (is_lower ? end - 1 : i) * step;
        if (reciprocals)
            TILE_FOR_ROWS(triangle_tiles, count)
                .solve(&t, reciprocals + skipped * ELEMENT_BYTES, first, direction, count);
        else
            KERNEL(trsm)(&t, first, direction, ELEMENT_BYTES, count);
    }
}

/* An upper X becomes the upper triangle of X X'. A strip's rows are the triangle's first, so it works in a
   copy of them. */
static NOINLINE void square_upper(char *x, ptrdiff_t step, ptrdiff_t n) {
    _Alignas(CACHE_LINE) char strip[GEMM_STACK_BYTES];
    const ptrdiff_t rows = round_up(n, LANES);
    for (ptrdiff_t i = 0, count; i < rows; i += count) {
        const ptrdiff_t size = n - i;
        count =
            next_strip(rows - i, size * SOLVE_VECTORS * VECTOR_BYTES <= GEMM_STACK_BYTES ? SOLVE_VECTORS : 2);
        const ptrdiff_t line = count * ELEMENT_BYTES;
        char *const corner = x + i * (step + ELEMENT_BYTES);
        const triangle t = {corner + (size - 1) * (step + ELEMENT_BYTES),
                            -ELEMENT_BYTES,
                            -step,
                            size,
                            false,
                            true,
                            scalar_of(1)};
        for (ptrdiff_t j = 0; j < size; j++)
            for (ptrdiff_t at = 0; at < line; at += VECTOR_BYTES)
                vec_store(strip + j * line + at, vec_load(corner + j * step + at));
        TILE_FOR_ROWS(triangle_tiles, count).multiply(&t, NULL, strip + (size - 1) * line, -line, count);
        for (ptrdiff_t j = 0; j < size; j++) {
            vec_bits distance =
                LANE_NUMBERS - (real_bits)(j * PARTS + 1); /* from the diagonal's imaginary part */
            for (ptrdiff_t at = 0; at < line; at += VECTOR_BYTES, distance += VECTOR_REALS) {
                const vec v = vec_load(strip + j * line + at);
                vec_store(corner + j * step + at, IS_COMPLEX ? vec_keep(distance != 0, v) : v);
            }
        }
    }
}

static bool is_finite_column(const char *x, ptrdiff_t n) {
    vec most = vec_zero();
    for (ptrdiff_t at = 0; at < n * ELEMENT_BYTES; at += VECTOR_BYTES)
        most = vec_max_words(most, vec_abs(vec_load(x + at)));
    return mask_all((vec_bits)most < (vec_bits)vec_splat(__builtin_inff()));
}

/* Solves with L from the right, and stores the columns in the pivots' order. */
static void finish_lu(const inverse_problem *p, const factored_matrix *turned, char *x, ptrdiff_t step) {
    const ptrdiff_t n = p->a.rows, rows = round_up(n, LANES);
    const triangle l = triangle_of_factor(ELEMENT_TYPE, turned, true);
    for (ptrdiff_t i = 0, count; i < rows; i += count) {
        count = strip_rows(rows - i);
        TILE_FOR_ROWS(triangle_tiles, count)
            .solve(&l, NULL, x + i * ELEMENT_BYTES + (n - 1) * step, -step, count);
    }
    unsigned char places[TRIANGLE_MOST_SIZE];
    for (ptrdiff_t j = 0; j < n; j++)
        places[j] = (unsigned char)j;
    for (ptrdiff_t j = 0; j < n; j++, x += step) {
        const size_t row = (size_t)pivot_at(p->pivots, j),
                     other = row < (size_t)n && j < n - 1 ? row : (size_t)j;
        const unsigned char place = places[other];
        places[other] = places[j];
        places[j] = place;
    }
    x -= n * step;
    for (ptrdiff_t j = 0; j < n; j++, x += step)
        store_column(p->a.data + places[j] * p->a.across, x, n);
}

ptrdiff_t KERNEL(inverse)(const inverse_problem *p, char *room) {
    const ptrdiff_t n = p->a.rows, step = copy_step(n * ELEMENT_BYTES);
    const bool squares = p->job == INVERT_CHOLESKY || p->job == SQUARE_TRIANGLE;
    const triangle_copy t = {p->a, room, step, p->is_lower, squares && p->is_lower, p->has_unit_diagonal};
    const bool is_lower = t.is_lower && !t.turns; /* X */
    const factored_matrix turned =
        changed_factors(p->job == INVERT_LU ? lu_factors(p->a, p->pivots)
                                            : triangular_factors(p->a, p->is_lower, p->has_unit_diagonal),
                        t.turns ? 0 : FACTOR_TURNED);
    set_identity(room, step, n);
    if (p->job == SQUARE_TRIANGLE) {
        KERNEL(load_triangle)(&t, 0, n);
    } else {
        invert_triangle(&turned, is_lower, room, step);
        /* Every entry of a row feeds its last, and an infinity in T would also meet the zeros of X. */
        if (!is_finite_column(room + (is_lower ? 0 : n - 1) * step, n) && !p->has_no_lapack)
            return DECLINED;
    }
    if (squares)
        square_upper(room, step, n);
    if (p->job == INVERT_LU)
        finish_lu(p, &turned, room, step);
    else
        KERNEL(store_triangle)(&t);
    return 0;
}
