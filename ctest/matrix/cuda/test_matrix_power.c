/* The device's exact powers, compiled for the host. The build defines REAL. */
#include "../../support/harness.h"

#include <tgmath.h>

typedef REAL real;
#define ELEMENT static
#include "kernel/cuda/power.h"

static const bool is_single = sizeof(real) == sizeof(float);
static const real unknown = -12345;

static void expect_power(real x, real y, real expected) {
    const real found = exact_power_or(x, y, unknown);
    if (found != expected)
        fail_msg("%a to the %a gives %a, not %a", (double)x, (double)y, (double)found, (double)expected);
}

static void a_power_that_the_type_holds_is_exact(void **state) {
    for (int base = 2; base < 200; base++) {
        for (int64_t y = 1, whole = base; whole < INT64_C(1) << (is_single ? 24 : 53); y++, whole *= base) {
            const real power = whole;
            expect_power(base, y, power);
            expect_power(-base, y, y % 2 ? -power : power);
            expect_power(base, -y, 1 / power);
            expect_power(base * base, (real)y / 2, power);
            expect_power((real)base / 4, y, ldexp(power, -2 * y));
        }
    }
    expect_power(81, (real)0.75, 27);
    const int lowest = is_single ? -149 : -1074, highest = is_single ? 127 : 1023;
    for (int y = lowest; y <= highest; y++) {
        expect_power(2, y, ldexp((real)1, y));
        expect_power((real)0.25, (real)-y / 2, ldexp((real)1, y));
    }
}

static void any_other_is_left_to_pow_or_as_good(void **state) {
    const real special[] = {0, -0.0F, 1, -1, 2, -2, 0.5F, -0.5F, 1e30F, 1e-30F, INFINITY, -INFINITY, NAN};
    const int count = COUNT_OF(special), range = is_single ? 150 : 1075;
    for (int i = 0; i < 300000; i++) {
        real x = ldexp((real)random_between(-999, 999), random_between(-range, range) / random_between(1, 6));
        real y = (real)random_between(-20, 20) / 4;
        if (i < count * count) {
            x = special[i / count];
            y = special[i % count];
        }
        const real expected = pow(x, y), found = exact_power_or(x, y, expected);
        if (isnan(expected) ? !isnan(found)
                            : nextafter(found, expected) != expected || !signbit(found) != !signbit(expected))
            fail_msg("%a to the %a gives %a, not %a", (double)x, (double)y, (double)found, (double)expected);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_power_that_the_type_holds_is_exact),
                                       cmocka_unit_test(any_other_is_left_to_pow_or_as_good)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
