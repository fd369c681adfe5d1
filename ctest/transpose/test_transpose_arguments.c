/* Bad descriptions and operands of a tensor transposition. */
#include "support/tensor.h"
#include "support/xerbla.h"

#include <math.h>
#include <string.h>

static brisk_transpose_desc good_desc(void) {
    static const int perm[] = {2, 0, 1};
    static const int64_t extents[] = {2, 3, 4};
    brisk_transpose_desc desc = BRISK_TRANSPOSE_DESC_INIT;
    desc.rank = 3;
    desc.perm = perm;
    desc.extents = extents;
    return desc;
}

static void expect_refusal(brisk_status status, const char *words) {
    assert_int_equal(status, BRISK_BAD_ARGUMENT);
    if (!strstr(brisk_last_error(), words))
        fail_msg("\"%s\" does not say \"%s\"", brisk_last_error(), words);
}

static void expect_no_plan(const brisk_transpose_desc *desc, const char *words) {
    brisk_transpose_plan *plan = (brisk_transpose_plan *)&plan;
    expect_refusal(brisk_dtranspose_plan(&plan, desc, BRISK_ESTIMATE), words);
    assert_null(plan);
}

#define EXPECT_NO_PLAN(words, field, ...)                                                                    \
    do {                                                                                                     \
        brisk_transpose_desc desc = good_desc();                                                             \
        desc.field = (__VA_ARGS__);                                                                          \
        expect_no_plan(&desc, words);                                                                        \
    } while (0)

static void a_bad_description_is_named(void **state) {
    const int64_t huge = INT64_C(1) << 32;
    EXPECT_NO_PLAN("rank must be", rank, 33);
    EXPECT_NO_PLAN("rank must be", rank, -1);
    EXPECT_NO_PLAN("perm is NULL", perm, NULL);
    EXPECT_NO_PLAN("perm[2] repeats an axis", perm, (int[]){1, 0, 1});
    EXPECT_NO_PLAN("perm[1] is not an axis", perm, (int[]){1, 3, 0});
    EXPECT_NO_PLAN("perm[0] is not an axis", perm, (int[]){-1, 1, 0});
    EXPECT_NO_PLAN("extents is NULL", extents, NULL);
    EXPECT_NO_PLAN("extents[1] is negative", extents, (int64_t[]){2, -3, 4});
    EXPECT_NO_PLAN("overflows", extents, (int64_t[]){huge, huge, 2});
    EXPECT_NO_PLAN("a_strides[0] is negative", a_strides, (int64_t[]){-1, 2, 6});
    EXPECT_NO_PLAN("a_strides[2] makes the offsets overflow", a_strides, (int64_t[]){1, 2, INT64_MAX / 2});
    EXPECT_NO_PLAN("b_strides make the axes of B overlap", b_strides, (int64_t[]){1, 3, 8});
    EXPECT_NO_PLAN("b_strides make the axes of B overlap", b_strides, (int64_t[]){0, 4, 8});
    EXPECT_NO_PLAN("desc.size", size, 0);
    EXPECT_NO_PLAN("order", order, (brisk_order)101);
    EXPECT_NO_PLAN("threads", threads, -1);
    EXPECT_NO_PLAN("max_candidates", max_candidates, -1);
    EXPECT_NO_PLAN("time_limit", time_limit, NAN);
    expect_no_plan(NULL, "desc is NULL");
    const brisk_transpose_desc desc = good_desc();
    brisk_transpose_plan *plan;
    expect_refusal(brisk_dtranspose_plan(&plan, &desc, (brisk_effort)3), "effort");
    expect_refusal(brisk_dtranspose_plan(NULL, &desc, BRISK_ESTIMATE), "plan is NULL");
    assert_string_equal(brisk_status_string(BRISK_BAD_ARGUMENT), "bad argument");
    assert_string_equal(brisk_status_string((brisk_status)-1), "unknown status");
}

static void a_longer_description_is_taken_while_its_new_fields_are_0(void **state) {
    struct {
        brisk_transpose_desc desc;
        int64_t added;
    } newer = {good_desc(), 0};
    brisk_transpose_plan *plan;
    newer.desc.size = sizeof newer;
    assert_int_equal(brisk_dtranspose_plan(&plan, &newer.desc, BRISK_ESTIMATE), BRISK_OK);
    brisk_transpose_plan_destroy(plan);
    newer.added = 1;
    expect_no_plan(&newer.desc, "newer version");
}

static void a_bad_execution_leaves_the_output(void **state) {
    const brisk_transpose_desc desc = good_desc();
    double memory[48];
    brisk_transpose_plan *plan;
    fill('d', memory, 48, (number){7, 0});
    assert_int_equal(brisk_dtranspose_plan(&plan, &desc, BRISK_ESTIMATE), BRISK_OK);
    expect_refusal(brisk_dtranspose_execute(NULL, 2, memory, 0, memory + 24), "plan is NULL");
    expect_refusal(brisk_dtranspose_execute(plan, 2, NULL, 0, memory), "a is NULL");
    expect_refusal(brisk_dtranspose_execute(plan, 2, memory, 0, NULL), "b is NULL");
    expect_refusal(brisk_dtranspose_execute(plan, 2, memory, 0, memory + 23), "overlap");
    expect_refusal(brisk_dtranspose_execute(plan, 2, memory + 23, 0, memory), "overlap");
    expect_refusal(brisk_dtranspose_execute(plan, 2, memory, 0, memory), "overlap");
    expect_refusal(brisk_ctranspose_execute(plan, memory, memory, memory, memory + 24), "type d");
    expect_refusal(brisk_ztranspose_execute(plan, NULL, memory, memory, memory + 24), "alpha is NULL");
    expect_refusal(brisk_dtranspose_execute_part(plan, 2, memory, 0, memory + 24, 2, 2), "part");
    for (int i = 0; i < 48; i++)
        assert_true(memory[i] == 7);
    assert_int_equal(brisk_dtranspose_execute(plan, 2, memory, 0, memory + 24), BRISK_OK);
    assert_int_equal(brisk_dtranspose_execute(plan, 0, NULL, 3, memory + 24), BRISK_OK);
    assert_true(memory[47] == 42);
    brisk_transpose_plan_destroy(plan);
}

static void separate_blocks_of_one_matrix_do_not_overlap(void **state) {
    const int perm[] = {1, 0}, sizes[] = {4, 4}, outer[] = {8, 8};
    double matrix[64];
    for (int i = 0; i < 64; i++)
        matrix[i] = i;
    dTensorTranspose(perm, 2, 1, matrix, sizes, outer, 0, matrix + 3, outer, 1, 0);
    assert_string_equal(take_xerbla_report(), "DTENSORTRANSPOSE:8");
    dTensorTranspose(perm, 2, 1, matrix, sizes, outer, 0, matrix + 4, outer, 1, 0);
    assert_string_equal(take_xerbla_report(), "");
    assert_true(matrix[3] == 3 && matrix[5] == 8 && matrix[12] == 1);
}

static void an_extent_of_0_leaves_nothing_to_do(void **state) {
    brisk_transpose_desc desc = good_desc();
    brisk_transpose_plan *plan;
    desc.extents = (int64_t[]){INT64_MAX, 0, INT64_MAX};
    assert_int_equal(brisk_stranspose_plan(&plan, &desc, BRISK_PATIENT), BRISK_OK);
    assert_int_equal(brisk_stranspose_execute(plan, 1, NULL, 0, NULL), BRISK_OK);
    assert_string_equal(plan_text(plan), "stranspose: nothing to do\n");
    brisk_transpose_plan_destroy(plan);
    brisk_transpose_plan_destroy(NULL);
    sTensorTranspose(desc.perm, 3, 1, NULL, (int[]){2, 0, 4}, NULL, 0, NULL, NULL, 1, 0);
    assert_string_equal(take_xerbla_report(), "");
}

static void a_description_is_cut_as_by_snprintf(void **state) {
    const brisk_transpose_desc desc = good_desc();
    brisk_transpose_plan *plan;
    char text[8];
    assert_int_equal(brisk_dtranspose_plan(&plan, &desc, BRISK_ESTIMATE), BRISK_OK);
    assert_int_equal(brisk_transpose_plan_print(plan, text, sizeof text), strlen(plan_text(plan)));
    assert_int_equal(brisk_transpose_plan_print(plan, NULL, 0), strlen(plan_text(plan)));
    assert_string_equal(text, "dtransp");
    brisk_transpose_plan_destroy(plan);
}

#define EXPECT_REPORT(report, letter, field, value)                                                          \
    do {                                                                                                     \
        tensor t = plain_tensor(letter, 2, (int[]){1, 0}, (int[]){2, 3});                                    \
        t.field = (value);                                                                                   \
        call_hptt(&t, a, b);                                                                                 \
        assert_string_equal(take_xerbla_report(), report);                                                   \
    } while (0)

static void bad_hptt_arguments_reach_xerbla(void **state) {
    double a[12] = {1, 1}, b[12] = {0};
    EXPECT_REPORT("DTENSORTRANSPOSE:1", 'd', perm[1], 1);
    EXPECT_REPORT("STENSORTRANSPOSE:2", 's', rank, 33);
    EXPECT_REPORT("DTENSORTRANSPOSE:5", 'd', extents[0], -1);
    EXPECT_REPORT("ZTENSORTRANSPOSE:6", 'z', extents[0], -1);
    EXPECT_REPORT("DTENSORTRANSPOSE:6", 'd', outer_a[0], 1);
    EXPECT_REPORT("DTENSORTRANSPOSE:9", 'd', outer_b[0], 2);
    assert_true(b[0] == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_description_is_named),
        cmocka_unit_test(a_longer_description_is_taken_while_its_new_fields_are_0),
        cmocka_unit_test(a_bad_execution_leaves_the_output),
        cmocka_unit_test(separate_blocks_of_one_matrix_do_not_overlap),
        cmocka_unit_test(an_extent_of_0_leaves_nothing_to_do),
        cmocka_unit_test(a_description_is_cut_as_by_snprintf),
        cmocka_unit_test(bad_hptt_arguments_reach_xerbla),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
