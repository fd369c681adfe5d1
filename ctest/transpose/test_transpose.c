/* Tensor transpositions against a plain loop. */
#include "support/tensor.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const int swapped[] = {1, 0};
enum { ROUNDS = IS_EMULATED || IS_SANITIZED ? 1 : 3 };

static void check_planned(const tensor *t, brisk_effort effort, int parts) {
    brisk_transpose_plan *plan;
    assert_int_equal(plan_tensor(&plan, t, effort), BRISK_OK);
    check_tensor(t, plan, parts);
    brisk_transpose_plan_destroy(plan);
}

static int random_size(int round) { return round % 50 == 0 ? 300000 : round % 5 == 0 ? 30000 : 2000; }

static void random_tensors_are_right(void **state) {
    char type;
    restart_random(1);
    FOR_EACH_TYPE (type) {
        for (int round = 0; round < 200 * ROUNDS; round++) {
            tensor t = random_tensor(type, random_size(round));
            check_tensor(&t, NULL, 0);
            t.a_spacing = random_between(0, 5) ? 1 : 2;
            t.b_spacing = random_between(0, 5) ? 1 : 3;
            check_planned(&t, BRISK_ESTIMATE, random_between(0, 1) * random_between(1, 7));
        }
    }
}

/* Makes a plan with the choices in `values`, through wisdom. */
static brisk_transpose_plan *forced_plan(const tensor *t, const char *values) {
    char record[4200];
    brisk_transpose_plan *plan;
    const int length = snprintf(record, sizeof record, "%s : %s\n", wisdom_key(t), values);
    assert_int_equal(load_wisdom_text(record, length), BRISK_OK);
    assert_int_equal(plan_tensor(&plan, t, BRISK_ESTIMATE), BRISK_OK);
    assert_non_null(strstr(plan_text(plan), "from wisdom"));
    return plan;
}

static const char *random_choice(void) {
    static const int sizes[] = {0, 64, 64, 100, 128, 256, 512, 4096, 999999999};
    static char values[200];
    snprintf(values, sizeof values,
             "stream=%d panels=%d prefetch=%d along_output=%d read=%d write=%d sweep=%d order=%d",
             random_between(0, 2), random_between(0, 3) == 0, random_between(0, 1), random_between(0, 1),
             sizes[random_between(0, 8)], sizes[random_between(0, 8)], sizes[random_between(0, 8)],
             random_between(0, 3));
    return values;
}

static void every_choice_is_right(void **state) {
    char type;
    restart_random(2);
    FOR_EACH_TYPE (type) {
        for (int round = 0; round < 60 * ROUNDS; round++) {
            tensor t = random_tensor(type, 30000);
            t.b_spacing = random_between(0, 9) ? 1 : 2;
            brisk_transpose_plan *plan = forced_plan(&t, random_choice());
            check_tensor(&t, plan, random_between(0, 5));
            brisk_transpose_plan_destroy(plan);
        }
    }
}

static void streaming_is_exact_at_every_offset(void **state) {
    static const struct {
        int rank, perm[3], extents[3];
    } shapes[] = {{2, {1, 0}, {19, 181}},     {2, {1, 0}, {16, 192}},      {2, {1, 0}, {33, 9}},
                  {2, {1, 0}, {3, 900}},      {2, {1, 0}, {900, 3}},       {1, {0}, {2500}},
                  {3, {0, 2, 1}, {5, 7, 45}}, {3, {0, 2, 1}, {270, 2, 3}}, {3, {1, 0, 2}, {3, 3, 250}},
                  {3, {0, 2, 1}, {3, 5, 70}}};
    char type;
    FOR_EACH_TYPE (type) {
        for (size_t s = 0; s < COUNT_OF(shapes); s++) {
            tensor t = plain_tensor(type, shapes[s].rank, shapes[s].perm, shapes[s].extents);
            brisk_transpose_plan *plan = forced_plan(&t, "stream=1 panels=0 write=128");
            assert_non_null(strstr(plan_text(plan), "stream=1"));
            for (t.b_offset = 0; t.b_offset < 64; t.b_offset++) {
                t.alpha.re = 1 + t.b_offset / 4 % 2;
                check_tensor(&t, plan, t.b_offset % 3);
            }
            brisk_transpose_plan_destroy(plan);
        }
    }
}

/* Gaps after a third of the axes, in a third of the rounds; and random scalars. */
static tensor varied_tensor(char type, int rank, const int *perm, const int *extents, int round) {
    const tensor scalars = random_tensor(type, 1);
    tensor t = plain_tensor(type, rank, perm, extents);
    t.alpha = scalars.alpha, t.beta = scalars.beta, t.conjugate = scalars.conjugate;
    for (int i = 0; i < rank && round % 3 == 2; i++) {
        t.outer_a[i] += random_between(0, 2) == 0;
        t.outer_b[i] += random_between(0, 2) == 0;
    }
    return t;
}

static void stacks_of_small_matrices_are_right(void **state) {
    char type;
    restart_random(4);
    FOR_EACH_TYPE (type) {
        for (int round = 0; round < 7 * 7 * 6; round++) {
            const int layers = random_between(2, round % 2 ? 9 : 600);
            const int extents[] = {2 + round / 6 % 7, 2 + round / 6 / 7, layers, random_between(1, 2)};
            const tensor t = varied_tensor(type, 4, (int[]){1, 0, 2, 3}, extents, round);
            brisk_transpose_plan *plan;
            assert_int_equal(plan_tensor(&plan, &t, BRISK_ESTIMATE), BRISK_OK);
            assert_non_null(strstr(plan_text(plan), "by stacks"));
            check_tensor(&t, plan, random_between(0, 3));
            brisk_transpose_plan_destroy(plan);
        }
    }
}

static void short_runs_that_stay_together_are_right(void **state) {
    char type;
    restart_random(5);
    FOR_EACH_TYPE (type) {
        for (int round = 0; round < 18 * 3; round++) {
            const int extents[] = {2 + round / 3, random_between(2, 40), random_between(2, 40)};
            const tensor t = varied_tensor(type, 3, (int[]){0, 2, 1}, extents, round);
            check_tensor(&t, NULL, 0);
        }
    }
}

static void all_plans_give_the_same_bits(void **state) {
    enum { ROWS = 83, COLS = 201, REALS = 2 * ROWS * COLS };
    static double a[REALS], first[REALS], other[REALS];
    char type;
    restart_random(3);
    FOR_EACH_TYPE (type) {
        tensor t = plain_tensor(type, 2, swapped, (int[]){ROWS, COLS});
        t.alpha = as_type(type, (number){0.3, 0.7});
        for (size_t i = 0; i < (size_t)ROWS * COLS; i++)
            put(type, a, i, (number){sin((double)i), cos((double)i)});
        for (int round = 0; round < 16; round++) {
            t.beta = as_type(type, round < 8 ? (number){0, 0} : (number){1.1, 0.9});
            brisk_transpose_plan *plan = forced_plan(&t, random_choice());
            assert_int_equal(execute_plan(plan, &t, a, memcpy(other, a, sizeof a), round % 3), BRISK_OK);
            if (round % 8 == 0)
                call_hptt(&t, a, memcpy(first, a, sizeof a));
            assert_memory_equal(first, other, sizeof a);
            brisk_transpose_plan_destroy(plan);
        }
    }
}

static void odd_ranks_and_extents_are_right(void **state) {
    int reversed[BRISK_MAX_RANK], twos[BRISK_MAX_RANK], mostly_ones[BRISK_MAX_RANK];
    for (int rank = 0; rank <= BRISK_MAX_RANK; rank++) {
        for (int i = 0; i < rank; i++)
            reversed[i] = rank - 1 - i, twos[i] = 2, mostly_ones[i] = i % 7 == 3 ? 3 : 1;
        const tensor sparse = plain_tensor('z', rank, reversed, mostly_ones),
                     binary = plain_tensor('s', rank, reversed, twos);
        check_planned(&sparse, BRISK_ESTIMATE, 0);
        if (rank <= 12 || rank == 22)
            check_planned(&binary, BRISK_ESTIMATE, 0);
    }
}

static void an_input_stride_of_0_repeats_the_element(void **state) {
    tensor t = plain_tensor('d', 2, swapped, (int[]){40, 30});
    double a = 5, b[1200];
    brisk_transpose_plan *plan;
    t.a_spacing = 0;
    assert_int_equal(plan_tensor(&plan, &t, BRISK_MEASURE), BRISK_OK);
    assert_int_equal(execute_plan(plan, &t, &a, b, 0), BRISK_OK);
    for (size_t i = 0; i < COUNT_OF(b); i++)
        assert_true(b[i] == 5);
    brisk_transpose_plan_destroy(plan);
}

static void a_measured_plan_adds_once(void **state) {
    tensor t = plain_tensor('d', 3, (int[]){2, 0, 1}, (int[]){50, 41, 60});
    t.beta.re = 1;
    brisk_wisdom_forget();
    check_planned(&t, BRISK_MEASURE, 0);
    check_planned(&t, BRISK_PATIENT, 0);
}

static void a_shape_that_recurs_stays_right(void **state) {
    tensor t = plain_tensor('s', 3, (int[]){2, 1, 0}, (int[]){131, 9, 300});
    for (int call = 0; call < 22; call++) {
        t.beta.re = call % 2;
        check_tensor(&t, NULL, 0);
    }
}

enum { SIDE = 300, CALLERS = 8 };
static float shared_a[SIDE * SIDE], shared_b[SIDE * SIDE], own_b[CALLERS][SIDE * SIDE];
static brisk_transpose_plan *shared_plan;

static void *share_a_plan(void *own) {
    const int caller = (int)(((float *)own - own_b[0]) / (SIDE * SIDE));
    const tensor t = plain_tensor('s', 2, swapped, (int[]){SIDE, SIDE}),
                 mine = plain_tensor('c', 2, swapped, (int[]){20, 20 + caller});
    brisk_transpose_plan *plan;
    plan_tensor(&plan, &mine, BRISK_MEASURE);
    brisk_transpose_plan_destroy(plan);
    brisk_stranspose_execute_part(shared_plan, 1, shared_a, 0, shared_b, caller, CALLERS);
    call_hptt(&t, shared_a, own);
    brisk_stranspose_execute(shared_plan, 1, shared_a, 1, own);
    return NULL;
}

static void many_threads_may_share_a_plan(void **state) {
    const tensor t = plain_tensor('s', 2, swapped, (int[]){SIDE, SIDE});
    pthread_t threads[CALLERS];
    for (int i = 0; i < SIDE * SIDE; i++)
        shared_a[i] = (float)i;
    assert_int_equal(plan_tensor(&shared_plan, &t, BRISK_ESTIMATE), BRISK_OK);
    for (int i = 0; i < CALLERS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, share_a_plan, own_b[i]), 0);
    for (int i = 0; i < CALLERS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < SIDE * SIDE; i++)
        assert_true(shared_b[i] == shared_a[i % SIDE * SIDE + i / SIDE] &&
                    own_b[i % CALLERS][i] == 2 * shared_b[i]);
    brisk_transpose_plan_destroy(shared_plan);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_tensors_are_right),
        cmocka_unit_test(every_choice_is_right),
        cmocka_unit_test(streaming_is_exact_at_every_offset),
        cmocka_unit_test(stacks_of_small_matrices_are_right),
        cmocka_unit_test(short_runs_that_stay_together_are_right),
        cmocka_unit_test(all_plans_give_the_same_bits),
        cmocka_unit_test(odd_ranks_and_extents_are_right),
        cmocka_unit_test(an_input_stride_of_0_repeats_the_element),
        cmocka_unit_test(a_measured_plan_adds_once),
        cmocka_unit_test(a_shape_that_recurs_stays_right),
        cmocka_unit_test(many_threads_may_share_a_plan),
    };
    require_requested_isa();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
