/* A device's pow may be 2 units off in the last place, even where the power is a number of the type, such as
   3 to the 1. The host's is exact there, so such powers are found by operations that are checked for
   rounding.

   The includer provides `real`, ELEMENT and type-generic mathematics. */
#ifndef BRISK_CUDA_POWER_H
#define BRISK_CUDA_POWER_H

#include <float.h>

/* Beyond this, even a power of 2 is out of range. */
enum { LARGEST_EXACT_EXPONENT = 1100 };

/* Sets *product, and tells whether it is a b without rounding. */
ELEMENT bool multiplies_exactly(real *product, real a, real b) {
    *product = a * b;
    return fma(a, b, -*product) == 0;
}

/* x to the y if that is a number of the type, or the reciprocal of one; or else `rounded`. */
ELEMENT real exact_power_or(real x, real y, real rounded) {
    if (x == 1)
        return 1;
    if (x == 0 || !(fabs(y) <= (real)LARGEST_EXACT_EXPONENT))
        return rounded;
    while (y != trunc(y)) {
        const real root = sqrt(x);
        if (fma(root, root, -x) != 0)
            return rounded;
        x = root;
        y *= 2;
    }
    if (y < 0 && fma(1 / x, x, (real)-1) == 0) {
        x = 1 / x;
        y = -y;
    }
    real power = 1;
    for (int bits = (int)fabs(y); bits > 0; bits /= 2)
        if ((bits % 2 && !multiplies_exactly(&power, power, x)) ||
            (bits > 1 && !multiplies_exactly(&x, x, x)))
            return rounded;
    /* Rounding goes unseen in a subnormal product, and its reciprocal would magnify it. */
    return y >= 0                                                               ? power
           : fabs(power) >= (sizeof(real) == sizeof(float) ? FLT_MIN : DBL_MIN) ? 1 / power
                                                                                : rounded;
}

#endif
