/* What gemm does before it chooses a route: bad arguments, empty sizes and factors of 0. */
#include "support/product.h"
#include "support/xerbla.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROOM = 64 };

static void expect_position(const product *p, int position) {
    double inputs[2 * ROOM] = {0}, c[2 * ROOM];
    char expected[32];
    fill(p->type, c, ROOM, (number){7, 0});
    call_gemm(p, inputs, inputs, c);
    snprintf(expected, sizeof expected, "%cGEMM :%d", toupper(p->type), position);
    assert_string_equal(take_xerbla_report(), expected);
    for (size_t i = 0; i < ROOM; i++)
        assert_true(same(get(p->type, c, i), (number){7, 0}));
}

/* Spoils the arguments from the last to the first, so that each time the lowest position must win. */
static void check_positions(char type, api interface, const char *trans) {
    const bool swap = interface == API_ROW_MAJOR;
    product p = plain_product(type, trans, 3, 4, 5);
    p.api = interface;
    set_gaps(&p, 0);
    check_product(&p, NULL); /* the short path is open from here on */
    product one_fault = p;
    (*(swap ? &one_fault.ldb : &one_fault.lda))--;
    expect_position(&one_fault, 8);
    one_fault = p;
    (*(swap ? &one_fault.lda : &one_fault.ldb))--;
    expect_position(&one_fault, 10);
    p.ldc--;
    expect_position(&p, 13);
    *(swap ? &p.lda : &p.ldb) = -1;
    expect_position(&p, 10);
    *(swap ? &p.ldb : &p.lda) = 0;
    expect_position(&p, 8);
    p.k = -1;
    expect_position(&p, 5);
    *(swap ? &p.m : &p.n) = -1;
    expect_position(&p, 4);
    *(swap ? &p.n : &p.m) = -1;
    expect_position(&p, 3);
    *(swap ? &p.trans_a : &p.trans_b) = 'X';
    expect_position(&p, 2);
    *(swap ? &p.trans_b : &p.trans_a) = '.';
    expect_position(&p, 1);
}

static void bad_arguments_reach_xerbla_and_leave_the_output(void **state) {
    char type;
    FOR_EACH_TYPE (type) {
        for (api interface = API_COLUMN_MAJOR; interface <= API_FORTRAN; interface++) {
            check_positions(type, interface, "NN");
            check_positions(type, interface, "TC");
        }
        product p = plain_product(type, "NN", 2, 2, 2);
        p.api = API_BAD_LAYOUT;
        expect_position(&p, 0);
    }
}

static void lower_case_and_conjugate_only_flags_are_accepted(void **state) {
    static const char *const flags[] = {"nt", "cr", "rc", "tn", "RR"};
    char type;
    FOR_EACH_TYPE (type) {
        for (size_t i = 0; i < 2 * COUNT_OF(flags); i++) {
            product p = plain_product(type, flags[i / 2], 3, 4, 5);
            p.api = i % 2 ? API_FORTRAN : API_COLUMN_MAJOR;
            check_product(&p, NULL);
        }
    }
    assert_string_equal(take_xerbla_report(), "");
}

static void an_empty_output_is_not_touched_and_may_have_ld_0(void **state) {
    char type;
    FOR_EACH_TYPE (type) {
        const product no_rows = plain_product(type, "NN", 0, 4, 0),
                      no_cols = plain_product(type, "NT", 4, 0, 3);
        call_gemm(&no_rows, NULL, NULL, NULL);
        call_gemm(&no_cols, NULL, NULL, NULL);
    }
    assert_string_equal(take_xerbla_report(), "");
}

static void expect_scaling(const product *p, number before, number after) {
    void *c = random_operand(p, 'c');
    fill(p->type, c, span_of(p, 'c'), before);
    call_gemm(p, NULL, NULL, c);
    for (size_t i = 0; i < span_of(p, 'c'); i++)
        if (!same(get(p->type, c, i), as_type(p->type, after)))
            fail_msg("c[%zu] is %g in %s", i, get(p->type, c, i).re, describe(p));
    free(c);
}

static void without_a_product_the_inputs_are_not_read(void **state) {
    static const int sizes[] = {1, 3, 19, 300};
    char type;
    FOR_EACH_TYPE (type) {
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            product p = plain_product(type, "NN", sizes[i], sizes[i], sizes[i]);
            p.alpha = (number){0, 0};
            expect_scaling(&p, (number){NAN, NAN}, (number){0, 0});
            p.beta = (number){2, 0};
            expect_scaling(&p, (number){7, 1}, (number){14, 2});
            p.k = 0;
            p.alpha = (number){INFINITY, 0};
            expect_scaling(&p, (number){7, 1}, (number){14, 2});
        }
    }
}

static void errno_is_left_alone(void **state) {
    if (getenv("BRISK_DISABLE")) /* a forwarded call does what the fallback does */
        skip();
    const product p = plain_product('d', "NN", 200, 200, 200);
    void *a = random_operand(&p, 'a'), *c = random_operand(&p, 'c');
    errno = EDOM;
    call_gemm(&p, a, a, c);
    assert_int_equal(errno, EDOM);
    free(a), free(c);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errno_is_left_alone),
        cmocka_unit_test(bad_arguments_reach_xerbla_and_leave_the_output),
        cmocka_unit_test(lower_case_and_conjugate_only_flags_are_accepted),
        cmocka_unit_test(an_empty_output_is_not_touched_and_may_have_ld_0),
        cmocka_unit_test(without_a_product_the_inputs_are_not_read),
    };
    require_requested_isa();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
