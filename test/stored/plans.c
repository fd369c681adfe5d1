/* Prints the plans of the problems in wisdom-1, and makes its products. With a path, it saves the wisdom
 * there. */
#include <briskblas.h>
#include <cblas.h>
#include <stdio.h>

static int print_transposition(int accumulate, brisk_effort effort) {
    brisk_transpose_desc desc = BRISK_TRANSPOSE_DESC_INIT;
    desc.rank = 3;
    desc.perm = (const int[]){2, 1, 0};
    desc.extents = (const int64_t[]){70, 50, 60};
    desc.accumulate = accumulate;
    brisk_transpose_plan *plan;
    char text[1024];
    if ((accumulate ? brisk_ztranspose_plan : brisk_stranspose_plan)(&plan, &desc, effort) != BRISK_OK)
        return 1;
    brisk_transpose_plan_print(plan, text, sizeof text);
    brisk_transpose_plan_destroy(plan);
    return puts(text) < 0;
}

static int print_convolution(brisk_layout layout, brisk_conv_algorithm algorithm, brisk_effort effort) {
    static const float weights[24 * 16 * 3 * 3];
    brisk_conv2d_desc desc = BRISK_CONV2D_DESC_INIT;
    desc.layout = layout, desc.algorithm = algorithm;
    desc.in_channels = 16, desc.out_channels = 24;
    desc.height = 20, desc.width = 30;
    desc.kernel_h = desc.kernel_w = 3;
    desc.pad_top = 1, desc.pad_right = 2;
    brisk_conv_plan *plan;
    char text[1024];
    if (brisk_sconv2d_plan(&plan, &desc, weights, NULL, effort) != BRISK_OK)
        return 1;
    brisk_conv_plan_print(plan, text, sizeof text);
    brisk_conv_plan_destroy(plan);
    return puts(text) < 0;
}

static void multiply(int m, int n, int k) {
    static double a[300 * 300], c[300 * 300];
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a, m, a, k, 0, c, m);
}

int main(int argc, char **argv) {
    if (brisk_wisdom_load(NULL) != BRISK_OK)
        puts(brisk_last_error());
    multiply(200, 200, 200), multiply(300, 300, 300), multiply(300, 20, 300);
    /* A search would replace any record of less effort. */
    return print_transposition(0, BRISK_MEASURE) || print_transposition(1, BRISK_PATIENT) ||
           print_convolution(BRISK_NCHW, BRISK_CONV_AUTO, BRISK_MEASURE) ||
           print_convolution(BRISK_NHWC, BRISK_CONV_DIRECT, BRISK_PATIENT) ||
           (argc > 1 && brisk_wisdom_save(argv[1]) != BRISK_OK);
}
