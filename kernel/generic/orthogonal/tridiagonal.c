/* sytrd, steqr and syev. The reduction passes over the matrix once a column: it finishes one reflector's
   two-sided update, and meanwhile multiplies by the next reflector.

   The copy holds a lower triangle, but its squares of LANES on the diagonal are whole. So an entry below them
   counts twice in a product, and one within them once:

       x x . . . .
       x x . . . .
       o o x x . .
       o o x x . .
       o o o o x x
       o o o o x x */
#include "kernel/generic/orthogonal/reflectors.h"
#include "kernel/generic/orthogonal/rotations.h"
#include "shapes.h"

/* Each column of a group has three factors and a sum in registers. */
enum { MOST_GROUP = (TILE_SUMS > 16 ? 4 : 2) / PARTS, GROUP = MOST_GROUP < (int)LANES ? MOST_GROUP : LANES };

/* The update is A += v w' + w v', and the product is p = A u. All are 0 in the rows that are finished. */
typedef struct {
    char *v, *w, *u, *p;
} vectors;

typedef struct {
    spread of_v, of_w, of_u;
} column_factors;

INLINE column_factors factors_of_column(const vectors *x, ptrdiff_t j) {
    return (column_factors){spread_of(element_conjugate(element_at(x->w + j * ELEMENT_BYTES))),
                            spread_of(element_conjugate(element_at(x->v + j * ELEMENT_BYTES))),
                            spread_of(element_at(x->u + j * ELEMENT_BYTES))};
}

INLINE vec updated(char *entries, turned_vec v, turned_vec w, const column_factors *f) {
    const vec sum = plus_multiple(plus_multiple(vec_load(entries), v, f->of_v), w, f->of_w);
    vec_store(entries, sum);
    return sum;
}

/* One vector of a group's rows. Returns its part of the product. */
INLINE vec pass_rows(char *a, ptrdiff_t step, const vectors *x, ptrdiff_t at, const column_factors *f,
                     dot_sums *dots) {
    const turned_vec v = turned(in_register(vec_load(x->v + at))),
                     w = turned(in_register(vec_load(x->w + at))),
                     u = turned(in_register(vec_load(x->u + at)));
    vec by_re = vec_zero(), by_im = vec_zero();
    UNROLL
    for (int j = 0; j < GROUP; j++) {
        const vec entries = updated(a + j * step + at, v, w, &f[j]);
        by_re = j == 0 ? entries * f[j].of_u.re : vec_fma(entries, f[j].of_u.re, by_re);
        if (IS_COMPLEX)
            by_im = j == 0 ? entries * f[j].of_u.im : vec_fma(entries, f[j].of_u.im, by_im);
        if (dots)
            dots[j] = plus_dot(dots[j], u, entries);
    }
    return IS_COMPLEX ? by_re + vec_times_i(by_im) : by_re;
}

/* The columns from `first` on. Those before it in its group have factors of 0. */
static void update_and_multiply(const padded *a, const vectors *given, ptrdiff_t first) {
    const vectors x = *given;
    const ptrdiff_t bytes = whole_vectors(a->rows), step = a->step, n = a->rows;
    for (ptrdiff_t j = first & -GROUP; j < n; j += GROUP) {
        char *const group = column_of(a, j);
        const ptrdiff_t head = head_of(j);
        column_factors f[GROUP];
        UNROLL
        for (int l = 0; l < GROUP; l++)
            f[l] = factors_of_column(&x, j + l);
        vec within = pass_rows(group, step, &x, head, f, NULL);
        if (head + VECTOR_BYTES < bytes) {
            dot_sums dots[GROUP] = {0};
            vec terms[GROUP];
            for (ptrdiff_t at = head + VECTOR_BYTES; at < bytes; at += VECTOR_BYTES)
                vec_store(x.p + at, pass_rows(group, step, &x, at, f, dots) + vec_load(x.p + at));
            UNROLL
            for (int l = 0; l < GROUP; l++)
                terms[l] = terms_of_dot(dots[l]);
            within +=
                vec_keep(lanes_from(j) & ~lanes_after(j + GROUP - 1), vec_conjugate(vec_fold(terms, GROUP)));
        }
        vec_store(x.p + head, vec_load(x.p + head) + within);
    }
}

/* From p = A u: w = (|tau|^2 u' p / 2) u - tau p, in the rows from `first` on. */
INLINE void find_update(const vectors *x, element tau, ptrdiff_t first, ptrdiff_t bytes) {
    const ptrdiff_t head = head_of(first);
    const vec p = vec_keep(lanes_from(first), vec_load(x->p + head));
    vec sum = p * vec_load(x->u + head);
    for (ptrdiff_t at = head + VECTOR_BYTES; at < bytes; at += VECTOR_BYTES)
        sum = vec_fma(vec_load(x->p + at), vec_load(x->u + at), sum);
    const vec of_u =
        vec_splat(total_of(sum) * (element_re(element_multiply(tau, element_conjugate(tau))) / 2));
    const vec_factor of_p = factor_of(element_negate(tau));
    for (ptrdiff_t at = head; at < bytes; at += VECTOR_BYTES)
        vec_store(x->w + at,
                  vec_fma(vec_load(x->u + at), of_u, vec_scale(at == head ? p : vec_load(x->p + at), of_p)));
}

/* Column k takes the update alone, and then leaves it. */
INLINE void finish_column(const padded *a, const vectors *x, ptrdiff_t k) {
    const column_factors f = factors_of_column(x, k);
    const ptrdiff_t head = head_of(k);
    for (ptrdiff_t at = head; at < a->rows * ELEMENT_BYTES; at += VECTOR_BYTES)
        updated(column_of(a, k) + at, turned(vec_load(x->v + at)), turned(vec_load(x->w + at)), &f);
    vec_store(x->v + head, vec_keep(lanes_after(k), vec_load(x->v + head)));
    vec_store(x->w + head, vec_keep(lanes_after(k), vec_load(x->w + head)));
}

/* Reflector k + 1 is left in column k, and its tau at taus + k * tau_step. */
static void reduce(const padded *a, char *room, char *taus, ptrdiff_t tau_step) {
    const ptrdiff_t n = a->rows, bytes = whole_vectors(n);
    vectors x = {room, room + a->step, room + 2 * a->step, room + 3 * a->step};
    clear_vectors(x.v, 0, bytes);
    clear_vectors(x.w, 0, bytes);
    clear_vectors(x.u, 0, bytes);
    bool has_update = false;
    for (ptrdiff_t k = 0; k < n; k++) {
        char *const column = column_of(a, k);
        if (has_update)
            finish_column(a, &x, k);
        if (k == n - 1)
            break;
        const element tau = KERNEL(make_reflector)(column, k + 1, n);
        element_store(taus + k * tau_step, tau);
        if (element_is_zero(tau) && (!has_update || k == n - 2))
            continue; /* the last column takes its update alone in any case */
        const ptrdiff_t head = head_of(k + 1);
        for (ptrdiff_t at = head; at < bytes; at += VECTOR_BYTES) {
            vec_store(x.u + at, at == head ? head_of_reflector(column, k + 1) : vec_load(column + at));
            vec_store(x.p + at, vec_zero());
        }
        update_and_multiply(a, &x, k + 1);
        find_update(&x, tau, k + 1, bytes);
        x = (vectors){x.u, x.w, x.v, x.p};
        has_update = !element_is_zero(tau);
        if (!has_update)
            clear_vectors(x.v, head, bytes);
    }
}

/* Returns false if A is not moderate. */
static bool load_hermitian(const padded *a, matrix_view given, bool is_lower) {
    const ptrdiff_t n = a->rows;
    given = is_lower ? given : mirror_of(given);
    if (!is_moderate(KERNEL(load_padded)(a, &given, HERMITIAN_PART)))
        return false;
    for (ptrdiff_t j = 1; j < n; j++)
        for (ptrdiff_t i = j & -(ptrdiff_t)LANES; i < j; i++)
            element_store(entry_of(a, i, j), element_conjugate(element_at(entry_of(a, j, i))));
    for (ptrdiff_t j = n; j % GROUP; j++)
        clear_vectors(column_of(a, j), 0, n * ELEMENT_BYTES);
    return true;
}

INLINE void read_diagonals(const padded *a, bool is_lower, const diagonals *t) {
    const ptrdiff_t n = a->rows;
    for (ptrdiff_t k = 0; k < n; k++) {
        *(unaligned_real *)(t->d + (is_lower ? k : n - 1 - k) * REAL_BYTES) = real_at(entry_of(a, k, k));
        if (k < n - 1)
            *(unaligned_real *)(t->e + (is_lower ? k : n - 2 - k) * REAL_BYTES) =
                real_at(entry_of(a, k + 1, k));
    }
}

/* The copy has a spare column before it, and enough after it to complete a group. */
INLINE padded take_hermitian(char **room, ptrdiff_t n) {
    const padded all = take(room, n, n + GROUP);
    return columns_of(&all, 1, n + 1);
}

INLINE bool is_doubtful(matrix_view a, bool is_lower, const char *taus) {
    return have_met_zero(taus, a.rows - 1) &&
           KERNEL(has_negative_zero)((matrix_view[]){is_lower ? a : mirror_of(a)}, LOWER_PART);
}

ptrdiff_t KERNEL(tridiagonalise)(const tridiagonalise_problem *p, char *room, bool may_doubt) {
    const ptrdiff_t n = p->a.rows;
    const padded a = take_hermitian(&room, n);
    if (!load_hermitian(&a, p->a, p->is_lower))
        return DECLINED;
    reduce(&a, room, p->tau + (p->is_lower ? 0 : larger(n - 2, 0) * ELEMENT_BYTES),
           p->is_lower ? ELEMENT_BYTES : -ELEMENT_BYTES);
    if (may_doubt && is_doubtful(p->a, p->is_lower, p->tau))
        return DOUBTFUL;
    read_diagonals(&a, p->is_lower, &p->t);
    KERNEL(store_padded)((matrix_view[]){p->is_lower ? p->a : mirror_of(p->a)}, &a, LOWER_PART);
    for (ptrdiff_t k = 0; IS_COMPLEX && k < n; k++)
        *(unaligned_real *)(address_in(p->a, k, k) + REAL_BYTES) = 0;
    return 0;
}

ptrdiff_t KERNEL(tridiagonal_eigen)(const tridiagonal_eigen_problem *p, char *room) {
    if (!REAL_KERNEL(are_moderate_diagonals)(&p->t))
        return DECLINED;
    if (p->z.rows == 0)
        return REAL_KERNEL(iterate_tridiagonal)(&p->t, NULL, true, IS_COMPLEX);
    for (ptrdiff_t j = 0; p->sets_identity && j < p->z.cols; j++) {
        memset(address_in(p->z, 0, j), 0, (size_t)(p->z.rows * ELEMENT_BYTES));
        element_store(address_in(p->z, j, j), element_of(1, 0));
    }
    agenda rotations = agenda_for(&p->z, 1, false, &room);
    const ptrdiff_t info = REAL_KERNEL(iterate_tridiagonal)(&p->t, &rotations, false, IS_COMPLEX);
    KERNEL(carry_out)(&rotations);
    return info;
}

ptrdiff_t KERNEL(eigen)(const eigen_problem *p, char *room, bool may_doubt) {
    const ptrdiff_t n = p->a.rows;
    const padded a = take_hermitian(&room, n), q = columns_of(&a, -1, n - 1), beside = take(&room, n, 7);
    char *const taus = column_of(&beside, 4);
    const diagonals t = {column_of(&beside, 5), column_of(&beside, 6), n};
    if (!load_hermitian(&a, p->a, p->is_lower))
        return DECLINED;
    reduce(&a, beside.data, taus + ELEMENT_BYTES, ELEMENT_BYTES);
    if (may_doubt && p->has_vectors && is_doubtful(p->a, p->is_lower, taus + ELEMENT_BYTES))
        return DOUBTFUL;
    read_diagonals(&a, p->is_lower, &t);
    /* For an upper triangle, the copy of Q is mirrored too. */
    const padded z = p->is_lower ? q : (padded){column_of(&q, n - 1), n, n, -q.step};
    const matrix_view target = view_of(&z);
    agenda rotations = agenda_for(&target, 1, true, &room);
    if (p->has_vectors) {
        element_store(taus, element_of(0, 0));
        clear_vectors(q.data, 0, n * ELEMENT_BYTES);
        KERNEL(expand_padded)(&q, n, taus);
    }
    if (REAL_KERNEL(iterate_tridiagonal)(&t, p->has_vectors ? &rotations : NULL,
                                         have_rounded(taus + ELEMENT_BYTES, n - 1), IS_COMPLEX) != 0)
        return DECLINED;
    for (ptrdiff_t k = 0; k < n; k++)
        *(unaligned_real *)opaque(p->values + k * REAL_BYTES) = real_at(t.d + k * REAL_BYTES);
    if (p->has_vectors) {
        KERNEL(carry_out)(&rotations);
        KERNEL(store_padded)((matrix_view[]){p->is_lower ? p->a : upside_down(p->a)}, &z, 0);
    }
    return 0;
}
