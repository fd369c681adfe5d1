/* ger, geru and gerc against a plain loop. With BRISK_VERBOSE, the route of every call is checked too. */
#include "support/elements.h"
#include "support/harness.h"

#include <briskblas.h>
#include <cblas.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = IS_SANITIZED || IS_EMULATED ? 200 : 1500, MARKER = 12345, SMALL_SIDE = 8 };

typedef struct {
    char type;
    bool by_rows, conjugates;
    int m, n, incx, incy, padding;
    number alpha;
    int offset; /* of A from an unmapped page before it, in reals; or -1 to end at one */
} call;

static void fail_with(const call *c, const char *what) {
    fail_msg("%s: %c by_rows=%d conjugates=%d m=%d n=%d incx=%d incy=%d padding=%d offset=%d, seed %u on %s",
             what, c->type, c->by_rows, c->conjugates, c->m, c->n, c->incx, c->incy, c->padding, c->offset,
             test_seed(), brisk_isa());
}

static int leading_dimension(const call *c) { return (c->by_rows ? c->n : c->m) + c->padding; }

static size_t place_in_a(const call *c, int i, int j) {
    return (size_t)(c->by_rows ? j + i * leading_dimension(c) : i + j * leading_dimension(c));
}

static size_t span_of_a(const call *c) { return place_in_a(c, c->m - 1, c->n - 1) + 1; }

static size_t place_in_vector(int i, int length, int increment) {
    return (size_t)(increment < 0 ? length - 1 - i : i) * (size_t)abs(increment);
}

static void call_ger(const call *c, const void *x, const void *y, void *a) {
    const enum CBLAS_ORDER order = c->by_rows ? CblasRowMajor : CblasColMajor;
    const int lda = leading_dimension(c);
    double alpha[2];
    put(c->type, alpha, 0, c->alpha);
    if (c->type == 's')
        cblas_sger(order, c->m, c->n, (float)c->alpha.re, x, c->incx, y, c->incy, a, lda);
    else if (c->type == 'd')
        cblas_dger(order, c->m, c->n, c->alpha.re, x, c->incx, y, c->incy, a, lda);
    else if (c->type == 'c')
        (c->conjugates ? cblas_cgerc : cblas_cgeru)(order, c->m, c->n, alpha, x, c->incx, y, c->incy, a, lda);
    else
        (c->conjugates ? cblas_zgerc : cblas_zgeru)(order, c->m, c->n, alpha, x, c->incx, y, c->incy, a, lda);
}

/* Whole multiples of `unit`, none of them 0. */
static number random_number(char type, double unit) {
    return as_type(type, (number){(2 * random_between(-4, 3) + 1) * unit, random_between(1, 8) * unit});
}

/* A read-only vector against an unmapped page, with NaN between its elements. */
static const char *new_vector(arena *memory, char type, int length, int increment, double unit) {
    const size_t span = (size_t)(length - 1) * (size_t)abs(increment) + 1, bytes = span * element_bytes(type);
    arena_reserve(memory, bytes);
    const size_t start = random_between(0, 1) ? memory->bytes - bytes : 0;
    fill(type, memory->writable + start, span, (number){NAN, NAN});
    for (int i = 0; i < length; i++)
        put(type, memory->writable + start, place_in_vector(i, length, increment), random_number(type, unit));
    return memory->read_only + start;
}

static char *place_for_a(const call *c) {
    static arena memory;
    const size_t bytes = span_of_a(c) * element_bytes(c->type), real_bytes = is_double(c->type) ? 8 : 4;
    arena_reserve(&memory, bytes + 128);
    return memory.writable + (c->offset < 0 ? memory.bytes - bytes : (size_t)c->offset * real_bytes);
}

static void call_and_check_route(const call *c, const char *x, const char *y, char *a) {
    if (is_tracing())
        begin_trace();
    call_ger(c, x, y, a);
    if (!is_tracing())
        return;
    const char *const trace = end_trace();
    const bool is_direct = strstr(trace, "route=direct"), is_blocked = strstr(trace, "route=blocked");
    const bool is_small = c->m <= SMALL_SIDE && c->n <= SMALL_SIDE, is_large = c->m * c->n > 100000;
    if (is_small ? !is_direct : is_large ? !is_blocked : !is_direct && !is_blocked)
        fail_with(c, trace);
}

static arena x_memory, y_memory;

/* Small integers make every sum exact. */
static void check(const call *c) {
    const char *const x = new_vector(&x_memory, c->type, c->m, c->incx, 1);
    const char *const y = new_vector(&y_memory, c->type, c->n, c->incy, 1);
    const size_t span = span_of_a(c);
    char *const a = place_for_a(c), *const expected = malloc(span * element_bytes(c->type));
    fill(c->type, a, span, (number){MARKER, MARKER});
    fill(c->type, expected, span, (number){MARKER, MARKER});
    for (int j = 0; j < c->n; j++) {
        number factor = get(c->type, y, place_in_vector(j, c->n, c->incy));
        factor.im = c->conjugates ? -factor.im : factor.im;
        factor = times(as_type(c->type, c->alpha), factor);
        for (int i = 0; i < c->m; i++) {
            const number old = random_number(c->type, 1);
            const number term = times(get(c->type, x, place_in_vector(i, c->m, c->incx)), factor);
            put(c->type, a, place_in_a(c, i, j), old);
            put(c->type, expected, place_in_a(c, i, j), plus(old, term));
        }
    }
    call_and_check_route(c, x, y, a);
    for (size_t i = 0; i < span; i++)
        if (!same(get(c->type, a, i), get(c->type, expected, i)))
            fail_with(c, "a wrong element");
    free(expected);
}

static call random_call(char type, int m, int n) {
    static const int increments[] = {1, 1, 1, 1, -1, 2, -3, 7};
    call c = {.type = type, .m = m, .n = n, .alpha = random_number(type, 1)};
    c.by_rows = random_between(0, 3) == 0;
    c.conjugates = random_between(0, 1);
    c.incx = increments[random_between(0, 7)];
    c.incy = increments[random_between(0, 7)];
    c.padding = random_between(0, 1) ? 0 : random_between(1, 17);
    c.offset = random_between(0, 1) ? -1 : random_between(0, 15);
    return c;
}

static void every_height_is_exact(void **state) {
    char type;
    restart_random(1);
    FOR_EACH_TYPE (type) {
        for (int round = 0; round < ROUNDS; round++) {
            const call c = random_call(type, 1 + round % 150, random_between(1, 9));
            check(&c);
        }
    }
}

/* Long columns have the widest vectors, and so do those of whole cache lines. */
static void wide_vectors_are_exact(void **state) {
    char type;
    restart_random(7);
    FOR_EACH_TYPE (type) {
        for (int m = 16; m < 350; m += m < 256 ? 16 : 1) {
            call c = random_call(type, m, 2);
            c.by_rows = false;
            if (m < 256)
                c.padding = c.offset = 0;
            check(&c);
        }
    }
}

/* These are cut by rows, by columns and between threads. */
static void large_shapes_are_exact(void **state) {
    static const int shapes[][2] = {{512, 40}, {4097, 3}, {2051, 2}, {3, 40000}, {110003, 1}, {401, 301}};
    char type;
    restart_random(2);
    FOR_EACH_TYPE (type) {
        for (size_t s = 0; s < COUNT_OF(shapes); s++) {
            for (int incx = -2; incx <= 1; incx += 3) {
                call c = random_call(type, shapes[s][0], shapes[s][1]);
                c.by_rows = false;
                c.incx = incx;
                c.padding = c.m % 2;
                check(&c);
            }
        }
    }
}

static void columns_a_power_of_two_apart_are_exact(void **state) {
    char type;
    restart_random(4);
    FOR_EACH_TYPE (type) {
        for (int m = 1; m < 40; m++) {
            const int apart = 1024 << m % 3; /* in bytes */
            call c = random_call(type, m, (random_between(49, 52) << 12) / apart + m % 4);
            c.by_rows = false;
            c.padding = apart / (int)element_bytes(type) - m;
            check(&c);
        }
    }
}

static void alpha_0_reads_nothing(void **state) {
    char type;
    FOR_EACH_TYPE (type) {
        for (int size = 3; size < 1000; size *= 10)
            call_ger(&(call){.type = type, .m = size, .n = size, .incx = 1, .incy = 1}, NULL, NULL, NULL);
    }
}

/* An idle lane of 0 would meet the infinity. */
static void an_infinity_raises_no_flag(void **state) {
    enum { MOST = 150 };
    for (const char *type = "sd"; *type; type++) {
        for (int m = 1; m < MOST; m++) {
            const call c = {.type = *type, .m = m, .n = 2, .incx = 1 + m / 4 % 2, .incy = 1, .alpha = {2, 0}};
            double x[2 * MOST], y[2], a[2 * MOST] = {0};
            fill(*type, x, 2 * MOST, (number){1, 0});
            fill(*type, y, 2, (number){INFINITY, 0});
            feclearexcept(FE_ALL_EXCEPT);
            call_and_check_route(&c, (char *)x, (char *)y, (char *)a);
            if (fetestexcept(FE_INVALID) || get(*type, a, span_of_a(&c) - 1).re != INFINITY)
                fail_with(&c, "not a quiet infinity");
        }
    }
}

static void bits_do_not_depend_on_alignment(void **state) {
    char type;
    restart_random(3);
    FOR_EACH_TYPE (type) {
        for (int m = 1; m < 300; m += 1 + m / 3) {
            call c = random_call(type, m, 3);
            c.alpha = (number){0.7, -0.3};
            const char *const x = new_vector(&x_memory, type, c.m, c.incx, 0.1);
            const char *const y = new_vector(&y_memory, type, c.n, c.incy, 0.3);
            const size_t bytes = span_of_a(&c) * element_bytes(type);
            char *const first = malloc(bytes);
            for (c.offset = 0; c.offset < 16; c.offset++) {
                char *const a = place_for_a(&c);
                fill(type, a, span_of_a(&c), (number){0.1, 0.9});
                call_and_check_route(&c, x, y, a);
                if (c.offset == 0)
                    memcpy(first, a, bytes);
                else if (memcmp(first, a, bytes) != 0)
                    fail_with(&c, "other bits");
            }
            free(first);
        }
    }
}

/* Threads cut a tall A by rows, and a wide one by columns. A single column is too little for them. */
static void bits_do_not_depend_on_threads(void **state) {
    static const int shapes[][2] = {{20000, 12}, {20, 12000}};
    char type;
    restart_random(5);
    FOR_EACH_TYPE (type) {
        for (size_t s = 0; s < COUNT_OF(shapes); s++) {
            const call c = {.type = type,
                            .m = shapes[s][0],
                            .n = shapes[s][1],
                            .incx = 1,
                            .incy = 1,
                            .alpha = {0.7, -0.3}};
            call one = c;
            one.n = 1;
            const char *const x = new_vector(&x_memory, type, c.m, 1, 0.1);
            const char *const y = new_vector(&y_memory, type, c.n, 1, 0.3);
            const size_t size = element_bytes(type), column_bytes = (size_t)c.m * size;
            char *const a = place_for_a(&c), *const column = malloc(column_bytes);
            fill(type, a, span_of_a(&c), (number){0.1, 0.9});
            call_and_check_route(&c, x, y, a);
            for (size_t j = 0; j < (size_t)c.n; j += (size_t)c.n / 12) {
                fill(type, column, (size_t)c.m, (number){0.1, 0.9});
                call_and_check_route(&one, x, y + j * size, column);
                if (memcmp(column, a + j * column_bytes, column_bytes) != 0)
                    fail_with(&c, "other bits");
            }
            free(column);
        }
    }
}

static void *update_by_a_strided_vector(void *is_right) {
    enum { M = 3000 };
    static double x[2 * M], a[M];
    const double y = 3;
    x[2 * (M - 1)] = 2;
    cblas_dger(CblasColMajor, M, 1, 1, x, 2, &y, 1, a, M);
    *(bool *)is_right = a[M - 1] == 6;
    return NULL;
}

static void a_small_stack_is_enough(void **state) {
    assert_true(is_right_on_a_small_stack(update_by_a_strided_vector));
}

int main(void) {
    require_requested_isa();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_height_is_exact),
        cmocka_unit_test(wide_vectors_are_exact),
        cmocka_unit_test(large_shapes_are_exact),
        cmocka_unit_test(columns_a_power_of_two_apart_are_exact),
        cmocka_unit_test(alpha_0_reads_nothing),
        cmocka_unit_test(an_infinity_raises_no_flag),
        cmocka_unit_test(bits_do_not_depend_on_alignment),
        cmocka_unit_test(bits_do_not_depend_on_threads),
        cmocka_unit_test(a_small_stack_is_enough),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
