/* Uses the matrix toolkit, and prints why it has no CUDA context if it has none. */
#include <briskblas_matrix.h>

int main(void) {
    brisk_context *context;
    brisk_context_desc on_device = BRISK_CONTEXT_DESC_INIT;
    on_device.backend = BRISK_CUDA;
    if (brisk_context_create(&context, &on_device) != BRISK_OK)
        puts(brisk_context_message(NULL));
    brisk_context_destroy(context);
    if (brisk_context_create(&context, NULL) != BRISK_OK)
        return 1;
    const brisk_matrix a = brisk_from_host(context, BRISK_FLOAT64, 2, 2, (double[]){2, 1, 0, 4});
    const double corner = brisk_item(brisk_solve(a, brisk_matmul(a, a)), 1, 1);
    brisk_context_destroy(context);
    return corner != 4;
}
