/* syrk, herk, syr2k and her2k. A large triangle is packed, or else halved, which leaves a product beside the
   two halves. */
#include "driver/level3/rank_update.h"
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

typedef struct {
    element_type type;
    const rank_update *whole;
    ptrdiff_t parts;
    char *results; /* of shares of k: dense squares */
} division;

/* A deeper piece of k passes over C less often, but every strip of C reads it again, from L2. */
enum { CACHED_DEPTH = 128, DOTS_DEPTH = 1024 };

/* Strips are dealt back and forth, since they grow shorter. */
static void update_strips(const void *context, ptrdiff_t part) {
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

/* Factors with contiguous columns need no packing while a piece of them stays in L2. */
static bool is_small_triangle(element_type type, const rank_update *p) {
    enum { MOST_ORDER = 400, MOST_COLUMN_BYTES = 4096 };
    const gemm_terms *t = &p->products->terms;
    return p->n <= TRIANGLE_MOST_SIZE ||
           (t->a_down == bytes_of(type) && t->k > GEMM_THIN && lines_that_stay(t->a_across) >= CACHED_DEPTH &&
            p->n <= MOST_ORDER && p->n * p->count * t->a_down <= MOST_COLUMN_BYTES);
}

/* With a short k the time goes to C, which the skinny route reaches in a better order. The half whose rows
   that takes fills whole tiles. */
// NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the size
static void by_halves(element_type type, const rank_update *p) {
    enum { STEP = 48 };
    const ptrdiff_t k = p->products->terms.k;
    if (k <= GEMM_SHALLOW_REALS / 2 ? p->n <= STEP : is_small_triangle(type, p)) {
        update_small_triangle(type, p);
        return;
    }
    if (k > GEMM_THIN && p->n <= brisk_most_packed_order(type, p)) {
        brisk_update_packed(type, p, brisk_threads_for_work(type, work_of(p)));
        return;
    }
    const ptrdiff_t rows = (p->n / 2 + STEP / 2) / STEP * STEP, cols = p->n - rows;
    const ptrdiff_t top = p->is_lower ? cols : 0, left = p->is_lower ? 0 : rows;
    by_halves(type, (rank_update[]){triangle_from(type, p, left, cols)});
    for (const update_product *product = p->products; product < p->products + p->count; product++) {
        const gemm_problem square = {product->terms, p->n, p->n, product->a, product->b, p->c};
        brisk_gemm(
            type,
            (gemm_problem[]){gemm_part(brisk_gemm_shortcuts[type].kernels, &square, top, rows, left, cols)},
            NULL);
    }
    by_halves(type, (rank_update[]){triangle_from(type, p, top, rows)});
}

/* A product would take a real beta to be complex. */
static rank_update scaled_first(element_type type, const rank_update *p) {
    rank_update rest = *p;
    const double beta = !p->is_hermitian ? 1
                        : type == TYPE_C ? p->products->terms.beta.s[0]
                                         : p->products->terms.beta.d[0];
    if (beta != 0 && beta != 1) {
        brisk_scale_triangle(type, p);
        rest.products->terms.beta = one_of(type);
    }
    return rest;
}

route_id brisk_rank_update(element_type type, const rank_update *p, call_site *site) {
    if (is_direct_triangle(type, p->n, p->products->terms.k)) {
        if (brisk_forwards(site, BEATS_ALL))
            return ROUTE_FALLBACK;
        update_strips(&(division){type, p, 1, NULL}, 0);
        return ROUTE_DIRECT;
    }
    const ptrdiff_t work = work_of(p);
    const int threads = brisk_threads_for_work(type, work);
    /* With threads, OpenBLAS is at least as fast at two products in single precision. */
    const unsigned expected =
        p->count == 2 && threads > 1 && real_type_of(type) == TYPE_S ? BEATS_NONE : BEATS_OPENBLAS;
    if (forwards_large(
            site, &(large_call){p->count == 1 ? TUNED_SYRK : TUNED_SYR2K, type, work, threads, expected}))
        return ROUTE_FALLBACK;
    by_halves(type, (rank_update[]){scaled_first(type, p)});
    return ROUTE_BLOCKED;
}
