/* Checks each operation of kernel/element.h and kernel/simd/ that computes, selects or reduces, against C's
   own arithmetic. Compiled for each instruction set, type and width. */
#include "kernel/simd/lanes.h"
#include "variant.h"

#include <complex.h>
#include <fenv.h>

typedef double complex exact;

static exact exact_of(element x) { return element_re(x) + element_im(x) * I; }
static exact entry(vec v, int i) { return v[i * PARTS] + (IS_COMPLEX ? v[i * PARTS + PARTS - 1] : 0) * I; }
static double size_of(exact x) { return __builtin_fabs(creal(x)) + __builtin_fabs(cimag(x)); }

static vec random_vector(void) {
    vec v = {0};
    for (int i = 0; i < VECTOR_REALS; i++)
        v[i] = (real)small_integer();
    return v;
}

static void check_elements(element x, element y, element z) {
    const exact a = exact_of(x), b = exact_of(y), c = exact_of(z);
    EXPECT(exact_of(element_add(x, y)) == a + b);
    EXPECT(exact_of(element_negate(x)) == -a);
    EXPECT(exact_of(element_conjugate(x)) == conj(a));
    EXPECT(exact_of(element_scale(x, 3)) == 3 * a);
    EXPECT(exact_of(element_multiply(x, y)) == a * b);
    EXPECT(exact_of(element_multiply_add(x, y, z)) == a * b + c);
    EXPECT(element_size(x) == size_of(a));
    EXPECT(element_is_zero(x) == (a == 0));

    scalar stored = scalar_of(99);
    element_store((char *)&stored, x);
    EXPECT(exact_of(element_of_scalar(&stored)) == a && exact_of(element_at((const char *)&stored)) == a);
}

/* Both are scaled alike, to the very ends of the range. */
static void check_division(element x, element y) {
    const real scales[] = {1, (real)0.5 / REAL_LIMIT(MIN), REAL_LIMIT(TRUE_MIN)};
    const exact quotient = exact_of(x) / exact_of(y);
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        const element top = element_scale(x, scales[i]), bottom = element_scale(y, scales[i]);
        feclearexcept(FE_ALL_EXCEPT);
        const exact found = exact_of(element_divide(top, bottom));
        EXPECT(size_of(found - quotient) <= 4 * REAL_LIMIT(EPSILON) * size_of(quotient));
        EXPECT(!fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO));
    }
    const element huge = element_scale(x, scales[1]), tiny = element_scale(x, scales[2]),
                  two = element_of(2, 0);
    EXPECT(exact_of(element_divide(huge, two)) == exact_of(element_scale(huge, (real)0.5)));
    EXPECT(exact_of(element_divide(tiny, element_of(0.5, 0))) == exact_of(element_scale(tiny, 2)));
}

static void check_arithmetic(vec a, vec b, vec c) {
    scalar by = scalar_of(0);
    element_store((char *)&by, vec_element(b, 0));
    for (int i = 0; i < LANES; i++) {
        const exact x = entry(a, i), y = entry(b, i), z = entry(c, i);
        EXPECT(entry(vec_conjugate(a), i) == conj(x));
        EXPECT(entry(vec_scale(a, vec_factor_of(&by)), i) == x * entry(b, 0));
        EXPECT(entry(vec_scale_add(a, vec_factor_by_lane(b), c), i) == x * y + z);
        EXPECT(!IS_COMPLEX || entry(vec_times_i(a), i) == x * I);
    }
    for (int i = 0; i < VECTOR_REALS; i++) {
        EXPECT(vec_abs(a)[i] == (a[i] < 0 ? -a[i] : a[i]));
        EXPECT(vec_sizes(a)[i] == size_of(entry(a, i / PARTS)));
        EXPECT(vec_max(a, b)[i] == (a[i] > b[i] ? a[i] : b[i]));
        EXPECT(vec_sqrt(a * a)[i] == vec_abs(a)[i]);
    }
}

static void check_masks(vec a, vec b) {
    lane_set below = 0, equal = 0;
    for (int i = 0; i < VECTOR_REALS; i++) {
        below |= (lane_set)(a[i] < b[i]) << i;
        equal |= (lane_set)(a[i] == b[i]) << i;
        EXPECT(vec_select(a < b, a, b)[i] == (a[i] < b[i] ? a[i] : b[i]));
        EXPECT(vec_keep(a < b, a)[i] == (a[i] < b[i] ? a[i] : 0));
        EXPECT(mask_any(LANE_NUMBERS == i) && !mask_all(LANE_NUMBERS != i));
    }
    EXPECT(lanes_of(a < b) == below && lanes_equal(a, b) == equal);
    EXPECT(!mask_any(a > 9) && mask_all(a <= 9));

    const int count = small_integer() + small_integer() + 8;
    for (int i = 0; i < VECTOR_REALS; i++) {
        EXPECT(mask_first(count)[i] == -(i < count));
        EXPECT(mask_last(count)[VECTOR_REALS - 1 - i] == -(i < count));
    }
}

static void check_moves(vec a) {
    const char *reversed[LANES];
    for (int i = 0; i < LANES; i++)
        reversed[i] = (const char *)&a + (LANES - 1 - i) * ELEMENT_BYTES;
    for (int i = 0; i < LANES; i++) {
        EXPECT(exact_of(vec_element(a, i)) == entry(a, i));
        EXPECT(entry(vec_of_elements(reversed), i) == entry(a, LANES - 1 - i));
        vec stored = vec_splat(99);
        vec_store_lane((char *)&stored, a, i);
        for (int j = 0; j < LANES; j++) {
            EXPECT(entry(stored, j) == (j == 0 ? entry(a, i) : entry(vec_splat(99), 0)));
            EXPECT(entry(vec_splat_lane(a, i), j) == entry(a, i));
            EXPECT(entry(vec_splat_element(reversed[i]), j) == entry(a, LANES - 1 - i));
        }
    }
    for (int i = 0; i < VECTOR_REALS; i++) {
        EXPECT(vec_exchange(a, VECTOR_REALS / 2)[i] == a[i ^ VECTOR_REALS / 2]);
        EXPECT(vec_dup(a, 0)[i] == a[i & ~1] && vec_dup(a, 1)[i] == a[i | 1]);
    }
}

static void check_reductions(const vec v[4]) {
    exact sum = 0;
    int pivot = 0;
    for (int i = 0; i < LANES; i++) {
        sum += entry(v[0], i);
        pivot = size_of(entry(v[0], i)) > size_of(entry(v[0], pivot)) ? i : pivot;
    }
    EXPECT(exact_of(vec_sum(v[0])) == sum);
    EXPECT(vec_first_largest(vec_sizes(v[0])) == pivot);
    EXPECT(vec_first_largest(vec_splat((real)__builtin_nanf(""))) < LANES);

    for (int j = 0; j < BLOCK_REALS; j++) {
        real total = 0, largest = v[j][0];
        for (int i = 0; i < VECTOR_REALS; i++) {
            total += v[j][i];
            largest = v[j][i] > largest ? v[j][i] : largest;
        }
        EXPECT(vec_totals(v)[j] == total);
        EXPECT(mask_all(vec_largest(v[j]) == largest));
    }
}

static void check(void) {
    const vec v[] = {random_vector(), random_vector(), random_vector(), random_vector()};
    const element x = vec_element(v[0], 0), y = vec_element(v[1], 0);
    check_elements(x, y, vec_element(v[2], 0));
    if (!element_is_zero(y))
        check_division(x, y);
    check_arithmetic(v[0], v[1], v[2]);
    check_masks(v[0], v[1]);
    check_moves(v[0]);
    check_reductions(v);
}

static const variant own = {QUOTE(BRISK_ISA), QUOTE(BRISK_LETTER), BRISK_VECTOR_BYTES, check};
static const variant *const listed LISTED = &own;
