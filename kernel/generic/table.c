/* The table of one instruction set. */
#include "kernel/kernel.h"
#include "shapes.h"

#define OF_ISA(name) JOIN(brisk_, BRISK_ISA, _##name)

extern const gemm_kernels OF_ISA(s_gemm), OF_ISA(d_gemm), OF_ISA(c_gemm), OF_ISA(z_gemm);

extern const transpose_kernels OF_ISA(s_transpose), OF_ISA(d_transpose), OF_ISA(c_transpose),
    OF_ISA(z_transpose);

extern const conv_kernels OF_ISA(s_conv), OF_ISA(d_conv);

INTERNAL gemv_kernel OF_ISA(s_gemv), OF_ISA(d_gemv);
INTERNAL syrk_kernel OF_ISA(s_syrk), OF_ISA(d_syrk);
INTERNAL trsm_kernel OF_ISA(s_trsm), OF_ISA(d_trsm);

const kernel_table OF_ISA(kernels) = {
    .name = QUOTE(BRISK_ISA),
    .is_vector = IS_VECTOR_ISA,
    .is_timed_large = IS_TIMED_LARGE,
    .gemm = {&OF_ISA(s_gemm), &OF_ISA(d_gemm), &OF_ISA(c_gemm), &OF_ISA(z_gemm)},
    .transpose = {&OF_ISA(s_transpose), &OF_ISA(d_transpose), &OF_ISA(c_transpose), &OF_ISA(z_transpose)},
    .real = {{OF_ISA(s_gemv), OF_ISA(s_syrk), OF_ISA(s_trsm)},
             {OF_ISA(d_gemv), OF_ISA(d_syrk), OF_ISA(d_trsm)}},
    .conv = {&OF_ISA(s_conv), &OF_ISA(d_conv)},
};
