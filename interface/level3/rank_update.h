/* What syrk, herk, syr2k and her2k share. The including file gives NAMES, its number of PRODUCTS, and whether
   C IS_HERMITIAN. Then beta is real, and so is the alpha of a single product. */
#include "driver/level3/level3.h"

#define FLOPS (PRODUCTS * n * n * k)
#define HAS_REAL_ALPHA (IS_HERMITIAN && PRODUCTS == 1)
// clang-format off
#define FACTOR(X, name) \
    X(INPUT, name, transposes(trans) ? k : n, transposes(trans) ? n : k) X(LEADING, ld##name, name)
#if PRODUCTS == 2
#define ALPHA_AND_FACTORS(X) X(SCALAR, alpha) FACTOR(X, a) FACTOR(X, b)
#elif IS_HERMITIAN
#define ALPHA_AND_FACTORS(X) X(REAL_SCALAR, alpha) FACTOR(X, a)
#else
#define ALPHA_AND_FACTORS(X) X(SCALAR, alpha) FACTOR(X, a)
#endif
#if IS_HERMITIAN
#define ITS_BETA(X) X(REAL_BETA, beta)
#else
#define ITS_BETA(X) X(BETA, beta)
#endif
#define ARGUMENTS(X) \
    X(CBLAS_LAYOUT, layout) X(UPLO, uplo) X(OP, trans) X(SIZE, n) X(SIZE, k) ALPHA_AND_FACTORS(X) ITS_BETA(X) \
    X(UPDATED, c, n, n, half_of_flags(uplo, IS_HERMITIAN)) X(LEADING, ldc, c)
// clang-format on
#include "interface/entry/call.h"

/* A single product's second factor is its first. */
#if PRODUCTS == 2
#define SECOND(of_a, of_b) (of_b)
#else
#define SECOND(of_a, of_b) (of_a)
#endif

/* A complex routine takes only the one kind of transposition that gives its kind of C. */
INLINE call as_column_major(call g) {
    const unsigned own = IS_HERMITIAN ? OP_CONJUGATE_TRANSPOSE : OP_TRANSPOSE;
    if (g.layout == ROW_MAJOR) {
        g.uplo = opposite(g.uplo);
        g.trans ^= own;
    }
    if (IS_COMPLEX && g.trans != OP_NONE && g.trans != own)
        g.trans = OP_INVALID;
    return g;
}

INLINE void describe_product(update_product *p, const call *g, const char *a, ptrdiff_t lda, const char *b,
                             ptrdiff_t ldb) {
    const bool turns = transposes(g->trans);
    p->a = a;
    p->b = b;
    p->terms.k = g->k;
    p->terms.a_down = (turns ? lda : 1) * ELEMENT_BYTES;
    p->terms.a_across = (turns ? 1 : lda) * ELEMENT_BYTES;
    p->terms.b_down = (turns ? 1 : ldb) * ELEMENT_BYTES;
    p->terms.b_across = (turns ? ldb : 1) * ELEMENT_BYTES;
    p->terms.c_across = g->ldc * ELEMENT_BYTES;
    read_scalar_as(HAS_REAL_ALPHA, &p->terms.alpha, g->alpha);
    read_scalar_as(IS_HERMITIAN, &p->terms.beta, g->beta);
    p->terms.conjugate = !IS_HERMITIAN ? 0 : turns ? CONJUGATE_A : CONJUGATE_B;
}

INLINE void describe_problem(rank_update *p, const call *g) {
    const char *const b = SECOND(g->a, g->b);
    const ptrdiff_t ldb = SECOND(g->lda, g->ldb);
    describe_product(&p->products[0], g, g->a, g->lda, b, ldb);
    if (PRODUCTS == 2) {
        describe_product(&p->products[1], g, b, ldb, g->a, g->lda);
        p->products[1].terms.beta = scalar_of(1);
        /* The second product has the conjugate of alpha. A row-major C is the conjugate of ours. */
        if (IS_HERMITIAN)
            REALS_OF(p->products[g->layout != ROW_MAJOR].terms.alpha)[1] *= -1;
    }
    p->c = g->c;
    p->n = g->n;
    p->count = PRODUCTS;
    p->is_lower = g->uplo == UPLO_LOWER;
    p->is_hermitian = IS_HERMITIAN;
}

INLINE bool has_zero_alpha(const call *g) {
    return HAS_REAL_ALPHA ? real_at(g->alpha) == 0 : is_zero_at(g->alpha);
}

INLINE bool ran_small(const call *g) {
    rank_update p;
    if (!LIKELY(is_small_call(ELEMENT_TYPE, g->n, g->k) && !has_zero_alpha(g)))
        return false;
    describe_problem(&p, g);
    brisk_active_kernels->of[ELEMENT_TYPE].syrk(&p, 0, g->n);
    return true;
}

/* Without a product, a beta of 1 leaves even the imaginary parts of a Hermitian diagonal. */
INLINE route_id run(const call *g, call_site *site) {
    rank_update p = {0};
    describe_problem(&p, g);
    if (g->n > 0 && g->k > 0 && !has_zero_alpha(g))
        return brisk_rank_update(ELEMENT_TYPE, &p, site);
    if (!equals(&p.products->terms.beta, 1))
        brisk_scale_triangle(ELEMENT_TYPE, &p);
    return ROUTE_TRIVIAL;
}

INLINE verdict judge(const call *g, const evidence *all) {
    scalar alpha, beta;
    read_scalar_as(HAS_REAL_ALPHA, &alpha, g->alpha);
    read_scalar_as(IS_HERMITIAN, &beta, g->beta);
    return (PRODUCTS == 2 ? brisk_judge_two_products : brisk_judge_product)(
        &alpha, transposed_if(transposes(g->trans), all[AT_a]),
        transposed_if(!transposes(g->trans), all[SECOND(AT_a, AT_b)]), &beta, all[AT_c]);
}
