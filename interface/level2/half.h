/* What the rows of a triangle and vectors share. The including file has included call.h, and gives

     TUNED_AS                       its tuned_route
     has_product(call)              false if alpha is 0
     describe_rest(problem, call)   all but A's triangle and x */
INLINE void describe_problem(half_problem *p, const call *g) {
    p->a = g->a;
    p->n = g->n;
    p->across = g->lda * ELEMENT_BYTES;
    p->is_lower = g->uplo == UPLO_LOWER;
    p->x = start_of_vector(g->x, g->n, g->incx);
    p->x_step = g->incx * ELEMENT_BYTES;
    describe_rest(p, g);
}

INLINE bool ran_small(const call *g) {
    half_problem p;
    if (!LIKELY(is_small_call(ELEMENT_TYPE, g->n, g->n) && has_product(g)))
        return false;
    describe_problem(&p, g);
    half_kernel_of(TUNED_AS, ELEMENT_TYPE)(&p, NULL);
    return true;
}

INLINE route_id run(const call *g, call_site *site) {
    half_problem p;
    if (g->n == 0)
        return ROUTE_TRIVIAL;
    describe_problem(&p, g);
    if (has_product(g))
        return brisk_half(TUNED_AS, ELEMENT_TYPE, &p, site);
    if (TUNED_AS == TUNED_SYMV)
        scale_columns(ELEMENT_TYPE, &p.beta, p.y, 1, p.n, p.y_step);
    return ROUTE_TRIVIAL;
}
