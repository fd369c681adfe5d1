/* Products against a plain loop. CTest runs this for every instruction set: once as a program would call us,
   and once for each route, forced and traced. */
#include "support/product.h"

#include <fenv.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static const char *const transposes[] = {"NN", "NT", "TN", "TT"};
#define FOR_EACH_TRANS(trans)                                                                                \
    for (size_t t_ = 0; t_ < COUNT_OF(transposes) && ((trans) = transposes[t_]); t_++)

static int lanes(char type) { return vector_bytes() / (int)element_bytes(type); }

static void check(char type, const char *trans, int m, int n, int k) {
    const product p = varied_product(type, trans, m, n, k);
    check_product(&p, getenv("BRISK_ROUTE"));
}

/* `ranges` has the least and the most of m, n and k. */
static product product_within(char type, const char *trans, const int ranges[3][2]) {
    int size[3];
    for (int d = 0; d < 3; d++)
        size[d] = random_between(ranges[d][0], ranges[d][1]);
    return varied_product(type, trans, size[0], size[1], size[2]);
}

/* Tiles have at most 4 vectors and 16 columns, and the dot products step through k by a vector. */
static void every_size_to_past_two_tiles_is_exact(void **state) {
    char type;
    const char *trans;
    restart_random(1);
    FOR_EACH_TYPE (type)
        FOR_EACH_TRANS (trans) {
            const int most_m = 8 * lanes(type) + 2, most_n = is_complex(type) ? 18 : 34,
                      most_k = 2 * lanes(type) + 2;
            for (int m = 0; m <= most_m; m++) {
                for (int n = 0; n <= most_n; n++)
                    check(type, trans, m, n, random_between(1, 6));
                for (int k = 0; k <= most_k; k++)
                    check(type, trans, m, random_between(1, 9), k);
            }
            for (int n = 0; n <= most_n; n++)
                for (int k = 0; k <= most_k; k++)
                    check(type, trans, random_between(1, 17), n, k);
        }
}

static void thin_shapes_are_exact(void **state) {
    char type;
    const char *trans;
    restart_random(2);
    FOR_EACH_TYPE (type)
        FOR_EACH_TRANS (trans) {
            for (int thin = 1; thin <= 18; thin++) {
                for (int other = 1; other <= 13; other++)
                    check(type, trans, thin, other, random_between(60, 128));
                check(type, trans, thin, random_between(17, 128), random_between(30, 128));
                check(type, trans, random_between(17, 128), thin, random_between(30, 128));
            }
        }
}

static void the_largest_direct_sizes_are_exact(void **state) {
    char type;
    const char *trans;
    restart_random(7);
    FOR_EACH_TYPE (type)
        FOR_EACH_TRANS (trans) {
            for (int beyond = 0; beyond <= 4; beyond++) /* rows beyond a whole number of vectors */
                check(type, trans, 16 * random_between(3, 7) + beyond, random_between(40, 60),
                      random_between(65, 128));
        }
}

static void a_tiny_matrix_times_dense_columns_is_exact(void **state) {
    restart_random(6);
    for (const char *type = "sd"; *type; type++) {
        for (int shape = 0; shape < 9 * 9 * 12; shape++) {
            product p = varied_product(*type, shape % 2 ? "NN" : "TN", 1 + shape / 12 % 9,
                                       random_between(188, 230), 1 + shape / 12 / 9);
            set_gaps(&p, 0);
            check_product(&p, getenv("BRISK_ROUTE"));
        }
    }
}

static void shapes_that_span_several_blocks_are_exact(void **state) {
    static const int ranges[][3][2] = {
        {{500, 2500}, {1, 12}, {1, 40}},   {{1, 20}, {500, 2500}, {1, 40}},
        {{1, 9}, {1, 9}, {3000, 9000}},    {{400, 700}, {1, 4}, {200, 600}},
        {{1, 4}, {400, 700}, {200, 600}},  {{400, 600}, {100, 300}, {1, 9}},
        {{30, 70}, {17, 40}, {400, 900}},  {{100, 200}, {60, 130}, {40, 130}},
        {{1, 2}, {1, 2}, {70000, 140000}}, {{20000, 70000}, {1, 3}, {1, 3}},
        {{1, 3}, {20000, 70000}, {1, 3}},  {{1500, 2000}, {9, 14}, {230, 300}},
        {{49, 110}, {2, 40}, {130, 300}},  {{60, 100}, {700, 900}, {100, 130}},
    };
    char type;
    const char *trans;
    restart_random(3);
    FOR_EACH_TYPE (type)
        FOR_EACH_TRANS (trans) {
            for (size_t i = 0; i < COUNT_OF(ranges); i++) {
                const product p = product_within(type, trans, ranges[i]);
                check_product(&p, getenv("BRISK_ROUTE"));
            }
        }
}

/* Threads share k when C is small. Its sizes here lead to 2, 4 and 8 shares, and lie on both sides of the
 * limit. */
static void a_small_output_with_a_long_k_is_exact(void **state) {
    char type;
    const char *trans;
    restart_random(9);
    FOR_EACH_TYPE (type)
        FOR_EACH_TRANS (trans) {
            const int k = (IS_EMULATED ? 200 : 600) << random_between(0, 2);
            check(type, trans, random_between(44, 49), random_between(44, 49), k + random_between(0, 20));
            check(type, trans, 1, random_between(20, 48), 8 * k + random_between(0, 20));
            check(type, trans, random_between(9, 33), random_between(1, 9), 8 * k + random_between(0, 20));
        }
}

static int power_of_two_from(int least) {
    int power = 64 << random_between(0, 4);
    while (power < least)
        power *= 2;
    return power;
}

/* Lines that compete for a few sets of the caches are copied, or taken a few at a time. */
static void powers_of_two_as_leading_dimensions_are_exact(void **state) {
    static const int ranges[][3][2] = {
        {{9, 128}, {12, 128}, {9, 128}},  {{70, 128}, {40, 128}, {66, 128}}, {{1, 40}, {130, 400}, {17, 150}},
        {{200, 500}, {2, 30}, {17, 150}}, {{300, 500}, {70, 120}, {5, 16}},  {{20, 300}, {1, 1}, {30, 200}},
        {{40, 200}, {20, 60}, {1, 4}},
    };
    char type;
    const char *trans;
    restart_random(8);
    FOR_EACH_TYPE (type) {
        FOR_EACH_TRANS (trans) {
            for (size_t i = 0; i < COUNT_OF(ranges); i++) {
                product p = product_within(type, trans, ranges[i]);
                p.lda = power_of_two_from(p.lda), p.ldb = power_of_two_from(p.ldb),
                p.ldc = power_of_two_from(p.ldc);
                check_product(&p, getenv("BRISK_ROUTE"));
            }
        }
        product p = plain_product(type, "NN", 1300, 11, 420);
        p.ldb = 1024;
        check_product(&p, getenv("BRISK_ROUTE"));
    }
}

/* They are written a few at a time. */
static void short_crowded_columns_are_exact(void **state) {
    char type;
    const char *trans;
    restart_random(12);
    FOR_EACH_TYPE (type)
        FOR_EACH_TRANS (trans) {
            for (int m = 1; m <= 9; m++) {
                product p = plain_product(type, trans, m, random_between(90, 140), random_between(1, 7));
                p.ldc = (2048 << m % 2) / (int)element_bytes(type);
                p.beta = (number){random_between(-1, 1), 0};
                check_product(&p, getenv("BRISK_ROUTE"));
            }
        }
}

/* Long columns are walked down in pieces, and prefetched once C is large. */
static void a_short_k_with_long_columns_is_exact(void **state) {
    char type;
    const char *trans;
    restart_random(10);
    FOR_EACH_TYPE (type)
        FOR_EACH_TRANS (trans) {
            for (int k = 1; k <= 5; k++) {
                check(type, trans, 4 * lanes(type) + random_between(0, 2 * lanes(type)), random_between(1, 3),
                      k);
                check(type, trans, random_between(400, 5000), random_between(1, 4), k);
            }
            const int m = random_between(100, 3000), elements = (600 << 10) / (int)element_bytes(type);
            check(type, trans, m, elements / m + 1, random_between(1, 2));
        }
}

/* A little more than a whole number of blocks leaves a last piece that is shorter than a vector. */
static void a_short_last_piece_of_k_is_exact(void **state) {
    const char *trans;
    restart_random(4);
    FOR_EACH_TRANS (trans) {
        for (int k = 256; k <= 65536; k *= 2)
            check(k % 3 == 1 ? 's' : 'd', trans, random_between(1, 4), random_between(1, 4),
                  k + random_between(1, 3));
    }
}

/* Calls gemm on operands that each hold one value, and expects one value throughout C. */
static void check_uniform(const product *p, number a_value, number b_value, number c_value, number expected) {
    void *a = random_operand(p, 'a'), *b = random_operand(p, 'b'), *c = random_operand(p, 'c');
    fill(p->type, a, span_of(p, 'a'), a_value);
    fill(p->type, b, span_of(p, 'b'), b_value);
    fill(p->type, c, span_of(p, 'c'), c_value);
    begin_trace();
    feclearexcept(FE_ALL_EXCEPT);
    call_gemm(p, a, b, c);
    const int flags = fetestexcept(FE_ALL_EXCEPT);
    end_trace();
    if (flags)
        fail_msg("flags %#x are raised by %s", flags, describe(p));
    for (size_t i = 0; i < span_of(p, 'c'); i++)
        if (!same(get(p->type, c, i), as_type(p->type, expected)))
            fail_msg("c[%zu] is %g in %s", i, get(p->type, c, i).re, describe(p));
    free(a), free(b), free(c);
}

static void idle_lanes_raise_no_flag_on_infinity(void **state) {
    const number one = {1, 0}, infinity = {INFINITY, 0};
    const char *trans;
    for (const char *type = "sd"; *type; type++)
        FOR_EACH_TRANS (trans) {
            for (int m = 1; m <= 5 * lanes(*type); m++) {
                for (int k = 1; k < 200; k = 3 * k + 2) {
                    product p = plain_product(*type, trans, m, m < 9 && k < 9 ? 201 : 1 + (m + k) % 19, k);
                    check_uniform(&p, one, infinity, one, infinity);
                    check_uniform(&p, infinity, one, one, infinity);
                    p.alpha = p.beta = infinity;
                    check_uniform(&p, one, one, one, infinity);
                }
            }
            const product deep = plain_product(*type, trans, 7, 3, 60000);
            check_uniform(&deep, one, infinity, one, infinity);
            for (int k = 1; k <= 9; k++) {
                const product tall = plain_product(*type, trans, 1001, 1 + k % 2, k),
                              row = plain_product(*type, trans, 1, 1001, k);
                check_uniform(&tall, one, infinity, one, infinity);
                check_uniform(&row, infinity, one, one, infinity);
            }
        }
}

static void alpha_scales_the_sum_and_not_a_factor(void **state) {
    static const int shapes[][2] = {{5, 3}, {1000, 1}, {1000, 4}, {1, 1000}, {700, 200}};
    const char *trans;
    for (const char *type = "sc"; *type; type++)
        FOR_EACH_TRANS (trans) {
            for (size_t i = 0; i < 4 * COUNT_OF(shapes); i++) {
                product p = plain_product(*type, trans, shapes[i / 4][0], shapes[i / 4][1], 1 + (int)i % 4);
                const double x = random_between(0, 1) ? 0x1p100 : 0x1p-100;
                const number same_size = {x, 0}, inverse = {1 / x, 0}, expected = {x * p.k, 0};
                p.alpha = same_size;
                check_uniform(&p, inverse, same_size, inverse, expected);
                check_uniform(&p, same_size, inverse, inverse, expected);
            }
        }
}

static void a_complex_beta_of_one_keeps_an_infinite_output(void **state) {
    const char *trans;
    for (const char *type = "cz"; *type; type++)
        FOR_EACH_TRANS (trans) {
            for (int m = 1; m <= 30; m++) {
                product p = plain_product(*type, trans, m, 3 + m % 2 * 40, 50);
                p.beta = (number){1, 0};
                check_uniform(&p, (number){1, 0}, (number){0, 1}, (number){INFINITY, 2},
                              (number){INFINITY, 52});
            }
            product shallow = plain_product(*type, trans, 301, 3, 2);
            shallow.beta = (number){1, 0};
            check_uniform(&shallow, (number){1, 0}, (number){0, 1}, (number){INFINITY, 2},
                          (number){INFINITY, 4});
            product deep = plain_product(*type, trans, 7, 3, 30000);
            deep.beta = (number){1, 0};
            check_uniform(&deep, (number){1, 0}, (number){0, 1}, (number){INFINITY, 2},
                          (number){INFINITY, 30002});
        }
}

/* Room for an operand whose lines are far apart, of which only the touched pages exist. */
static void *sparse_operand(const product *p, char operand) {
    void *memory = mmap(NULL, span_of(p, operand) * element_bytes(p->type), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        skip();
    return memory;
}

static void check_far_apart(const char *trans, int m, int n, int k) {
    const size_t ld = (size_t)1 << 28;
    product p = plain_product('s', trans, m, n, k);
    p.lda = p.ldb = p.ldc = (int)ld;
    float *a = sparse_operand(&p, 'a'), *b = sparse_operand(&p, 'b'), *c = sparse_operand(&p, 'c');
    for (int l = 0; l < k; l++) {
        for (int i = 0; i < m; i++)
            a[trans[0] == 'N' ? l * ld + i : i * ld + l] = (float)(i + 1);
        for (int j = 0; j < n; j++)
            b[trans[1] == 'N' ? j * ld + l : l * ld + j] = (float)(j + 2);
    }
    begin_trace();
    call_gemm(&p, a, b, c);
    end_trace();
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            if (c[j * ld + i] != (float)((i + 1) * (j + 2) * k))
                fail_msg("c(%d, %d) is wrong in %s", i, j, describe(&p));
    munmap(a, span_of(&p, 'a') * sizeof *a);
    munmap(b, span_of(&p, 'b') * sizeof *b);
    munmap(c, span_of(&p, 'c') * sizeof *c);
}

static void offsets_do_not_wrap_at_32_bits(void **state) {
    const char *trans;
    FOR_EACH_TRANS (trans) {
        check_far_apart(trans, 1, 16, 4);
        check_far_apart(trans, 18, 19, 17);
    }
}

static void alignment_does_not_change_the_bits(void **state) {
    static const int shapes[][3] = {{7, 5, 9},    {3, 4, 100},  {70, 50, 110}, {500, 3, 40},
                                    {512, 3, 48}, {3, 512, 48}, {640, 1, 32},  {1, 30, 800},
                                    {5, 6, 3000}, {900, 3, 2},  {1, 900, 5}};
    char type;
    const char *trans;
    restart_random(5);
    FOR_EACH_TYPE (type)
        FOR_EACH_TRANS (trans) {
            for (size_t s = 0; s < COUNT_OF(shapes); s++) {
                product p = varied_product(type, trans, shapes[s][0], shapes[s][1], shapes[s][2]);
                if (s > 3) /* so that a kernel may align every line at once */
                    set_gaps(&p, 0);
                char *original[3], *results[2];
                for (int i = 0; i < 3; i++)
                    original[i] = random_operand(&p, "abc"[i]);
                for (int run = 0; run < 2; run++) {
                    static arena homes[2][3];
                    char *moved[3];
                    for (int i = 0; i < 3; i++) {
                        const size_t bytes = span_of(&p, "abc"[i]) * element_bytes(type);
                        arena_reserve(&homes[run][i], bytes + 64);
                        moved[i] = homes[run][i].writable +
                                   (size_t)run * random_between(1, 7) * (is_double(type) ? 8 : 4);
                        memcpy(moved[i], original[i], bytes);
                    }
                    begin_trace();
                    call_gemm(&p, moved[0], moved[1], moved[2]);
                    end_trace();
                    results[run] = moved[2];
                }
                if (memcmp(results[0], results[1], span_of(&p, 'c') * element_bytes(type)) != 0)
                    fail_msg("the bits differ in %s", describe(&p));
                for (int i = 0; i < 3; i++)
                    free(original[i]);
            }
        }
}

/* Kernels that call one another must not each have a buffer, whichever the shape leads to. */
static void *multiply_ones(void *is_right) {
    enum { ROOM = 1500 * 512 };
    static double ones[2 * ROOM], c[2 * ROOM];
    char type;
    restart_random(11);
    FOR_EACH_TYPE (type) {
        fill(type, ones, ROOM, (number){1, 0});
        for (int round = 0; round < (IS_EMULATED || IS_SANITIZED ? 60 : 1500); round++) {
            int size[3];
            for (int d = 0; d < 3; d++)
                size[d] = random_between(1, round % 15 == 0 ? (d == round / 15 % 3 ? 1000 : 2)
                                                            : 4 << random_between(0, 5));
            product p = plain_product(type, transposes[random_between(0, 3)], size[0], size[1], size[2]);
            if (round % 4 == 0) /* crowded lines are copied to the stack */
                p.lda = (p.lda + 511) & -512, p.ldb = (p.ldb + 511) & -512, p.ldc = (p.ldc + 511) & -512;
            call_gemm(&p, ones, ones, c);
            *(bool *)is_right &= get(type, c, span_of(&p, 'c') - 1).re == p.k;
        }
    }
    return NULL;
}

/* Comes first, so that the library's start-up runs on that stack too. */
static void a_32_kib_stack_is_enough(void **state) {
    begin_trace();
    const bool is_right = is_right_on_a_small_stack(multiply_ones);
    end_trace();
    assert_true(is_right);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_32_kib_stack_is_enough),
        cmocka_unit_test(every_size_to_past_two_tiles_is_exact),
        cmocka_unit_test(thin_shapes_are_exact),
        cmocka_unit_test(the_largest_direct_sizes_are_exact),
        cmocka_unit_test(a_tiny_matrix_times_dense_columns_is_exact),
        cmocka_unit_test(shapes_that_span_several_blocks_are_exact),
        cmocka_unit_test(a_small_output_with_a_long_k_is_exact),
        cmocka_unit_test(powers_of_two_as_leading_dimensions_are_exact),
        cmocka_unit_test(short_crowded_columns_are_exact),
        cmocka_unit_test(a_short_k_with_long_columns_is_exact),
        cmocka_unit_test(a_short_last_piece_of_k_is_exact),
        cmocka_unit_test(idle_lanes_raise_no_flag_on_infinity),
        cmocka_unit_test(alpha_scales_the_sum_and_not_a_factor),
        cmocka_unit_test(a_complex_beta_of_one_keeps_an_infinite_output),
        cmocka_unit_test(offsets_do_not_wrap_at_32_bits),
        cmocka_unit_test(alignment_does_not_change_the_bits),
    };
    require_requested_isa();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
