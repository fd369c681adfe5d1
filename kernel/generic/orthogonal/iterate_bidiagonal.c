/* Demmel and Kahan's QR iteration, which finds even the least singular value to a small relative error. */
/* Built for: real types, in few registers. */
#include "kernel/generic/orthogonal/iteration.h"

/* The relative change of a value that dropping an entry may cause. */
#define TOLERANCE (ROUNDOFF * (REAL_BYTES == 4 ? 10 : (real)98.70149282610821))

/* For values alone the reference has another iteration, which leaves a cluster more exact than that. */
INLINE real tolerance_of(const svd_options *o) { return o->left ? TOLERANCE : 2 * ROUNDOFF; }

/* The lesser singular value of a block of two with the diagonal x and y. */
static real shift_of(real x, real beside, real y) {
    x = real_magnitude(x), y = real_magnitude(y), beside = real_magnitude(beside);
    const real minor = lesser(x, y), major = greater(x, y);
    if (minor == 0)
        return 0;
    const real sum = 1 + minor / major, gap = (major - minor) / major;
    if (beside < major) {
        const real ratio = beside / major;
        return minor * (2 / (root_of(sum * sum + ratio * ratio) + root_of(gap * gap + ratio * ratio)));
    }
    const real ratio = major / beside, wide = sum * ratio, narrow = gap * ratio;
    return 2 * (minor * (1 / (root_of(1 + wide * wide) + root_of(1 + narrow * narrow))) * ratio);
}

/* The same, for a block that takes a shift and has an entry above this. None of its squares underflows. */
#define LEAST_QUICK (REAL_BYTES == 4 ? (real)0x1p-30 : (real)0x1p-400)

INLINE real quick_shift(real x, real beside, real y) {
    x = real_magnitude(x), y = real_magnitude(y);
    const real square = beside * beside;
    return 2 * x * y / (root_of((x + y) * (x + y) + square) + root_of((x - y) * (x - y) + square));
}

/* A block of two, [x beside; 0 y] with |x| >= |y|, is left' [major 0; 0 minor] right. The values have signs.
 */
typedef struct {
    real major, minor;
    rotation left, right;
} pair_svd;

static pair_svd svd_of_pair(real x, real beside, real y) {
    if (real_magnitude(x) < ROUNDOFF * real_magnitude(beside))
        return (pair_svd){beside, x / beside * y, {1, y / beside}, {x / beside, 1}};
    /* In units of x, `far` and `near` are the sum and the difference of the two values' sizes. */
    const real slope = beside / x, gap = (real_magnitude(x) - real_magnitude(y)) / real_magnitude(x),
               sum = 2 - gap;
    const real far = root_of(sum * sum + slope * slope),
               near = gap == 0 ? real_magnitude(slope) : root_of(gap * gap + slope * slope);
    const real growth = (far + near) / 2;
    const real tangent =
        (slope / (far + sum) + (gap == 0 ? with_sign_of(1, slope) : slope / (near + gap))) * (1 + growth);
    const real length = root_of(tangent * tangent + 4);
    const rotation right = {2 / length, tangent / length};
    return (pair_svd){
        x * growth, y / growth, {(right.c + right.s * slope) / growth, y / x * right.s / growth}, right};
}

static void solve_pair(real *d, real beside, ptrdiff_t index, const svd_options *o) {
    const bool is_mirrored = real_magnitude(d[1]) > real_magnitude(d[0]);
    const pair_svd p = svd_of_pair(d[is_mirrored], beside, d[!is_mirrored]);
    d[0] = p.major;
    d[1] = p.minor;
    if (!o->left)
        return;
    const rotation left[] = {p.left, {p.right.s, p.right.c}}, right[] = {p.right, {p.left.s, p.left.c}};
    *add_task(o->left, SWEEP, index, index + 1) = left[is_mirrored];
    *add_task(o->right, SWEEP, index, index + 1) = right[is_mirrored];
}

/* In each step of a sweep, one rotation makes a bulge and the other chases it. They are listed if `stride`
 * is 1.
 */
typedef struct {
    rotation *making, *chasing;
    ptrdiff_t stride;
} sweep_output;

/* It subtracts nothing. */
static void sweep_without_shift(path p, ptrdiff_t steps, sweep_output out) {
    real *d = p.d, *e = p.e, unwanted, *behind = &unwanted;
    rotation making = {1, 0}, chasing = {1, 0};
    for (; steps > 0;
         steps--, d += p.step, e += p.step, out.making += out.stride, out.chasing += out.stride) {
        const turn first = find_turn(*d * making.c, *e);
        *out.making = making = first.by;
        *behind = chasing.s * first.r;
        behind = e;
        const turn second = find_turn(chasing.c * first.r, d[p.step] * making.s);
        *out.chasing = chasing = second.by;
        *d = second.r;
    }
    const real last = *d * making.c;
    *d = last * chasing.c;
    *behind = last * chasing.s;
}

/* Both turns of a step, where the second does not wait for the first: its direction does not depend on the
   length of (f, g). The block's entries are near `unit`. Returns false if a square would underflow. */
INLINE bool find_both_turns(real f, real g, real entry, real beside, real next, real unit, turn *both) {
    const real over_unit = 1 / unit, x = f * over_unit * entry + g * over_unit * beside,
               y = g * (next * over_unit);
    const real first = f * f + g * g, second = x * x + y * y;
    if (!LIKELY(lesser(first, second) > REAL_LIMIT(MIN) / ROUNDOFF))
        return false;
    both[0] = turn_of_length(f, g, root_of(first));
    both[1] = turn_of_length(x, y, root_of(second));
    both[1].r = both[1].r * unit / both[0].r;
    return true;
}

INLINE void sweep_with_shift(path p, ptrdiff_t steps, real shift, bool is_quick, real unit,
                             sweep_output out) {
    real *d = p.d, *e = p.e, unwanted, *behind = &unwanted;
    real f = (real_magnitude(*d) - shift) * (with_sign_of(1, *d) + shift / *d), g = *e, entry = *d,
         beside = *e;
    for (;; d += p.step, e += p.step, out.making += out.stride, out.chasing += out.stride) {
        const real next = d[p.step];
        turn both[2];
        if (!is_quick || !find_both_turns(f, g, entry, beside, next, unit, both)) {
            both[0] = find_turn(f, g);
            both[1] = find_turn(both[0].by.c * entry + both[0].by.s * beside, both[0].by.s * next);
        }
        const rotation making = both[0].by, chasing = both[1].by;
        *out.making = making;
        *out.chasing = chasing;
        *behind = both[0].r;
        behind = e;
        *d = both[1].r;
        const real turned = making.c * beside - making.s * entry, below = making.c * next;
        f = chasing.c * turned + chasing.s * below;
        entry = chasing.c * below - chasing.s * turned;
        if (--steps == 0)
            break;
        g = chasing.s * e[p.step];
        beside = chasing.c * e[p.step];
    }
    d[p.step] = entry;
    *behind = f;
}

/* A bound on the least singular value, from a pass along the path. It stops at an entry of e that is
   under `tolerance` times that bound, makes it 0, and returns a negative number. */
static real least_value_with_care(path p, ptrdiff_t steps, real tolerance) {
    real bound = real_magnitude(*p.d), least = bound;
    for (; steps > 0 && bound != 0; steps--, p.d += p.step, p.e += p.step) {
        const real beside = real_magnitude(*p.e);
        if (beside < tolerance * bound) {
            *p.e = 0;
            return -1;
        }
        bound = real_magnitude(p.d[p.step]) * (bound / (bound + beside));
        least = lesser(least, bound);
    }
    return least;
}

/* The same by the bound's reciprocal, so that no division waits for another, while that is far from overflow.
 */
INLINE real least_value(path given, ptrdiff_t steps, real tolerance) {
    const real far = REAL_BYTES == 4 ? (real)0x1p38 : (real)0x1p290;
    real growth = 1, most = 0;
    for (path p = given;; p.d += p.step, p.e += p.step) {
        if (!LIKELY(real_magnitude(*p.d) * far > growth))
            return least_value_with_care(given, steps, tolerance);
        const real over_bound = growth * (1 / real_magnitude(*p.d));
        most = greater(most, over_bound);
        if (p.d == given.d + steps * p.step)
            return 1 / most;
        const real ratio = real_magnitude(*p.e) * over_bound;
        if (ratio < tolerance) {
            *p.e = 0;
            return -1;
        }
        growth = 1 + ratio;
    }
}

/* Drops an entry of an unreduced block, whose largest is `size`, or else sweeps it and returns true. */
static bool advance(const diagonals *b, const svd_options *o, ptrdiff_t from, ptrdiff_t to, real size) {
    const path p = path_between(b, from, to);
    const ptrdiff_t last = to - from, steps = last * p.step;
    if (real_magnitude(p.e[last - p.step]) <= tolerance_of(o) * real_magnitude(p.d[last])) {
        p.e[last - p.step] = 0;
        return false;
    }
    const real least = least_value(p, steps, tolerance_of(o));
    if (least < 0)
        return false;
    rotation unwanted;
    sweep_output out = {&unwanted, &unwanted, 0};
    if (o->left)
        out = (sweep_output){add_task(from < to ? o->right : o->left, SWEEP, from, to),
                             add_task(from < to ? o->left : o->right, SWEEP, from, to), 1};
    /* A shift would spoil a value that is far below the largest, and one far below the first does nothing. */
    const bool may_shift = (real)b->n * TOLERANCE * (least / size) > ROUNDOFF;
    const bool is_quick = (o->is_quick || !o->left) && size > LEAST_QUICK;
    const real shift = !may_shift ? 0
                       : is_quick ? quick_shift(p.d[last - p.step], p.e[last - p.step], p.d[last])
                                  : shift_of(p.d[last - p.step], p.e[last - p.step], p.d[last]);
    if (!may_shift || (shift / *p.d) * (shift / *p.d) < ROUNDOFF)
        sweep_without_shift(p, steps, out);
    else if (is_quick)
        sweep_with_shift(p, steps, shift, true, power_below(size), out);
    else
        sweep_with_shift(p, steps, shift, false, 1, out);
    return true;
}

/* Works on the last unreduced block, towards the end that was the smaller when the block was first met. */
static bool converges(const diagonals *b, const svd_options *o) {
    enum { SWEEPS_PER_VALUE = 6 };
    real *const d = (real *)(void *)b->d, *const e = (real *)(void *)b->e;
    const real n = (real)b->n;
    const real negligible =
        greater(tolerance_of(o) * (least_value(path_between(b, 0, 1), b->n - 1, 0) / root_of(n)),
                SWEEPS_PER_VALUE * (n * (n * REAL_LIMIT(MIN))));
    ptrdiff_t steps_left = SWEEPS_PER_VALUE * b->n * b->n, old_first = -1, old_last = -1;
    bool goes_down = true;
    for (ptrdiff_t last = b->n - 1; last > 0;) {
        real size = real_magnitude(d[last]);
        ptrdiff_t first = last;
        for (; first > 0 && real_magnitude(e[first - 1]) > negligible; first--)
            size = greater(size, greater(real_magnitude(d[first - 1]), real_magnitude(e[first - 1])));
        if (first > 0)
            e[first - 1] = 0;
        if (last - first < 2) {
            if (last > first) {
                solve_pair(d + first, e[first], first, o);
                e[first] = 0;
            }
            last = first - 1;
            continue;
        }
        if (steps_left < 0)
            return false;
        if (first > old_last || last < old_first)
            goes_down = real_magnitude(d[first]) >= real_magnitude(d[last]);
        if (advance(b, o, goes_down ? first : last, goes_down ? last : first, size)) {
            real *const end = e + (goes_down ? last - 1 : first);
            *end = real_magnitude(*end) <= negligible ? 0 : *end;
            old_first = first, old_last = last;
            steps_left -= last - first;
        }
    }
    return true;
}

static void make_upper(real *d, real *e, ptrdiff_t n, agenda *left) {
    rotation *const out = add_task(left, SWEEP, 0, n - 1);
    for (ptrdiff_t i = 0; i < n - 1; i++) {
        const turn t = find_turn(d[i], e[i]);
        out[i] = t.by;
        d[i] = t.r;
        e[i] = t.by.s * d[i + 1];
        d[i + 1] *= t.by.c;
    }
}

ptrdiff_t KERNEL(iterate_bidiagonal)(const diagonals *b, const svd_options *o) {
    real *const d = (real *)(void *)b->d;
    const ptrdiff_t n = b->n;
    if (o->is_lower && o->left && n > 1)
        make_upper(d, (real *)(void *)b->e, n, o->left);
    if (n > 1 && !converges(b, o))
        return count_unconverged(b);
    const bool is_alone = n == 1 && o->is_for_gesdd;
    for (ptrdiff_t i = 0; i < n; i++) {
        if (o->left && (is_alone ? __builtin_signbit(d[i]) : d[i] < 0))
            add_task(is_alone ? o->left : o->right, NEGATE_COLUMN, i, i);
        d[i] = real_magnitude(d[i]);
    }
    agenda *const vectors[] = {o->left, o->right, NULL};
    KERNEL(select_to_back)(d, n, vectors);
    bool has_ties = false;
    for (ptrdiff_t i = 1; i < n; i++)
        has_ties |= d[i] == d[i - 1];
    if (has_ties && o->is_for_gesdd) {
        KERNEL(select_to_front)(d, n, 1, vectors);
        KERNEL(select_to_front)(d, n, -1, vectors);
    }
    return 0;
}
