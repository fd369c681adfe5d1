/* A CUDA context in the caller's stream. */
#include "../support.h"

#include <cuda_runtime_api.h>

static void work_is_ordered_with_the_callers(void **state) {
    brisk_context_desc desc = test_desc();
    cudaStream_t stream;
    double values[2] = {3, 4};
    assert_int_equal(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    desc.stream = stream;
    assert_int_equal(brisk_context_create(&context, &desc), BRISK_OK);
    assert_ptr_equal(brisk_context_stream(context), stream);
    const brisk_matrix a = brisk_zeros(context, BRISK_FLOAT64, 1, 2);
    assert_int_equal(cudaMemcpyAsync(brisk_data(a), values, sizeof values, cudaMemcpyHostToDevice, stream),
                     cudaSuccess);
    const brisk_matrix square = brisk_product(a, BRISK_AS_IS, a, BRISK_TRANSPOSED);
    assert_int_equal(
        cudaMemcpyAsync(values, brisk_data(square), sizeof *values, cudaMemcpyDeviceToHost, stream),
        cudaSuccess);
    assert_int_equal(brisk_context_wait(context), BRISK_OK);
    assert_true(values[0] == 25);
    brisk_context_destroy(context);
    assert_int_equal(cudaStreamDestroy(stream), cudaSuccess);
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {cmocka_unit_test(work_is_ordered_with_the_callers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
