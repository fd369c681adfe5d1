/* The table of one instruction set. */
#include "kernel/kernel.h"
#include "shapes.h"

#define OF_ISA(name) JOIN(brisk_, BRISK_ISA, _##name)

extern const gemm_kernels OF_ISA(s_gemm), OF_ISA(d_gemm), OF_ISA(c_gemm), OF_ISA(z_gemm);

extern const transpose_kernels OF_ISA(s_transpose), OF_ISA(d_transpose), OF_ISA(c_transpose),
    OF_ISA(z_transpose);

extern const conv_kernels OF_ISA(s_conv), OF_ISA(d_conv);

#define REAL_TYPES(X, name) X(name, s, TYPE_S) X(name, d, TYPE_D)
#define ALL_TYPES(X, name) REAL_TYPES(X, name) X(name, c, TYPE_C) X(name, z, TYPE_Z)

#define DECLARE(name, letter, type) INTERNAL name##_kernel OF_ISA(letter##_##name);
#define DECLARE_EACH(name, types) types(DECLARE, name)
#define LIST(name, letter, type) [type].name = OF_ISA(letter##_##name),
#define LIST_EACH(name, types) types(LIST, name)

ROUTINE_KERNELS(DECLARE_EACH)

const kernel_table OF_ISA(kernels) = {
    .name = QUOTE(BRISK_ISA),
    .is_vector = IS_VECTOR_ISA,
    .is_timed_large = IS_TIMED_LARGE,
    .gemm = {&OF_ISA(s_gemm), &OF_ISA(d_gemm), &OF_ISA(c_gemm), &OF_ISA(z_gemm)},
    .transpose = {&OF_ISA(s_transpose), &OF_ISA(d_transpose), &OF_ISA(c_transpose), &OF_ISA(z_transpose)},
    .conv = {&OF_ISA(s_conv), &OF_ISA(d_conv)},
    .of = {ROUTINE_KERNELS(LIST_EACH)},
};
