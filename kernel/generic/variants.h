/* Names for the many compilations of one generic source. The build defines BRISK_ISA, and BRISK_WIDEST_BYTES
   for the instruction set's full vector. */
#ifndef BRISK_VARIANTS_H
#define BRISK_VARIANTS_H

/* For example brisk_avx2_d_gemm_dots. */
#define KERNEL(name) JOIN(JOIN(brisk_, BRISK_ISA, _), BRISK_LETTER, _##name)

/* For a kernel that is built "in few registers". It gains nothing from AVX-512, which takes AVX2's. */
#define LESSER_KERNEL(name) JOIN(JOIN(brisk_, BRISK_LESSER_ISA, _), BRISK_LETTER, _##name)

/* The same, for the type of an element's parts. */
#if BRISK_REAL_BYTES == 4
#define REAL_KERNEL(name) JOIN(brisk_, BRISK_LESSER_ISA, _s_##name)
#else
#define REAL_KERNEL(name) JOIN(brisk_, BRISK_LESSER_ISA, _d_##name)
#endif

/* In a file that is compiled once per vector width: for example brisk_avx2_d_gemm_tiles_16. */
#define KERNEL_OF_WIDTH(name) JOIN(KERNEL(name), _, BRISK_VECTOR_BYTES)

/* The table `name` of the narrowest vector that holds `bytes`. */
#if BRISK_WIDEST_BYTES == 64
#define NARROWEST(name, bytes)                                                                               \
    ((bytes) > 32 ? KERNEL(name##_64) : (bytes) > 16 ? KERNEL(name##_32) : KERNEL(name##_16))
#elif BRISK_WIDEST_BYTES == 32
#define NARROWEST(name, bytes) ((bytes) > 16 ? KERNEL(name##_32) : KERNEL(name##_16))
#else
#define NARROWEST(name, bytes) KERNEL(name##_16)
#endif

/* The kernel `name` of the widest vector that `bytes`, at least 16, fill. */
#define WIDEST(name, bytes) NARROWEST(name, (bytes) / 2 + 1)

/* The same for a kernel that is built for every vector width, in few registers. */
#if BRISK_WIDEST_BYTES == 64
#define WIDEST_SHARED(name, bytes)                                                                           \
    ((bytes) >= 64 ? KERNEL(name##_64) : (bytes) >= 32 ? LESSER_KERNEL(name##_32) : LESSER_KERNEL(name##_16))
#else
#define WIDEST_SHARED WIDEST
#endif

/* Applies X(argument, n) to every n that a tile's columns or a vector's lanes can number. */
// clang-format off
#define FOR_1_TO_16(X, arg) \
    X(arg, 1) X(arg, 2) X(arg, 3) X(arg, 4) X(arg, 5) X(arg, 6) X(arg, 7) X(arg, 8) \
    X(arg, 9) X(arg, 10) X(arg, 11) X(arg, 12) X(arg, 13) X(arg, 14) X(arg, 15) X(arg, 16)
// clang-format on

#endif
