/* The kernels follow the feature bits and what the operating system has enabled. No model name is read. */
#include "kernel/x86_64/features.h"
#include "support/harness.h"

static const x86_features everything = {~0U, ~0U, 0xe7};

static void all_features_give_avx512(void **state) {
    assert_int_equal(x86_best_level(everything), X86_AVX512);
}

static void registers_that_the_system_does_not_save_are_not_used(void **state) {
    assert_int_equal(x86_best_level((x86_features){~0U, ~0U, 0x07}), X86_AVX2);
    assert_int_equal(x86_best_level((x86_features){~0U, ~0U, 0x03}), X86_PORTABLE);
    assert_int_equal(x86_best_level((x86_features){~(unsigned)bit_OSXSAVE, ~0U, 0}), X86_PORTABLE);
}

static void one_missing_feature_lowers_the_level(void **state) {
    assert_int_equal(x86_best_level((x86_features){~0U, ~(unsigned)bit_AVX512VL, 0xe7}), X86_AVX2);
    assert_int_equal(x86_best_level((x86_features){~0U, ~(unsigned)bit_AVX2, 0xe7}), X86_PORTABLE);
    assert_int_equal(x86_best_level((x86_features){~(unsigned)bit_FMA, ~0U, 0xe7}), X86_PORTABLE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_features_give_avx512),
        cmocka_unit_test(registers_that_the_system_does_not_save_are_not_used),
        cmocka_unit_test(one_missing_feature_lowers_the_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
