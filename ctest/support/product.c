#include "product.h"

#include <briskblas.h>
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void fortran_gemm(const char *, const char *, const int *, const int *, const int *, const void *,
                          const void *, const int *, const void *, const int *, const void *, void *,
                          const int *);
extern fortran_gemm sgemm_, dgemm_, cgemm_, zgemm_;

static bool transposes(char letter) { return toupper(letter) == 'T' || toupper(letter) == 'C'; }
static bool conjugates(char letter) { return toupper(letter) == 'R' || toupper(letter) == 'C'; }

/* An operand after its transposition. */
typedef struct {
    int rows, cols, ld;
    bool by_rows, conjugated;
} view;

static view view_of(const product *p, char operand) {
    const bool row_major = p->api == API_ROW_MAJOR;
    if (operand == 'a')
        return (view){p->m, p->k, p->lda, row_major != transposes(p->trans_a), conjugates(p->trans_a)};
    if (operand == 'b')
        return (view){p->k, p->n, p->ldb, row_major != transposes(p->trans_b), conjugates(p->trans_b)};
    return (view){p->m, p->n, p->ldc, row_major, false};
}

static int least_ld(view v) { return v.by_rows ? v.cols : v.rows; }
static size_t index_of(view v, int i, int j) {
    return v.by_rows ? (size_t)i * v.ld + j : (size_t)j * v.ld + i;
}

size_t span_of(const product *p, char operand) {
    const view v = view_of(p, operand);
    return v.rows && v.cols ? index_of(v, v.rows - 1, v.cols - 1) + 1 : 0;
}

void set_gaps(product *p, int gap) {
    p->lda = least_ld(view_of(p, 'a')) + gap;
    p->ldb = least_ld(view_of(p, 'b')) + gap;
    p->ldc = least_ld(view_of(p, 'c')) + gap;
}

product plain_product(char type, const char *trans, int m, int n, int k) {
    product p = {type, API_COLUMN_MAJOR, trans[0], trans[1], m, n, k, {1, 0}, {0, 0}, 0, 0, 0};
    set_gaps(&p, 0);
    return p;
}

static char maybe_conjugated(char letter) {
    if (random_between(0, 1))
        return letter;
    return letter == 'N' ? 'R' : 'C';
}

product varied_product(char type, const char *trans, int m, int n, int k) {
    static const number alphas[] = {{1, 0}, {1, 0}, {-1, 0}, {-2, 1}, {1, 2}, {0.5, 0}};
    static const number betas[] = {{0, 0}, {0, 0}, {1, 0}, {-3, 2}, {1, -1}, {0, 1}};
    const api interface = (api)random_between(API_COLUMN_MAJOR, API_FORTRAN);
    const bool swap = interface == API_ROW_MAJOR;
    const char letters[] = {maybe_conjugated(trans[swap]), maybe_conjugated(trans[!swap])};
    product p = plain_product(type, letters, swap ? n : m, swap ? m : n, k);
    p.api = interface;
    p.alpha = as_type(type, alphas[random_between(0, COUNT_OF(alphas) - 1)]);
    p.beta = as_type(type, betas[random_between(0, COUNT_OF(betas) - 1)]);
    set_gaps(&p, 0);
    p.lda += random_between(0, 1) * random_between(1, 5);
    p.ldb += random_between(0, 1) * random_between(1, 5);
    p.ldc += random_between(0, 1) * random_between(1, 5);
    return p;
}

enum CBLAS_ORDER cblas_layout(const product *p) {
    return p->api == API_ROW_MAJOR    ? CblasRowMajor
           : p->api == API_BAD_LAYOUT ? (enum CBLAS_ORDER)100
                                      : CblasColMajor;
}

enum CBLAS_TRANSPOSE cblas_trans(char letter) {
    const char *letters = "NTCR", *found = strchr(letters, toupper(letter));
    return (enum CBLAS_TRANSPOSE)(CblasNoTrans + (found ? found - letters : 4));
}

void call_gemm(const product *p, const void *a, const void *b, void *c) {
    double alpha[2], beta[2];
    put(p->type, alpha, 0, p->alpha);
    put(p->type, beta, 0, p->beta);
    if (p->api == API_FORTRAN) {
        fortran_gemm *gemm = p->type == 's'   ? sgemm_
                             : p->type == 'd' ? dgemm_
                             : p->type == 'c' ? cgemm_
                                              : zgemm_;
        gemm(&p->trans_a, &p->trans_b, &p->m, &p->n, &p->k, alpha, a, &p->lda, b, &p->ldb, beta, c, &p->ldc);
        return;
    }
    const enum CBLAS_ORDER layout = cblas_layout(p);
    const enum CBLAS_TRANSPOSE ta = cblas_trans(p->trans_a), tb = cblas_trans(p->trans_b);
    if (p->type == 's')
        cblas_sgemm(layout, ta, tb, p->m, p->n, p->k, (float)p->alpha.re, a, p->lda, b, p->ldb,
                    (float)p->beta.re, c, p->ldc);
    else if (p->type == 'd')
        cblas_dgemm(layout, ta, tb, p->m, p->n, p->k, p->alpha.re, a, p->lda, b, p->ldb, p->beta.re, c,
                    p->ldc);
    else if (p->type == 'c')
        cblas_cgemm(layout, ta, tb, p->m, p->n, p->k, alpha, a, p->lda, b, p->ldb, beta, c, p->ldc);
    else
        cblas_zgemm(layout, ta, tb, p->m, p->n, p->k, alpha, a, p->lda, b, p->ldb, beta, c, p->ldc);
}

const char *describe(const product *p) {
    static const char *const apis[] = {"col", "row", "fortran", "bad-layout"};
    static _Thread_local char text[256];
    snprintf(text, sizeof text,
             "%cgemm %s %c%c m=%d n=%d k=%d ld=%d,%d,%d alpha=(%g,%g) beta=(%g,%g) seed=%u isa=%s", p->type,
             apis[p->api], p->trans_a, p->trans_b, p->m, p->n, p->k, p->lda, p->ldb, p->ldc, p->alpha.re,
             p->alpha.im, p->beta.re, p->beta.im, test_seed(), brisk_isa());
    return text;
}

static number small_integer(char type) {
    return as_type(type, (number){random_between(-3, 3), random_between(-3, 3)});
}

/* Returns the offset of an operand that lies against one end of the arena, and is full of `filler`. */
static size_t place(const product *p, char operand, arena *home, number filler) {
    const size_t bytes = span_of(p, operand) * element_bytes(p->type);
    arena_reserve(home, bytes);
    const size_t offset = random_between(0, 2) ? home->bytes - bytes : 0;
    fill(p->type, home->writable + offset, span_of(p, operand), filler);
    return offset;
}

/* The expected sums are taken in integers, which an emulator computes many times faster than reals. */
typedef struct {
    int re, im;
} whole_number;

/* Fills A or B, and returns its values with k running fastest. */
static whole_number *fill_input(const product *p, char operand, void *memory) {
    const view v = view_of(p, operand);
    whole_number *values = calloc((size_t)v.rows * v.cols + 1, sizeof *values);
    for (int i = 0; i < v.rows; i++) {
        for (int j = 0; j < v.cols; j++) {
            const number x = small_integer(p->type);
            put(p->type, memory, index_of(v, i, j), (number){x.re, v.conjugated ? -x.im : x.im});
            values[operand == 'a' ? (size_t)i * p->k + j : (size_t)j * p->k + i] =
                (whole_number){(int)x.re, (int)x.im};
        }
    }
    return values;
}

static number dot(const whole_number *x, const whole_number *y, int k) {
    whole_number sum = {0, 0};
    for (int l = 0; l < k; l++) {
        sum.re += x[l].re * y[l].re - x[l].im * y[l].im;
        sum.im += x[l].re * y[l].im + x[l].im * y[l].re;
    }
    return (number){sum.re, sum.im};
}

static void check_route(const product *p, const char *trace, const char *route) {
    char expected[32];
    snprintf(expected, sizeof expected, " route=%s ", p->m && p->n && p->k ? route : "trivial");
    if (!strstr(trace, expected))
        fail_msg("expected%sfor %s, but got: %s", expected, describe(p), trace);
}

void check_product(const product *p, const char *route) {
    static arena a_home, b_home, c_home;
    const number nan = {NAN, NAN}, marker = as_type(p->type, (number){-777, 333});
    const size_t a_at = place(p, 'a', &a_home, nan), b_at = place(p, 'b', &b_home, nan);
    const size_t c_at = place(p, 'c', &c_home, marker), c_span = span_of(p, 'c');
    whole_number *a = fill_input(p, 'a', a_home.writable + a_at);
    whole_number *b = fill_input(p, 'b', b_home.writable + b_at);
    char *c = c_home.writable + c_at, *expected = malloc(c_span * element_bytes(p->type) + 1);
    fill(p->type, expected, c_span, marker);
    const view v = view_of(p, 'c');
    for (int i = 0; i < p->m; i++) {
        for (int j = 0; j < p->n; j++) {
            const number old = small_integer(p->type);
            const number sum = dot(a + (size_t)i * p->k, b + (size_t)j * p->k, p->k);
            put(p->type, c, index_of(v, i, j), same(p->beta, (number){0, 0}) ? nan : old);
            put(p->type, expected, index_of(v, i, j), plus(times(p->alpha, sum), times(p->beta, old)));
        }
    }
    if (is_tracing())
        begin_trace();
    call_gemm(p, a_home.read_only + a_at, b_home.read_only + b_at, c);
    if (is_tracing())
        check_route(p, end_trace(), route);
    for (size_t i = 0; i < c_span; i++) {
        const number got = get(p->type, c, i), want = get(p->type, expected, i);
        if (!same(got, want))
            fail_msg("c[%zu] is (%g,%g), not (%g,%g), in %s", i, got.re, got.im, want.re, want.im,
                     describe(p));
    }
    free(a), free(b), free(expected);
}

void *random_operand(const product *p, char operand) {
    const size_t count = span_of(p, operand);
    void *memory = malloc(count * element_bytes(p->type) + 1);
    for (size_t i = 0; i < count; i++)
        put(p->type, memory, i,
            (number){random_between(-9999, 9999) / 7777.0, random_between(-9999, 9999) / 7777.0});
    return memory;
}
