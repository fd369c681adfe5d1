/* The implicit QL or QR iteration with Wilkinson's shift. For values alone it takes the form of Pal, Walker
   and Kahan, which works on the squares of e and needs no root. */
/* Built for: real types, in few registers. */
#include "kernel/generic/orthogonal/iteration.h"

/* The length of (x, 1), without overflow. */
INLINE real length_with_one(real x) {
    const real size = real_magnitude(x), ratio = size > 1 ? 1 / size : size;
    return greater(size, 1) * root_of(1 + ratio * ratio);
}

/* How far below the last entry of a block of two its nearer eigenvalue lies. */
INLINE real shift_of(real before, real beside, real last) {
    const real ratio = (before - last) / (2 * beside);
    return beside / (ratio + with_sign_of(length_with_one(ratio), ratio));
}

static void sweep_with_rotations(path p, ptrdiff_t steps, rotation *out) {
    real *d = p.d, *e = p.e;
    const ptrdiff_t step = p.step, last = steps * step;
    real f = *d - d[last] + shift_of(d[last - step], e[last - step], d[last]), moved = 0;
    real unwanted, *behind = &unwanted;
    for (rotation by = {1, 1}; steps > 0; steps--, d += step, e += step) {
        const real kept = by.c * *e;
        const turn t = find_turn(f, by.s * *e);
        *out++ = by = t.by;
        *behind = t.r;
        behind = e;
        const real entry = *d - moved, mixed = (d[step] - entry) * by.s + 2 * by.c * kept;
        moved = by.s * mixed;
        *d = entry + moved;
        f = by.c * mixed - kept;
    }
    *d -= moved;
    *behind = f;
}

/* Of a block of two, given the square of the entry beside its diagonal. */
INLINE real quick_shift(real before, real square, real last) {
    const real half = (before - last) / 2;
    return last - square / (half + with_sign_of(root_of(half * half + square), half));
}

/* The rotation drops out of the next f, which takes only the reciprocal of a sum of squares. */
static void sweep_quickly(path p, ptrdiff_t steps, rotation *out) {
    const real least = LEAST_ROOT; /* of that sum: then no cube that matters underflows */
    real *d = p.d, *e = p.e;
    const ptrdiff_t step = p.step, last = steps * step;
    real f = *d - quick_shift(d[last - step], e[last - step] * e[last - step], d[last]), entry = *d;
    real unwanted, *behind = &unwanted, sine_squared = 1;
    for (rotation by = {1, 1}; steps > 0; steps--, d += step, e += step) {
        const real g = by.s * *e, kept = by.c * *e, gap = d[step] - entry;
        const real f_squared = f * f, g_squared = sine_squared * (*e * *e), sum = f_squared + g_squared;
        real moved;
        if (LIKELY(sum > least)) {
            const real over_sum = 1 / sum;
            const turn t = turn_of_length(f, g, root_of(sum));
            by = t.by;
            *behind = t.r;
            sine_squared = g * g * over_sum;
            moved = (gap * g_squared + (2 * f * kept) * g) * over_sum;
            f = (gap * f * g + (f_squared - g_squared) * kept) * over_sum;
        } else {
            const turn t = KERNEL(find_faint_turn)(f, g);
            const real mixed = gap * t.by.s + 2 * t.by.c * kept;
            by = t.by;
            *behind = t.r;
            sine_squared = by.s * by.s;
            moved = by.s * mixed;
            f = by.c * mixed - kept;
        }
        *out++ = by;
        behind = e;
        *d = entry + moved;
        entry = d[step] - moved;
    }
    *d = entry;
    *behind = f;
}

/* The next pivot's square is gamma squared over c squared. Unless a product would underflow, both divisions
   are made at once. */
static void sweep_on_squares(path p, ptrdiff_t steps) {
    const real least = REAL_LIMIT(MIN) / (ROUNDOFF * ROUNDOFF);
    real *d = p.d, *e = p.e;
    const ptrdiff_t step = p.step, last = steps * step;
    const real shift = quick_shift(d[last - step], e[last - step], d[last]);
    real gamma = *d - shift, pivot = gamma * gamma, sine = 0, old_pivot = 1, old_sum = 1;
    real unwanted, *behind = &unwanted;
    for (; steps > 0; steps--, d += step, e += step) {
        const real square = *e, sum = pivot + square, entry = d[step], old_gamma = gamma;
        const real product = pivot * (entry - shift) - square * old_gamma;
        real next;
        *behind = sine * sum;
        behind = e;
        sine = square / sum;
        if (LIKELY(lesser(pivot, real_magnitude(product)) > least)) {
            gamma = product / sum;
            next = gamma * (product / pivot);
        } else {
            /* A pivot that has lost digits to underflow no longer matches gamma, so it must cancel out. */
            const real cosine = pivot / sum, own = cosine * (entry - shift), carried = sine * old_gamma;
            gamma = own - carried;
            next =
                lesser(pivot, cosine) > REAL_LIMIT(MIN) / ROUNDOFF
                    ? gamma * (gamma / cosine)
                    : greater((own - 2 * carried) * (entry - shift) + old_pivot / old_sum * sine * square, 0);
        }
        *d = old_gamma + (entry - gamma);
        old_pivot = pivot, old_sum = sum, pivot = next;
    }
    *d = shift + gamma;
    *behind = sine * pivot;
}

/* The block of two at d becomes its eigenvalues, with the larger in size first. */
static void solve_pair(real *d, real beside, ptrdiff_t index, agenda *vectors, bool is_quick) {
    const real sum = d[0] + d[1], gap = d[0] - d[1], twice = 2 * beside;
    const real most = greater(real_magnitude(gap), real_magnitude(twice)),
               ratio = is_quick ? 0 : lesser(real_magnitude(gap), real_magnitude(twice)) / most,
               length = is_quick ? root_of(gap * gap + twice * twice) : most * root_of(1 + ratio * ratio);
    const bool is_first_larger = real_magnitude(d[0]) > real_magnitude(d[1]);
    const real major = d[!is_first_larger], minor = d[is_first_larger];
    const real outer = (sum + with_sign_of(length, sum + 0)) / 2;
    d[0] = outer;
    d[1] = sum == 0 ? -outer : major / outer * minor - beside / outer * beside;
    if (!vectors)
        return;
    /* (-twice, far) is an eigenvector. Its larger entry is made positive, and in a tie its first. */
    const real far = gap + with_sign_of(length, gap + 0);
    const real norm = with_sign_of(root_of(far * far + twice * twice),
                                   real_magnitude(far) > real_magnitude(twice) ? far : -twice);
    const real x = -twice / norm, y = far / norm;
    const bool is_of_inner = (sum < 0) == (gap < 0);
    const real c[] = {x, -y}, s[] = {y, x};
    *add_task(vectors, SWEEP, index, index + 1) = (rotation){c[is_of_inner], s[is_of_inner]};
}

typedef struct {
    const diagonals *t;
    agenda *vectors;
    ptrdiff_t sweeps_left;
    bool is_quick, is_complex;
} progress;

/* How many entries from p's first on hang together. The entry of e that ends them becomes 0. */
INLINE ptrdiff_t unreduced_steps(path p, ptrdiff_t most, bool has_squares) {
    for (ptrdiff_t i = 0; i < most; i++, p.d += p.step, p.e += p.step) {
        const real square = has_squares ? *p.e : *p.e * *p.e;
        if (square <=
            ROUNDOFF * ROUNDOFF * real_magnitude(*p.d) * real_magnitude(p.d[p.step]) + REAL_LIMIT(MIN)) {
            *p.e = 0;
            return i;
        }
    }
    return most;
}

/* Eigenvalues appear at `end`, which moves on until it has passed `other`. */
static void converge(progress *so_far, ptrdiff_t end, ptrdiff_t other) {
    const diagonals *const t = so_far->t;
    agenda *const vectors = so_far->vectors;
    const ptrdiff_t inward = other > end ? 1 : -1;
    while ((other - end) * inward > 0) {
        const path back = path_between(t, end, other);
        const ptrdiff_t steps = unreduced_steps(back, (other - end) * inward, !vectors),
                        start = end + steps * inward;
        if (steps > 1) {
            if (so_far->sweeps_left-- <= 0)
                return;
            if (vectors)
                (so_far->is_quick ? sweep_quickly : sweep_with_rotations)(
                    path_between(t, start, end), steps, add_task(vectors, SWEEP, start, end));
            else
                sweep_on_squares(path_between(t, start, end), steps);
            continue;
        }
        if (steps == 1) {
            const ptrdiff_t index = smaller(start, end);
            solve_pair((real *)(void *)t->d + index, vectors ? *back.e : root_of(*back.e), index, vectors,
                       so_far->is_quick || !vectors);
            *back.e = 0;
        }
        end = start + inward;
    }
}

static void scale_block(real *d, real *e, ptrdiff_t first, ptrdiff_t last, real by) {
    for (ptrdiff_t i = first; i < last; i++)
        d[i] *= by, e[i] *= by;
    d[last] *= by;
}

static COLD real largest_row_sum(const real *d, const real *e, ptrdiff_t first, ptrdiff_t last) {
    real largest = 0;
    for (ptrdiff_t i = first; i <= last; i++)
        largest = greater(largest, real_magnitude(d[i]) + (i < last ? real_magnitude(e[i]) : 0) +
                                       (i > first ? real_magnitude(e[i - 1]) : 0));
    return largest;
}

/* The reference raises a fainter block to this size, and how that rounds can decide signs. Its real routines
 * measure the largest entry, and its complex ones the largest sum of a row. */
#define FAINT_SIZE (LEAST_ROOT / (ROUNDOFF * ROUNDOFF))

/* Otherwise a block is scaled exactly, unless its cubes are far from both ends of the range as it is. */
static void solve_block(progress *so_far, ptrdiff_t first, ptrdiff_t last, real size) {
    real *const d = (real *)(void *)so_far->t->d, *const e = (real *)(void *)so_far->t->e;
    const bool may_raise =
        size < FAINT_SIZE && size >= REAL_LIMIT(MIN) && so_far->vectors && !so_far->is_quick;
    const real norm = may_raise && so_far->is_complex ? largest_row_sum(d, e, first, last) : size;
    const bool is_raised = may_raise && norm < FAINT_SIZE,
               scales = size < (real)0x1p-10 || size > (real)0x1p20;
    if (scales)
        scale_block(d, e, first, last, is_raised ? FAINT_SIZE / norm : 1 / power_below(size));
    for (ptrdiff_t i = first; i < last && !so_far->vectors; i++)
        e[i] *= e[i];
    const bool is_last_smaller = real_magnitude(d[last]) < real_magnitude(d[first]);
    converge(so_far, is_last_smaller ? last : first, is_last_smaller ? first : last);
    if (scales)
        scale_block(d, e, first, last, is_raised ? norm / FAINT_SIZE : power_below(size));
}

/* The first test spares most entries the roots. */
INLINE bool is_negligible(real beside, real x, real y) {
    x = real_magnitude(x), y = real_magnitude(y), beside = real_magnitude(beside);
    return beside <= greater(x, y) * 2 * ROUNDOFF && beside <= root_of(x) * root_of(y) * ROUNDOFF;
}

/* Insertion takes fewer steps than selection, but each value costs it a wrongly predicted branch. */
enum { FEW_VALUES = 16 };

static void sort_by_insertion(real *d, ptrdiff_t n) {
    for (ptrdiff_t i = 1; i < n; i++) {
        const real value = d[i];
        ptrdiff_t place = i;
        for (; place > 0 && d[place - 1] > value; place--)
            d[place] = d[place - 1];
        d[place] = value;
    }
}

ptrdiff_t KERNEL(iterate_tridiagonal)(const diagonals *t, agenda *vectors, bool is_quick, bool is_complex) {
    enum { SWEEPS_PER_VALUE = 30 };
    real *const d = (real *)(void *)t->d, *const e = (real *)(void *)t->e;
    progress so_far = {t, vectors, SWEEPS_PER_VALUE * t->n, is_quick, is_complex};
    for (ptrdiff_t first = 0, last; first < t->n; first = last + 1) {
        real size = real_magnitude(d[first]);
        for (last = first; last < t->n - 1 && !is_negligible(e[last], d[last], d[last + 1]); last++)
            size = greater(size, greater(real_magnitude(e[last]), real_magnitude(d[last + 1])));
        if (last < t->n - 1)
            e[last] = 0;
        if (last > first)
            solve_block(&so_far, first, last, size);
        if (so_far.sweeps_left < 0)
            return count_unconverged(t);
    }
    if (vectors || t->n <= FEW_VALUES)
        KERNEL(select_to_front)(d, t->n, 1, (agenda *[]){vectors, NULL});
    else
        sort_by_insertion(d, t->n);
    return 0;
}
