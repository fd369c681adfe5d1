/* The families of names under which programs call us. */
#ifndef BRISK_NAMES_H
#define BRISK_NAMES_H

/* The OpenBLAS in PyPI's SciPy has the prefix scipy_. That in its NumPy also has 64-bit integers, and the
   suffix 64_. */
typedef enum { STANDARD_NAMES, WHEEL_NAMES, WIDE_WHEEL_NAMES, FAMILY_COUNT } name_family;

#endif
