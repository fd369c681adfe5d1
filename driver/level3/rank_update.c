/* syrk, herk, syr2k and her2k. Halving the triangle leaves a product beside the two halves. */
#include "driver/gemm/routes.h"
#include "driver/level3/level3.h"
#include "driver/runtime/scratch.h"
#include "driver/threads/threads.h"

int brisk_threads_for_work(element_type type, ptrdiff_t multiply_adds) {
    const gemm_kernels *const kernels = brisk_gemm_shortcuts[type].kernels;
    return brisk_threads_for(multiply_adds / kernels->lanes / 2 * kernels->parts, CYCLES_PER_THREAD);
}

static ptrdiff_t work_of(const rank_update *p) {
    return capped_product(capped_product(p->n, p->n + 1) / 2, capped_product(p->products->terms.k, p->count));
}

/* The triangle's part of column j. */
static matrix_view column_of(element_type type, const rank_update *p, ptrdiff_t j) {
    const matrix_view c = {p->c, p->n, p->n, bytes_of(type), p->products->terms.c_across};
    return p->is_lower ? submatrix_of(c, j, j, p->n - j, 1) : submatrix_of(c, 0, j, j + 1, 1);
}

/* A Hermitian C is scaled as reals, since a complex factor would turn an infinite part into NaN. */
void brisk_scale_triangle(element_type type, const rank_update *p) {
    const element_type as = p->is_hermitian ? real_type_of(type) : type;
    for (ptrdiff_t j = 0; j < p->n; j++) {
        const matrix_view c = column_of(type, p, j);
        if (as != type)
            memset(address_in(c, p->is_lower ? 0 : j, 0) + bytes_of(as), 0, (size_t)bytes_of(as));
        scale_columns(as, &p->products->terms.beta, c.data, c.rows * c.down / bytes_of(as), 1, 0);
    }
}

/* The terms from l on, `depth` or as many as are left. Every piece after the first adds to C. */
static rank_update piece_of_k(element_type type, const rank_update *p, ptrdiff_t l, ptrdiff_t depth) {
    rank_update piece = *p;
    for (update_product *product = piece.products; product < piece.products + p->count; product++) {
        product->terms.k = smaller(depth, product->terms.k - l);
        product->a += l * product->terms.a_across;
        product->b += l * product->terms.b_down;
        if (l > 0)
            product->terms.beta = one_of(type);
    }
    return piece;
}

typedef struct {
    element_type type;
    const rank_update *whole;
    ptrdiff_t parts;
    char *results; /* of shares of k: dense squares */
} division;

/* Strips are dealt back and forth, since they grow shorter. */
static void update_strips(const void *context, ptrdiff_t part) {
    /* A deeper piece of k passes over C less often, but every strip of C reads it again, from L2. */
    enum { CACHED_DEPTH = 128, DOTS_DEPTH = 1024 };
    const division *d = context;
    const gemm_terms *t = &d->whole->products->terms;
    const bool may_take_dots = d->whole->n <= SYRK_MOST_DOTS && t->a_across == bytes_of(d->type);
    const ptrdiff_t k = t->k, depth = even_piece(k, may_take_dots ? DOTS_DEPTH : CACHED_DEPTH, 1);
    const ptrdiff_t strips = divide_up(d->whole->n, brisk_gemm_shortcuts[d->type].kernels->panel_rows);
    for (ptrdiff_t l = 0; l < k; l += depth) {
        const rank_update piece = piece_of_k(d->type, d->whole, l, depth);
        for (ptrdiff_t s = 0, count = d->parts > 1 ? 1 : strips; s < strips; s += count)
            if (smaller(s % (2 * d->parts), 2 * d->parts - 1 - s % (2 * d->parts)) == part)
                brisk_active_kernels->of[d->type].syrk(&piece, s, s + count);
    }
}

static ptrdiff_t square_bytes(element_type type, ptrdiff_t n) {
    return round_up(n * n * bytes_of(type), CACHE_LINE);
}

/* The first share goes to C. */
static void update_share(const void *context, ptrdiff_t share) {
    const division *d = context;
    const ptrdiff_t k = d->whole->products->terms.k, first = k / d->parts * share;
    rank_update piece = piece_of_k(d->type, d->whole, first, share + 1 < d->parts ? k / d->parts : k);
    if (share > 0) {
        piece.c = d->results + (share - 1) * square_bytes(d->type, piece.n);
        piece.products[0].terms.c_across = piece.products[1].terms.c_across = piece.n * bytes_of(d->type);
        piece.products[0].terms.beta = real_scalar(d->type, 0);
    }
    update_strips(&(division){d->type, &piece, 1, NULL}, 0);
}

static void add_shares(const division *d) {
    const element_type as = real_type_of(d->type);
    const rank_update *p = d->whole;
    for (ptrdiff_t j = 0; j < p->n; j++) {
        const matrix_view c = column_of(d->type, p, j);
        char *const first = d->results + (j * p->n + (p->is_lower ? j : 0)) * c.down;
        const matrix_view shares = {first, c.rows * c.down / bytes_of(as), d->parts - 1, bytes_of(as),
                                    square_bytes(d->type, p->n)};
        brisk_add_shares(
            as,
            (gemv_problem){
                .a = shares, .y = c.data, .y_step = bytes_of(as), .alpha = one_of(as), .beta = one_of(as)});
    }
}

/* A long k is cut into shares, so that it rounds less and a small triangle can have threads. */
static void update_small_triangle(element_type type, const rank_update *p) {
    enum { LEAST_DEPTH = 2048, MOST_SHARES = 64 };
    const int threads = brisk_threads_for_work(type, work_of(p));
    const ptrdiff_t bytes = square_bytes(type, p->n);
    division d = {type, p, MOST_SHARES, NULL};
    while (d.parts > 1 &&
           (d.parts * LEAST_DEPTH > p->products->terms.k || d.parts * bytes > SCRATCH_LIMIT / 2))
        d.parts /= 2;
    d.results = d.parts > 1 ? brisk_modest_scratch((d.parts - 1) * bytes) : NULL;
    if (d.results) {
        brisk_parallel_for(d.parts, threads, update_share, &d);
        add_shares(&d);
    } else {
        d.parts = threads;
        brisk_parallel_for(threads, threads, update_strips, &d);
    }
}

/* The triangle of that size on the diagonal, from row and column `first`. */
static rank_update triangle_from(element_type type, const rank_update *p, ptrdiff_t first, ptrdiff_t size) {
    rank_update part = *p;
    part.n = size;
    part.c += first * (bytes_of(type) + p->products->terms.c_across);
    for (update_product *product = part.products; product < part.products + p->count; product++) {
        product->a += first * product->terms.a_down;
        product->b += first * product->terms.b_across;
    }
    return part;
}

/* A product would take a real beta to be complex. */
static void scale_as_reals_first(element_type type, gemm_problem *p) {
    if ((type == TYPE_C ? p->terms.beta.s[0] : p->terms.beta.d[0]) == 0)
        return;
    scale_columns(real_type_of(type), &p->terms.beta, p->c, 2 * p->m, p->n, p->terms.c_across);
    p->terms.beta = one_of(type);
}

/* The half whose rows the product takes fills whole tiles. */
// NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the size
static void by_halves(element_type type, const rank_update *p) {
    enum { STEP = 48 };
    /* With a very short k the time goes to C, which a product reaches in a better order. */
    if (p->n <= (p->products->terms.k <= GEMM_SHALLOW_REALS / 2 ? STEP : TRIANGLE_MOST_SIZE)) {
        update_small_triangle(type, p);
        return;
    }
    const ptrdiff_t rows = (p->n / 2 + STEP / 2) / STEP * STEP, cols = p->n - rows;
    const ptrdiff_t top = p->is_lower ? cols : 0, left = p->is_lower ? 0 : rows;
    const rank_update of_rows = triangle_from(type, p, top, rows),
                      of_cols = triangle_from(type, p, left, cols);
    by_halves(type, &of_cols);
    char *const c = p->c + top * bytes_of(type) + left * p->products->terms.c_across;
    for (int i = 0; i < p->count; i++) {
        gemm_problem product = {p->products[i].terms,  rows, cols, of_rows.products[i].a,
                                of_cols.products[i].b, c};
        if (p->is_hermitian)
            scale_as_reals_first(type, &product);
        brisk_gemm(type, &product, NULL);
    }
    by_halves(type, &of_rows);
}

route_id brisk_rank_update(element_type type, const rank_update *p, call_site *site) {
    const bool is_direct = is_direct_triangle(type, p->n, p->products->terms.k);
    const ptrdiff_t work = work_of(p);
    if (is_direct ? brisk_forwards(site, BEATS_ALL)
                  : forwards_large(site, &(large_call){p->count == 1 ? TUNED_SYRK : TUNED_SYR2K, type, work,
                                                       brisk_threads_for_work(type, work), BEATS_OPENBLAS}))
        return ROUTE_FALLBACK;
    if (is_direct)
        update_strips(&(division){type, p, 1, NULL}, 0);
    else
        by_halves(type, p);
    return is_direct ? ROUTE_DIRECT : ROUTE_BLOCKED;
}
