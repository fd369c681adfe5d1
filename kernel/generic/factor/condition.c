/* Higham's estimate of the 1-norm of an inverse (ACM TOMS 14, 1988), with the starting vector, the tests and
   the limit on iterations that LAPACK has, so that programs warn when they did. Each product with the inverse
   is a plain solve, which the kernel's caller makes. LAPACK guards those against overflow at every step; here
   the results are checked. */
#include "kernel/generic/factor/copies.h"

enum { MOST_COLUMNS_TRIED = 4 };

/* Each element's modulus, in all of its lanes. No square can overflow. */
static NOINLINE vec complex_moduli(vec v) {
    v = vec_abs(v);
    const vec major = vec_max(vec_max(v, vec_swap_pairs(v)), vec_splat(REAL_LIMIT(MIN))), ratios = v / major;
    return major * vec_sqrt(ratios * ratios + vec_swap_pairs(ratios * ratios));
}

INLINE vec moduli(vec v) { return IS_COMPLEX ? complex_moduli(v) : vec_abs(v); }

INLINE void store_part(char *x, ptrdiff_t first, ptrdiff_t end, vec v) {
    x += first * ELEMENT_BYTES;
    end - first >= LANES ? vec_store(x, v) : vec_store_lanes(x, lanes_before(end - first), v);
}

static real sum_of_moduli(const char *x, ptrdiff_t n) {
    vec sum = vec_zero();
    for (ptrdiff_t i = 0; i < n; i += LANES)
        sum += moduli(part_of(x, i, n));
    return element_re(vec_sum(sum));
}

/* The largest of some reals, or NaN if they hold one. */
INLINE real larger_or_nan(real most, real x) { return x > most || __builtin_isnan(x) ? x : most; }

/* The 1-norm of a single factor. The columns of a turned one are rows in memory, and are summed in `sums`. */
static NOINLINE real norm_of_factor(const factored_matrix *f, char *sums) {
    const unsigned factor = f->lower | f->upper;
    const bool is_turned = factor & FACTOR_TURNED, is_stored_lower = !f->lower == is_turned;
    const ptrdiff_t n = f->n, beside = factor & FACTOR_UNIT ? 1 : 0;
    const char *column = f->a;
    real most = 0;
    if (is_turned)
        memset(sums, 0, (size_t)(n * ELEMENT_BYTES));
    for (ptrdiff_t j = 0; j < n; j++, column += f->across) {
        const ptrdiff_t first = is_stored_lower ? j + beside : 0, end = is_stored_lower ? n : j + 1 - beside;
        if (!is_turned)
            most = larger_or_nan(most, sum_of_moduli(column + first * ELEMENT_BYTES, end - first));
        for (ptrdiff_t i = first & -(ptrdiff_t)LANES; is_turned && i < end; i += LANES) {
            const lane_set lanes = lanes_up_to(end - i) & ~lanes_before(larger(first - i, 0));
            store_part(sums, i, n,
                       part_of(sums, i, n) +
                           moduli(vec_load_lanes(column + i * ELEMENT_BYTES, lanes, vec_zero())));
        }
    }
    for (ptrdiff_t i = 0; i < n && is_turned; i++)
        most = larger_or_nan(most, real_at(sums + i * ELEMENT_BYTES));
    return most + (real)beside;
}

/* Replaces each element by its sign. Returns whether real signs are those at `earlier`, where it leaves them.
 */
static bool take_signs(char *x, char *earlier, ptrdiff_t n) {
    lane_set changed = 0;
    for (ptrdiff_t i = 0; i < n; i += LANES) {
        const vec v = part_of(x, i, n), sizes = moduli(v), least = vec_splat(REAL_LIMIT(MIN));
        const vec signs = IS_COMPLEX ? vec_select(sizes > least, v / vec_max(sizes, least), vec_one())
                                     : vec_select(v >= 0, vec_splat(1), vec_splat(-1));
        store_part(x, i, n, signs);
        if (!IS_COMPLEX) {
            changed |= ~lanes_equal(signs, part_of(earlier, i, n)) & lanes_up_to(n - i);
            store_part(earlier, i, n, signs);
        }
    }
    return !IS_COMPLEX && !changed;
}

INLINE real modulus_at(const char *x, ptrdiff_t i) {
    return moduli(vec_splat_element(x + i * ELEMENT_BYTES))[0];
}

/* The first element with the largest modulus, or -1 unless all are finite. */
static ptrdiff_t first_largest(const char *x, ptrdiff_t n) {
    vec most = vec_zero(), sum = vec_zero();
    for (ptrdiff_t i = 0; i < n; i += LANES) {
        const vec sizes = moduli(part_of(x, i, n));
        most = vec_max(most, sizes);
        sum += sizes;
    }
    if (!mask_all(sum <= REAL_LIMIT(MAX)))
        return -1;
    most = vec_largest(most);
    for (ptrdiff_t i = 0;; i += LANES) {
        const lane_set lanes = lanes_equal(moduli(part_of(x, i, n)), most);
        if (lanes)
            return i + __builtin_ctz(lanes) / PARTS;
    }
}

/* LAPACK gives up on a norm within a factor of the order of either end. */
INLINE bool is_usual(real size, ptrdiff_t n) {
    const real margin = 16 * (real)n;
    return size > REAL_LIMIT(MIN) * margin && size < REAL_LIMIT(MAX) / margin;
}

/* LAPACK's complex division by an infinity gives NaN, where ours gives 0. */
static bool has_finite_diagonal(const factored_matrix *f) {
    real sum = 0;
    for (ptrdiff_t i = 0; i < f->n; i++)
        sum += element_size(element_at(f->a + i * (f->across + ELEMENT_BYTES))) * 0;
    return sum == 0;
}

/* The last vector that LAPACK tries is known from the start, and goes with the first. */
static void start(char *x, char *second, ptrdiff_t n) {
    const vec first = vec_one() / (real)n;
    const real growth = 1 / (real)larger(n - 1, 1);
    for (ptrdiff_t i = 0; i < n; i += LANES) {
        const vec_bits rows = LANE_NUMBERS / PARTS + (real_bits)i;
        const vec ramp = vec_one() * (1 + __builtin_convertvector(rows, vec) * growth);
        store_part(x, i, n, first);
        store_part(second, i, n, vec_select((rows & 1) == 0, ramp, -ramp));
    }
}

/* x is a product with the inverse. Returns whether its signs are worth a product with the adjoint. */
static bool has_grown(estimation *e, char *x, char *second, ptrdiff_t n) {
    const bool is_first = e->columns_tried == 0;
    const double before = e->best;
    if (is_first)
        e->alternating = 2 * (sum_of_moduli(second, n) / (real)(3 * n));
    e->best = sum_of_moduli(x, n);
    const bool repeats = take_signs(x, second, n) && !is_first;
    return n > 1 && !repeats && e->best > before && e->best <= REAL_LIMIT(MAX) &&
           e->columns_tried < MOST_COLUMNS_TRIED;
}

/* x is a product with the adjoint. If it points to a new column of the identity, it becomes that. */
static bool has_new_column(estimation *e, char *x, ptrdiff_t n) {
    const ptrdiff_t last = e->column, column = e->column = first_largest(x, n);
    if (column < 0)
        e->best = __builtin_inf();
    if (column < 0 ||
        (e->columns_tried++ > 0 &&
         (IS_COMPLEX ? modulus_at(x, last) : real_at(x + last * ELEMENT_BYTES)) == modulus_at(x, column)))
        return false;
    for (ptrdiff_t i = 0; i < n; i += LANES)
        store_part(x, i, n, vec_keep(LANE_NUMBERS == (real_bits)((column - i) * PARTS), vec_splat(1)));
    return true;
}

void KERNEL(condition)(const condition_problem *p, estimation *e) {
    const ptrdiff_t n = p->factors.n;
    char *const x = p->work, *const second = x + n * ELEMENT_BYTES;
    if (e->sides == 0) {
        start(x, second, n);
        e->sides = 2;
        return;
    }
    e->sides = e->is_adjoint ? has_new_column(e, x, n) : has_grown(e, x, second, n);
    e->is_adjoint = !e->is_adjoint;
    if (e->sides > 0)
        return;
    const real norm = p->norm ? real_at(p->norm) : norm_of_factor(&p->factors, x);
    const real of_inverse = larger_or_nan((real)e->best, (real)e->alternating);
    const bool is_finite = of_inverse > 0 && of_inverse <= REAL_LIMIT(MAX);
    *(unaligned_real *)p->result = is_finite ? 1 / of_inverse / norm : __builtin_isnan(norm) ? norm : 0;
    e->is_unusual = !is_usual(of_inverse, n) || !is_usual(norm, n) ||
                    (IS_COMPLEX && p->norm && !has_finite_diagonal(&p->factors));
}
