/* The LU of the smallest squares, with constant sizes and in registers. Each entry fills a vector of its own,
   so that masks can exchange rows, and no branch depends on which one is the pivot.

   The order is Crout's: step k loads and finishes column k of L and row k of U. So only the entries of L are
   exchanged, and the others are loaded from wherever their rows lie. */
/* Built for: vectors of up to 16 bytes, in few registers. */
#include "kernel/generic/factor/lu.h"
#include "shapes.h"

/* Order 4 takes as much code as the others together. */
enum { MOST_ORDER = IS_VECTOR_ISA ? 4 : 3 };

typedef struct {
    vec a[MOST_ORDER][MOST_ORDER]; /* by rows */
    divisor diagonal[MOST_ORDER];
    ptrdiff_t places[MOST_ORDER], info;
    row_order order;
    vec_bits is_sound; /* no pivot so far is only rounding error */
} factors;

/* Entry (i, j) of P A, less the products of the first `terms` of row i of L and column j of U. They are
   summed before they are subtracted, as OpenBLAS does. Then the rounding errors of 1 2 3 / 4 5 6 / 7 8 9 and
   its like vanish, and a program that was told that such a matrix is singular still is. */
INLINE vec reduced(const factors *f, matrix_view input, int i, int j, int terms) {
    const vec entry = vec_splat_element(address_in(input, row_at(f->order, i), j));
    vec sum = vec_zero();
    UNROLL
    for (int k = 0; k < terms; k++) {
        const vec_factor u = vec_factor_by_lane(f->a[k][j]);
        sum = k == 0 ? vec_scale(f->a[i][k], u) : vec_scale_add(f->a[i][k], u, sum);
    }
    return terms == 0 ? entry : entry - sum;
}

/* The compiler would move AVX-512's masks through other registers, which takes longer than using them. */
INLINE vec_bits as_vector(vec_bits mask) { return (vec_bits)in_register((vec)mask); }

INLINE vec_bits exceeds(vec x, vec y) { return as_vector((vec_bits)vec_sizes(x) > (vec_bits)vec_sizes(y)); }

/* Compares all pairs of candidates at once, and exchanges the winner's row with row k. */
INLINE void bring_up_pivot(int n, int k, factors *f) {
    vec_bits is_pivot[MOST_ORDER], distance = {0};
    UNROLL
    for (int i = k + 1; i < n; i++) {
        is_pivot[i] = exceeds(f->a[i][k], f->a[k][k]);
        UNROLL
        for (int above = k + 1; above < i; above++) {
            const vec_bits wins = exceeds(f->a[i][k], f->a[above][k]);
            is_pivot[i] &= wins;
            is_pivot[above] &= ~wins;
        }
    }
    UNROLL
    for (int i = k + 1; i < n; i++) {
        is_pivot[i] = as_vector(is_pivot[i]);
        distance |= is_pivot[i] & (i - k);
    }
    UNROLL
    for (int j = k; j >= 0; j--) {
        const vec top = f->a[k][j];
        UNROLL
        for (int i = k + 1; i < n; i++) {
            const vec change =
                in_register(vec_keep(is_pivot[i], (vec)((vec_bits)top ^ (vec_bits)f->a[i][j])));
            f->a[k][j] = (vec)((vec_bits)f->a[k][j] ^ (vec_bits)change);
            f->a[i][j] = (vec)((vec_bits)f->a[i][j] ^ (vec_bits)change);
        }
    }
    f->places[k] = k + distance[0];
    f->order = with_places_exchanged(f->order, k, f->places[k]);
}

/* Returns false for an unusual pivot. Every entry feeds some pivot, so an infinity or NaN is found there. */
INLINE bool take_step(int n, int k, factors *f, matrix_view input) {
    if (k >= n)
        return true;
    UNROLL
    for (int i = k; i < n; i++)
        f->a[i][k] = reduced(f, input, i, k, k);
    bring_up_pivot(n, k, f);
    vec pivot = f->a[k][k], size = vec_sizes(pivot);
    const real_bits bits = ((vec_bits)size)[0], least_normal = ((vec_bits)vec_splat(REAL_LIMIT(MIN)))[0];
    const vec true_size = size;
    if (!LIKELY(bits >= least_normal && bits < unusual_size()[0])) {
        if (bits >= least_normal)
            return false;
        if (size[0] == 0) {
            f->info = f->info ? f->info : k + 1;
            pivot = size = in_register(vec_splat(1)); /* the rest of the column is 0 too */
        }
    }
    vec terms = vec_zero();
    UNROLL
    for (int i = 0; i < k; i++) {
        const vec term = vec_sizes(f->a[k][i]) * vec_sizes(f->a[i][k]);
        terms = i == 0 ? term : terms + term;
    }
    if (k > 0)
        f->is_sound &= outweighs_rounding(true_size, terms);
    set_divisor(&f->diagonal[k], pivot, size);
    UNROLL
    for (int i = k + 1; i < n; i++) {
        f->a[i][k] = divided(f->a[i][k], &f->diagonal[k]);
        f->a[k][i] = reduced(f, input, k, i, k);
    }
    return true;
}

INLINE ptrdiff_t in_registers(int n, const lu_problem *p) {
    if (n > MOST_ORDER)
        return KERNEL(lu_by_columns)(p);
    matrix_view a = {p->a.data, n, n, ELEMENT_BYTES, p->a.across};
    factors f;
    f.info = 0;
    f.order = ROWS_IN_ORDER;
    f.is_sound = ~(vec_bits){0};
    /* GCC does not always unroll a loop over these. */
    if (!(take_step(n, 0, &f, a) && take_step(n, 1, &f, a) && take_step(n, 2, &f, a) &&
          take_step(n, 3, &f, a)))
        return DECLINED;
    if (!LIKELY(mask_all(f.is_sound)) && !p->has_no_lapack)
        return DECLINED;
    a.across = opaque_offset(a.across); /* or addresses would be kept in registers from the loads on */
    a.data = (char *)opaque(a.data);
    UNROLL
    for (int i = 0; i < n * n; i++)
        store_entry(address_in(a, i % n, i / n), f.a[i % n][i / n]);
    UNROLL
    for (int k = 0; k < n; k++)
        set_pivot(p->pivots, k, f.places[k]);
    if (p->b.cols > 0 && f.info == 0)
        substitute(n, n, p, f.order, f.diagonal);
    return f.info;
}

static ptrdiff_t of_order_1(const lu_problem *p) { return in_registers(1, p); }
static ptrdiff_t of_order_2(const lu_problem *p) { return in_registers(2, p); }
static ptrdiff_t of_order_3(const lu_problem *p) { return in_registers(3, p); }
static ptrdiff_t of_order_4(const lu_problem *p) { return in_registers(4, p); }

ptrdiff_t KERNEL(small_lu)(const lu_problem *p) {
    static small_lu_kernel *const squares[] = {of_order_1, of_order_2, of_order_3, of_order_4};
    const ptrdiff_t n = p->a.cols;
    return (p->a.rows == n && n <= (ptrdiff_t)COUNT_OF(squares) ? squares[n - 1] : KERNEL(lu_by_columns))(p);
}
