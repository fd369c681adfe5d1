/* What the library takes from the process, and how it does without. Each test runs in a child, where the
   library has not yet started. */
#include "support/convolution.h"
#include "support/product.h"
#include "support/scarcity.h"

#include <briskblas.h>
#include <dlfcn.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_ELEMENTS = 6000000, SCRATCH_BYTES = 8 << 20 };
static double *ones, *output;
static bool hides_caches;

long sysconf(int name) {
    if (hides_caches && name >= _SC_LEVEL1_ICACHE_SIZE && name <= _SC_LEVEL4_CACHE_LINESIZE)
        return 0;
    return ((long (*)(int))dlsym(RTLD_NEXT, "sysconf"))(name);
}

static bool multiplies(const char *trans, int m, int n, int k) {
    const product p = plain_product('d', trans, m, n, k);
    output[0] = output[(size_t)m * n - 1] = 0;
    call_gemm(&p, ones, ones, output);
    for (size_t i = 0; i < (size_t)m * n; i++)
        if (output[i] != k)
            return false;
    return true;
}

static bool multiplies_by_every_route(void) {
    return multiplies("TT", 30, 30, 30) && multiplies("NT", 300, 310, 420) && multiplies("TN", 900, 3, 900) &&
           multiplies("TN", 20, 20, 9000);
}

/* In strict seccomp, any system call but read, write and exit ends the process. */
static bool runs_without_the_kernel(void) {
    bool is_right = multiplies("NN", 8, 8, 8);
    const long allocations = resources.allocations;
    is_right &= prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0;
    for (int i = 0; i < 1000000; i++)
        is_right &= multiplies(i % 2 ? "NN" : "TN", 8, 8, 8);
    return syscall(SYS_exit, is_right && resources.allocations == allocations ? 0 : 1);
}

static bool can_enter_strict_seccomp(void) {
    return syscall(SYS_exit, prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) != 0);
}

static void a_million_small_products_make_no_system_call(void **state) {
    if (!succeeds_in_child(can_enter_strict_seccomp))
        skip();
    assert_true(succeeds_in_child(runs_without_the_kernel));
}

static bool starts_without_allocating(void) {
    const long allocations = resources.allocations;
    return multiplies("NN", 8, 8, 8) && multiplies("TT", 128, 128, 128) &&
           resources.allocations == allocations;
}

static void small_products_never_allocate(void **state) {
    assert_true(succeeds_in_child(starts_without_allocating));
}

static long allocations_allowed;

static bool survives_without_memory(void) {
    resources.allocations_left = allocations_allowed;
    return multiplies_by_every_route() && (allocations_allowed > 0 || resources.refusals > 0);
}

static void products_are_right_when_any_allocation_fails(void **state) {
    for (allocations_allowed = 0; allocations_allowed < 12; allocations_allowed++)
        assert_true(succeeds_in_child(survives_without_memory));
}

static bool transposes_in_place(int rows, int cols, int lda, int ldb) {
    const size_t a_span = (size_t)lda * cols, b_span = (size_t)ldb * rows,
                 span = a_span > b_span ? a_span : b_span;
    for (size_t i = 0; i < span; i++)
        output[i] = (double)i;
    cblas_dimatcopy(CblasColMajor, CblasTrans, rows, cols, 2, output, lda, ldb);
    for (size_t i = 0; i < span; i++) {
        const size_t row = i / ldb, col = i % ldb;
        const bool is_in_a = i % lda < (size_t)rows && i / lda < (size_t)cols;
        if (row < (size_t)rows && col < (size_t)cols ? output[i] != 2.0 * (double)(col * lda + row)
                                                     : !is_in_a && output[i] != (double)i)
            return false;
    }
    return true;
}

static bool transposes_without_memory(void) {
    resources.allocations_left = 0;
    return transposes_in_place(2, 200000, 2, 200000) && transposes_in_place(70, 90, 75, 90) &&
           transposes_in_place(70, 90, 70, 131) && transposes_in_place(80, 80, 83, 81) &&
           resources.refusals > 0;
}

static bool transposes_with_one_copy(void) {
    const long before = resources.bytes_held;
    resources.most_bytes_held = before;
    return transposes_in_place(2, 200000, 2, 200000) && resources.most_bytes_held - before < 6400000 &&
           transposes_in_place(3, 700000, 3, 700000) && resources.bytes_held - before < 6400000;
}

static void imatcopy_borrows_one_copy_or_none(void **state) {
    assert_true(succeeds_in_child(transposes_without_memory));
    assert_true(succeeds_in_child(transposes_with_one_copy));
}

static bool plans_or_says_why(void) {
    brisk_transpose_desc desc = BRISK_TRANSPOSE_DESC_INIT;
    brisk_transpose_plan *plan;
    desc.rank = 2;
    desc.perm = (const int[]){1, 0};
    desc.extents = (const int64_t[]){30, 40};
    resources.allocations_left = allocations_allowed;
    const brisk_status status = brisk_dtranspose_plan(&plan, &desc, BRISK_MEASURE);
    if (status != BRISK_OK)
        return status == BRISK_NO_MEMORY && !plan && strstr(brisk_last_error(), "memory");
    return allocations_allowed > 0 && brisk_dtranspose_execute(plan, 3, ones, 0, output) == BRISK_OK &&
           output[1199] == 3;
}

static void planning_reports_a_failed_allocation(void **state) {
    for (allocations_allowed = 0; allocations_allowed < 5; allocations_allowed++)
        assert_true(succeeds_in_child(plans_or_says_why));
}

static brisk_status convolve_ones(brisk_conv_algorithm algorithm, brisk_effort effort) {
    brisk_conv2d_desc desc = square_desc(BRISK_NHWC, 32, 24, 32, 3);
    brisk_conv_plan *plan;
    desc.algorithm = algorithm;
    desc.threads = 1;
    brisk_status status = brisk_dconv2d_plan(&plan, &desc, ones, NULL, effort);
    if (status == BRISK_OK)
        status = brisk_dconv2d_execute(plan, ones, output);
    brisk_conv_plan_destroy(plan);
    return status == BRISK_OK ? brisk_dconv2d(&desc, ones, ones, ones, output) : status;
}

static void *convolve_or_say_why(void *is_right) {
    resources.allocations_left = allocations_allowed / 4;
    output[0] = -1;
    const brisk_status status =
        convolve_ones(allocations_allowed % 2 ? BRISK_CONV_WINOGRAD_2X2 : BRISK_CONV_DIRECT,
                      allocations_allowed / 2 % 2 ? BRISK_MEASURE : BRISK_ESTIMATE);
    /* The last success left the sum of four pixels' ones, with or without the bias. */
    *(bool *)is_right = status == BRISK_OK
                            ? output[0] == 129
                            : status == BRISK_NO_MEMORY && strstr(brisk_last_error(), "memory") &&
                                  (output[0] == -1 || output[0] == 128);
    resources.allocations_left = -1;
    brisk_wisdom_forget();
    return NULL;
}

static void *do_nothing(void *unused) { return unused; }

/* On a thread of its own, whose scratch memory ends with it. */
static bool convolves_without_leaking(void) {
    pthread_t thread;
    bool is_right = false;
    brisk_wisdom_forget();
    pthread_create(&thread, NULL, do_nothing, NULL); /* the C library keeps a thread's memory for the next */
    pthread_join(thread, NULL);
    const long before = resources.bytes_held;
    pthread_create(&thread, NULL, convolve_or_say_why, &is_right);
    pthread_join(thread, NULL);
    return is_right && resources.bytes_held == before && (allocations_allowed >= 4 || resources.refusals > 0);
}

static void convolution_reports_a_failed_allocation(void **state) {
    for (allocations_allowed = 0; allocations_allowed < 4 * 20; allocations_allowed++)
        if (!succeeds_in_child(convolves_without_leaking))
            fail_msg("in round %ld", allocations_allowed);
}

static bool survives_without_threads(void) {
    resources.refuses_threads = true;
    return multiplies_by_every_route() && resources.refusals > 0;
}

static void products_are_right_when_no_thread_starts(void **state) {
    assert_true(succeeds_in_child(survives_without_threads));
}

static bool survives_unknown_caches(void) {
    hides_caches = true;
    return multiplies_by_every_route();
}

static void a_cache_size_of_0_does_no_harm(void **state) {
    assert_true(succeeds_in_child(survives_unknown_caches));
}

static void *multiply_long_sides(void *is_right) {
    resources.refuses_threads = true;
    *(bool *)is_right = multiplies("NT", 48, 15000, 400) && multiplies("TT", 15000, 48, 400) &&
                        multiplies("NT", 48, 48, 120000) && multiplies("NT", 48, 120000, 48) &&
                        multiplies("TN", 8, 8, 700000);
    return NULL;
}

static bool keeps_scratch_bounded(void) {
    pthread_t thread;
    bool is_right = false;
    const long before = resources.bytes_held, slack = 65536;
    resources.most_bytes_held = before;
    if (pthread_create(&thread, NULL, multiply_long_sides, &is_right) != 0)
        return false;
    pthread_join(thread, NULL);
    const long most = resources.most_bytes_held - before;
    return is_right && most > slack && most <= SCRATCH_BYTES + slack && resources.bytes_held - before < slack;
}

static void scratch_is_bounded_and_ends_with_its_thread(void **state) {
    assert_true(succeeds_in_child(keeps_scratch_bounded));
}

static bool takes_a_huge_page_only_when_large(void) {
    const long before = resources.bytes_held, huge_page = 2 << 20;
    resources.refuses_threads = true;
    return multiplies("NT", 190, 190, 190) && resources.bytes_held - before < huge_page / 4 &&
           multiplies("NN", 200, 3000, 200) && resources.bytes_held - before >= huge_page;
}

/* The second product's block would fit in the first one's scratch, whose pages are scattered. */
static void only_a_large_product_takes_a_huge_page(void **state) {
    assert_true(succeeds_in_child(takes_a_huge_page_only_when_large));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_million_small_products_make_no_system_call),
        cmocka_unit_test(small_products_never_allocate),
        cmocka_unit_test(products_are_right_when_any_allocation_fails),
        cmocka_unit_test(products_are_right_when_no_thread_starts),
        cmocka_unit_test(imatcopy_borrows_one_copy_or_none),
        cmocka_unit_test(planning_reports_a_failed_allocation),
        cmocka_unit_test(convolution_reports_a_failed_allocation),
        cmocka_unit_test(a_cache_size_of_0_does_no_harm),
        cmocka_unit_test(scratch_is_bounded_and_ends_with_its_thread),
        cmocka_unit_test(only_a_large_product_takes_a_huge_page),
    };
    ones = malloc(MOST_ELEMENTS * sizeof *ones);
    output = malloc(MOST_ELEMENTS * sizeof *output);
    fill('d', ones, MOST_ELEMENTS, (number){1, 0});
    return cmocka_run_group_tests(tests, NULL, NULL);
}
