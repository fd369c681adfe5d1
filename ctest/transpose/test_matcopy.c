/* omatcopy and imatcopy against a plain loop. */
#include "support/product.h"
#include "support/xerbla.h"

#include <briskblas.h>
#include <ctype.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void fortran_omatcopy(const char *, const char *, const int *, const int *, const void *,
                              const void *, const int *, void *, const int *);
typedef void fortran_imatcopy(const char *, const char *, const int *, const int *, const void *, void *,
                              const int *, const int *);
extern fortran_omatcopy somatcopy_, domatcopy_, comatcopy_, zomatcopy_;
extern fortran_imatcopy simatcopy_, dimatcopy_, cimatcopy_, zimatcopy_;

typedef struct {
    char type, order, trans;
    bool is_fortran, in_place;
    int rows, cols, lda, ldb;
    number alpha;
} matcopy;

static void call_matcopy(const matcopy *m, const void *a, void *b) {
    static fortran_omatcopy *const out_of_place[] = {somatcopy_, domatcopy_, comatcopy_, zomatcopy_};
    static fortran_imatcopy *const in_place[] = {simatcopy_, dimatcopy_, cimatcopy_, zimatcopy_};
    const int type = is_double(m->type) + 2 * is_complex(m->type);
    const enum CBLAS_ORDER order = toupper(m->order) == 'C'   ? CblasColMajor
                                   : toupper(m->order) == 'R' ? CblasRowMajor
                                                              : 0;
    double alpha[2];
    put(m->type, alpha, 0, m->alpha);
#define CBLAS_CALL(letter, scalar)                                                                           \
    (m->in_place ? cblas_##letter##imatcopy(order, cblas_trans(m->trans), m->rows, m->cols, scalar, b,       \
                                            m->lda, m->ldb)                                                  \
                 : cblas_##letter##omatcopy(order, cblas_trans(m->trans), m->rows, m->cols, scalar, a,       \
                                            m->lda, b, m->ldb))
    if (m->is_fortran && m->in_place)
        in_place[type](&m->order, &m->trans, &m->rows, &m->cols, alpha, b, &m->lda, &m->ldb);
    else if (m->is_fortran)
        out_of_place[type](&m->order, &m->trans, &m->rows, &m->cols, alpha, a, &m->lda, b, &m->ldb);
    else if (m->type == 's')
        CBLAS_CALL(s, (float)m->alpha.re);
    else if (m->type == 'd')
        CBLAS_CALL(d, m->alpha.re);
    else if (m->type == 'c')
        CBLAS_CALL(c, (float *)alpha);
    else
        CBLAS_CALL(z, alpha);
}

static bool turns(const matcopy *m) { return strchr("TtCc", m->trans); }
static bool by_rows(const matcopy *m, bool in_b) { return (toupper(m->order) == 'R') != (in_b && turns(m)); }

/* Where element (i, j) of A lies in A, or comes to lie in B. */
static size_t index_in(const matcopy *m, bool in_b, int i, int j) {
    const size_t ld = in_b ? m->ldb : m->lda;
    return by_rows(m, in_b) ? i * ld + j : j * ld + i;
}

static void set_lds(matcopy *m, int a_gap, int b_gap) {
    m->lda = (by_rows(m, false) ? m->cols : m->rows) + a_gap;
    m->ldb = (by_rows(m, true) ? m->cols : m->rows) + b_gap;
}

static matcopy varied_matcopy(char type, bool in_place, int rows, int cols) {
    static const number alphas[] = {{1, 0}, {1, 0}, {1, 0}, {1, 0}, {-2, 1}, {1, 3}, {0, 0}};
    matcopy m = {type,
                 "CRcr"[random_between(0, 3)],
                 "TTtTCcNnRr"[random_between(0, 9)],
                 random_between(0, 1),
                 in_place,
                 rows,
                 cols,
                 0,
                 0,
                 as_type(type, alphas[random_between(0, COUNT_OF(alphas) - 1)])};
    const int gap = random_between(0, 1) * random_between(1, 4);
    set_lds(&m, gap, random_between(0, 2) ? gap : random_between(0, 3));
    return m;
}

/* In place, what only A covered may hold anything afterwards. */
static void check_matcopy(const matcopy *m) {
    static arena a_home, b_home;
    const number marker = as_type(m->type, (number){-777, 333}), anything = {INFINITY, 0};
    const size_t a_span = index_in(m, false, m->rows - 1, m->cols - 1) + 1,
                 only_b = index_in(m, true, m->rows - 1, m->cols - 1) + 1;
    const size_t b_span = m->in_place && a_span > only_b ? a_span : only_b, bytes = element_bytes(m->type);
    arena_reserve(&a_home, a_span * bytes);
    arena_reserve(&b_home, b_span * bytes);
    const bool at_end = random_between(0, 2);
    const size_t a_at = at_end * (a_home.bytes - a_span * bytes);
    char *b = b_home.writable + at_end * (b_home.bytes - b_span * bytes),
         *a = m->in_place ? b : a_home.writable + a_at;
    char *expected = malloc(b_span * bytes);
    fill(m->type, a, a_span, (number){NAN, NAN});
    fill(m->type, b, b_span, marker);
    fill(m->type, expected, b_span, marker);
    for (int n = 0; m->in_place && n < m->rows * m->cols; n++)
        put(m->type, expected, index_in(m, false, n % m->rows, n / m->rows), anything);
    for (int n = 0; n < m->rows * m->cols; n++) {
        const number x = as_type(m->type, (number){n % 1000003 + 1, n % 97 + 1});
        const number stored = {x.re, strchr("CcRr", m->trans) ? -x.im : x.im};
        put(m->type, a, index_in(m, false, n % m->rows, n / m->rows),
            m->alpha.re == 0 ? (number){NAN, NAN} : stored);
        put(m->type, expected, index_in(m, true, n % m->rows, n / m->rows), times(m->alpha, x));
    }
    call_matcopy(m, a_home.read_only + a_at, b);
    for (size_t i = 0; i < b_span; i++) {
        const number want = get(m->type, expected, i), got = get(m->type, b, i);
        if (!same(got, want) && !same(want, anything))
            fail_msg("b[%zu] is %g, not %g, in %c%cmatcopy %c %c %dx%d ld=%d,%d alpha=%g seed=%u isa=%s", i,
                     got.re, want.re, m->type, m->in_place ? 'i' : 'o', m->order, m->trans, m->rows, m->cols,
                     m->lda, m->ldb, m->alpha.re, test_seed(), brisk_isa());
    }
    free(expected);
}

static void check_both(char type, int rows, int cols) {
    const matcopy out = varied_matcopy(type, false, rows, cols), in = varied_matcopy(type, true, rows, cols);
    check_matcopy(&out);
    check_matcopy(&in);
}

static void every_size_to_past_two_tiles_is_exact(void **state) {
    char type;
    restart_random(1);
    FOR_EACH_TYPE (type) {
        for (int rows = 1; rows <= 34; rows++)
            for (int cols = 1; cols <= 34 * 2; cols++)
                check_both(type, rows, (cols + 1) / 2);
    }
}

/* They are copied a few at a time. */
static void short_crowded_lines_are_exact(void **state) {
    char type;
    restart_random(11);
    FOR_EACH_TYPE (type) {
        for (int round = 0; round < 36; round++) {
            matcopy m = varied_matcopy(type, round % 2, 1 + round / 3, random_between(100, 107));
            m.order = 'C';
            m.trans = "NR"[random_between(0, 1)];
            m.ldb = (1024 << round % 3) / (int)element_bytes(type);
            m.lda = m.in_place ? m.ldb : m.rows + random_between(0, 2);
            check_matcopy(&m);
        }
    }
}

static void larger_matrices_are_exact(void **state) {
    char type;
    restart_random(2);
    FOR_EACH_TYPE (type) {
        for (int round = 0; round < 36; round++) {
            const int side = random_between(35, round < 4 ? 700 : 150), thin = 1 + round % 9;
            check_both(type, side, side);
            check_both(type, side, random_between(35, 300));
            check_both(type, thin, random_between(100, 12000));
            check_both(type, random_between(100, 12000), thin);
        }
    }
}

/* Pads each operand's lines, or not, to a multiple of that many bytes. */
static void check_with_steps(char type, int rows, int cols, int a_multiple, int b_multiple) {
    for (int in_place = 0; in_place <= 1; in_place++) {
        matcopy m = varied_matcopy(type, in_place, rows, cols);
        const int a_unit = a_multiple / (int)element_bytes(type),
                  b_unit = b_multiple / (int)element_bytes(type);
        m.lda = a_unit ? (m.lda + a_unit - 1) / a_unit * a_unit : m.lda;
        m.ldb = b_unit ? (m.ldb + b_unit - 1) / b_unit * b_unit : m.ldb;
        check_matcopy(&m);
    }
}

static void steps_that_are_powers_of_two_are_exact(void **state) {
    static const int multiples[] = {0, 0, 64, 64, 1024, 4096, 4096};
    char type;
    restart_random(3);
    FOR_EACH_TYPE (type) {
        for (int round = 0; round < 400; round++) {
            const int other = random_between(9, 90), thin = 1 + round / 2 % 6,
                      side = round % 2 ? thin : random_between(4, 90);
            const int a_multiple = multiples[random_between(0, 6)],
                      b_multiple = multiples[random_between(0, 6)];
            check_with_steps(type, other, side, a_multiple, b_multiple);
        }
    }
}

static void long_thin_matrices_with_gaps_are_exact(void **state) {
    char type;
    restart_random(4);
    FOR_EACH_TYPE (type) {
        for (int round = 0; round < 12; round++) {
            const int thin = 1 + round % 3, length = 300000 / thin / (int)element_bytes(type) + round;
            matcopy m = varied_matcopy(type, round % 4 == 3, thin, length);
            set_lds(&m, round % 2, 1);
            check_matcopy(&m);
        }
    }
}

static void matrices_beyond_the_caches_are_exact(void **state) {
    for (int in_place = 0; in_place <= 1; in_place++) {
        matcopy m = {'s', 'C', 'T', false, in_place, 2049, 2049, 2049, 2049, {1, 0}};
        check_matcopy(&m);
        m = (matcopy){'z', 'C', 'C', false, in_place, 701, 1100, 703, 1100, {0.5, 2}};
        check_matcopy(&m);
    }
}

static void an_alpha_of_1_copies_the_bits(void **state) {
    static const uint32_t patterns[] = {0x7f800000, 0x3f800000, 0x7f800001, 0x7ff00001,
                                        0x80000000, 0x00000001, 0,          0x7ff00000};
    static const int sides[] = {1, 3, 20, 150};
    static uint32_t a[4 * 150 * 151], b[4 * 150 * 151];
    char type;
    for (size_t i = 0; i < COUNT_OF(a); i++)
        a[i] = patterns[random_between(0, COUNT_OF(patterns) - 1)];
    FOR_EACH_TYPE (type) {
        for (size_t form = 0; form < 8 * COUNT_OF(sides); form++) {
            const size_t bytes = element_bytes(type);
            matcopy m = {type,
                         'C',
                         "NT"[form % 2],
                         false,
                         form / 2 % 2,
                         sides[form / 8],
                         sides[form / 8] + (int)(form / 4 % 2),
                         0,
                         0,
                         {1, 0}};
            set_lds(&m, 0, 0);
            call_matcopy(&m, a, m.in_place ? memcpy(b, a, sizeof a) : memset(b, 0, sizeof b));
            for (int n = 0; n < m.rows * m.cols; n++)
                assert_memory_equal((char *)b + index_in(&m, true, n % m.rows, n / m.rows) * bytes,
                                    (char *)a + n * bytes, bytes);
        }
    }
}

/* A corner of a matrix takes another path for each size. */
static void an_element_gets_the_same_bits_at_every_size(void **state) {
    enum { SIDE = 20 };
    static double a[2 * SIDE * SIDE], whole[2 * SIDE * SIDE], corner[2 * SIDE * SIDE];
    char type;
    FOR_EACH_TYPE (type) {
        const size_t bytes = element_bytes(type);
        for (size_t i = 0; i < (size_t)SIDE * SIDE; i++)
            put(type, a, i, (number){sin((double)i), cos((double)i)});
        for (int form = 0; form < 8; form++) {
            matcopy m = {type, 'C', "NTCR"[form % 4], false, form / 4, SIDE, SIDE, SIDE, SIDE, {0.3, 0.7}};
            call_matcopy(&m, a, memcpy(whole, a, sizeof a));
            for (m.rows = m.cols = 1; m.rows < SIDE; m.cols = ++m.rows) {
                call_matcopy(&m, a, memcpy(corner, a, sizeof a));
                for (size_t at = 0; at < (size_t)m.cols * SIDE * bytes; at += SIDE * bytes)
                    assert_memory_equal((char *)whole + at, (char *)corner + at, m.rows * bytes);
            }
        }
    }
}

static void an_infinite_alpha_raises_no_flag_in_an_idle_lane(void **state) {
    static double a[2 * 40 * 40], b[2 * 40 * 40];
    char type;
    restart_random(5);
    FOR_EACH_TYPE (type) {
        fill(type, a, 40 * 40, (number){1, 1});
        for (int round = 0; round < 400; round++) {
            matcopy m =
                varied_matcopy(type, round % 2, random_between(1, 5), random_between(1, round % 3 ? 5 : 30));
            m.alpha = (number){INFINITY, 1};
            memcpy(b, a, sizeof a);
            feclearexcept(FE_INVALID);
            call_matcopy(&m, a, b);
            assert_false(fetestexcept(FE_INVALID));
        }
    }
}

static void overlapping_operands_give_what_the_input_held(void **state) {
    static double memory[3 * 90 * 70];
    for (int form = 0; form < 20; form++) {
        matcopy m = {'d', 'C', "NT"[form % 2], false, false, form / 2 % 2 ? 90 : 3, form / 2 % 2 ? 70 : 5,
                     0,   0,   {1, 0}};
        double *a = memory + 90 * 70, *b = a + (form / 4 - 2) * 3;
        set_lds(&m, 0, 0);
        for (int n = 0; n < m.rows * m.cols; n++)
            a[n] = n;
        call_matcopy(&m, a, b);
        for (int n = 0; n < m.rows * m.cols; n++)
            assert_true(b[index_in(&m, true, n % m.rows, n / m.rows)] == n);
    }
}

static void expect_position(const matcopy *m, int position) {
    double a[64] = {0}, b[64] = {7};
    char expected[32];
    call_matcopy(m, a, b);
    snprintf(expected, sizeof expected, "%c%cMATCOPY:%d", toupper(m->type), m->in_place ? 'I' : 'O',
             position);
    assert_string_equal(take_xerbla_report(), expected);
    assert_true(b[0] == 7);
}

static void bad_arguments_reach_xerbla_and_leave_the_output(void **state) {
    char type;
    FOR_EACH_TYPE (type) {
        for (int form = 0; form < 16; form++) {
            matcopy m = {type, "CR"[form % 2], "NT"[form / 2 % 2], form / 4 % 2, form / 8, 3, 4, 0,
                         0,    {1, 0}};
            set_lds(&m, 0, -1);
            expect_position(&m, m.in_place ? 8 : 9);
            m.lda--;
            expect_position(&m, 7);
            m.cols = 0;
            call_matcopy(&m, NULL, NULL);
            assert_string_equal(take_xerbla_report(), "");
            m.cols = -1;
            expect_position(&m, 4);
            m.rows = -1;
            expect_position(&m, 3);
            m.trans = 'X';
            expect_position(&m, 2);
            m.order = 'X';
            expect_position(&m, 1);
        }
    }
}

static void *transpose_each_way(void *is_right) {
    static const int shapes[][2] = {{9, 9}, {40, 50}, {400, 400}, {300, 400}};
    static double a[400 * 400], b[400 * 400];
    for (size_t s = 0; s < COUNT_OF(shapes); s++) {
        const int rows = shapes[s][0], cols = shapes[s][1];
        a[1] = 1;
        cblas_domatcopy(CblasColMajor, CblasTrans, rows, cols, 2, a, rows, b, cols);
        cblas_dimatcopy(CblasColMajor, CblasTrans, cols, rows, 3, b, cols, rows);
        *(bool *)is_right &= b[1] == 6;
    }
    return NULL;
}

/* Comes first, so that the library's start-up runs on that stack too. */
static void a_32_kib_stack_is_enough(void **state) {
    assert_true(is_right_on_a_small_stack(transpose_each_way));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_32_kib_stack_is_enough),
        cmocka_unit_test(every_size_to_past_two_tiles_is_exact),
        cmocka_unit_test(short_crowded_lines_are_exact),
        cmocka_unit_test(larger_matrices_are_exact),
        cmocka_unit_test(steps_that_are_powers_of_two_are_exact),
        cmocka_unit_test(long_thin_matrices_with_gaps_are_exact),
        cmocka_unit_test(matrices_beyond_the_caches_are_exact),
        cmocka_unit_test(an_alpha_of_1_copies_the_bits),
        cmocka_unit_test(an_element_gets_the_same_bits_at_every_size),
        cmocka_unit_test(an_infinite_alpha_raises_no_flag_in_an_idle_lane),
        cmocka_unit_test(overlapping_operands_give_what_the_input_held),
        cmocka_unit_test(bad_arguments_reach_xerbla_and_leave_the_output),
    };
    require_requested_isa();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
