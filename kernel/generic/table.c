/* The table of one instruction set. */
#include "kernel/kernel.h"
#include "shapes.h"

#define OF_ISA(name) JOIN(brisk_, BRISK_ISA, _##name)

extern const gemm_kernels OF_ISA(s_gemm), OF_ISA(d_gemm), OF_ISA(c_gemm), OF_ISA(z_gemm);

extern const transpose_kernels OF_ISA(s_transpose), OF_ISA(d_transpose), OF_ISA(c_transpose),
    OF_ISA(z_transpose);

extern const conv_kernels OF_ISA(s_conv), OF_ISA(d_conv);

#define OF_LESSER_ISA(name) JOIN(brisk_, BRISK_LESSER_ISA, _##name)

#define REALS(X, name, of) X(name, s, TYPE_S, of) X(name, d, TYPE_D, of)
#define ALL(X, name, of) REALS(X, name, of) X(name, c, TYPE_C, of) X(name, z, TYPE_Z, of)
#define REAL_TYPES(X, name) REALS(X, name, OF_ISA)
#define ALL_TYPES(X, name) ALL(X, name, OF_ISA)
#define REAL_IN_FEW_REGISTERS(X, name) REALS(X, name, OF_LESSER_ISA)
#define DOUBLES_IN_FEW_REGISTERS(X, name) X(name, d, TYPE_D, OF_LESSER_ISA)
#define IN_FEW_REGISTERS(X, name) ALL(X, name, OF_LESSER_ISA)

#define DECLARE(name, letter, type, of) INTERNAL name##_kernel of(letter##_##name);
#define DECLARE_EACH(name, types) types(DECLARE, name)
#define LIST(name, letter, type, of) [type].name = of(letter##_##name),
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
