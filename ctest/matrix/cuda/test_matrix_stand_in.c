/* The host's side of the CUDA back end, on the stand-in. */
#include "stand_in.h"

#include "../../support/harness.h"

#include <pthread.h>
#include <string.h>

extern const backend_methods brisk_cuda_backend;

/* In place of the static archive's, which has no module. */
const backend_methods *brisk_load_cuda_backend(backend *self) { return &brisk_cuda_backend; }

static brisk_context *context;

static brisk_status create(void) {
    brisk_context_desc desc = BRISK_CONTEXT_DESC_INIT;
    desc.backend = BRISK_CUDA;
    return brisk_context_create(&context, &desc);
}

static int open_on_second_device(void **state) {
    stand_in = (stand_in_state){0};
    cudaSetDevice(1);
    return create();
}

static int close_without_leak(void **state) {
    brisk_context_destroy(context);
    return stand_in.blocks;
}

static void an_unusable_module_is_reported_at_once(void **state) {
    brisk_context_destroy(context);
    stand_in.loading_error = cudaErrorUnsupportedPtxVersion;
    assert_int_equal(create(), BRISK_NO_DEVICE);
    assert_non_null(strstr(brisk_context_message(NULL), "cannot run on this device (the stand-in's error)"));
    stand_in.loading_error = cudaErrorMemoryAllocation;
    assert_int_equal(create(), BRISK_NO_MEMORY);
}

static void only_a_lack_of_memory_is_reported_as_one(void **state) {
    stand_in.allocation_error = cudaErrorIllegalAddress;
    brisk_ones(context, BRISK_FLOAT64, 2, 2);
    assert_int_equal(brisk_context_status(context), BRISK_DEVICE_ERROR);
    assert_non_null(strstr(brisk_context_message(context), "cudaMalloc failed: the stand-in's error"));
    assert_int_equal(stand_in.allocations, 1);
    brisk_context_clear(context);
    stand_in.allocation_error = cudaErrorMemoryAllocation;
    brisk_ones(context, BRISK_FLOAT64, 2, 2);
    assert_int_equal(brisk_context_status(context), BRISK_NO_MEMORY);
}

/* brisk_nonzero allocates within a method. Leaves the thread's device at `result`. */
static void *work(void *result) {
    const brisk_matrix listed = brisk_nonzero(brisk_ones(context, BRISK_INT64, 5, 1));
    *(int *)result = brisk_item(listed, 4, 0) == 4 ? stand_in_current_device() : -2;
    return NULL;
}

static void a_thread_keeps_its_device_or_its_lack_of_one(void **state) {
    pthread_t thread;
    int afterwards;
    assert_int_equal(pthread_create(&thread, NULL, work, &afterwards), 0);
    pthread_join(thread, NULL);
    assert_int_equal(afterwards, -1);
    assert_false(stand_in.has_context[0]);
    cudaSetDevice(0);
    work(&afterwards);
    assert_int_equal(afterwards, 0);
    assert_int_equal(stand_in.calls[0], 0);
}

/* The matrices stay in one class of size. */
static void a_varying_workspace_takes_no_new_block(void **state) {
    int allocations = 0;
    for (int count = 33000; count < 36800; count += 500) {
        assert_int_equal(brisk_rows(brisk_nonzero(brisk_ones(context, BRISK_INT64, count, 1))), count);
        assert_int_equal(brisk_end_step(context), BRISK_OK);
        allocations = allocations ? allocations : stand_in.allocations;
    }
    assert_int_equal(stand_in.allocations, allocations);
}

static void *lend(backend *self, ptrdiff_t bytes) {
    static int64_t memory[2];
    return &memory[bytes > (ptrdiff_t)sizeof *memory];
}

static void more_elements_than_an_int_counts_are_searched_in_batches(void **state) {
    const int64_t batch = 1 << 30, size = 4 * batch + 7;
    int64_t listed[10];
    ptrdiff_t count;
    backend b = {.borrow = lend};
    stand_in.finds_batch_ends = true;
    assert_int_equal(brisk_cuda_backend.open(&b, NULL), BRISK_OK);
    assert_int_equal(brisk_cuda_backend.list_nonzero(&b, &(array){.data = (char *)listed},
                                                     &(array){.rows = size, .cols = 1}, &count),
                     BRISK_OK);
    brisk_cuda_backend.close(&b);
    assert_int_equal(count, 10);
    for (int i = 0; i < 10; i++)
        assert_int_equal(listed[i], i == 9 ? size - 1 : (i + 1) / 2 * batch - i % 2);
}

#define STAND_IN_TEST(test) cmocka_unit_test_setup_teardown(test, open_on_second_device, close_without_leak)

int main(void) {
    const struct CMUnitTest tests[] = {
        STAND_IN_TEST(an_unusable_module_is_reported_at_once),
        STAND_IN_TEST(only_a_lack_of_memory_is_reported_as_one),
        STAND_IN_TEST(a_thread_keeps_its_device_or_its_lack_of_one),
        STAND_IN_TEST(a_varying_workspace_takes_no_new_block),
        STAND_IN_TEST(more_elements_than_an_int_counts_are_searched_in_batches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
