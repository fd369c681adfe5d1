#include "real_call.h"

#include <briskblas.h>
#include <cblas.h>
#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef const void *arg;
void sgemv_(arg, arg, arg, arg, arg, arg, arg, arg, arg, void *, arg),
    dgemv_(arg, arg, arg, arg, arg, arg, arg, arg, arg, void *, arg);
void ssyrk_(arg, arg, arg, arg, arg, arg, arg, arg, void *, arg),
    dsyrk_(arg, arg, arg, arg, arg, arg, arg, arg, void *, arg);
void strsm_(arg, arg, arg, arg, arg, arg, arg, arg, arg, void *, arg),
    dtrsm_(arg, arg, arg, arg, arg, arg, arg, arg, arg, void *, arg);

static size_t index_of(const matrix *x, int i, int j) {
    if (x->ld < 0)
        return (size_t)(x->cols - 1 - j) * (size_t)-x->ld;
    return x->by_rows ? (size_t)i * x->ld + j : (size_t)j * x->ld + i;
}
double at(const matrix *x, int i, int j) { return get(x->type, x->data, index_of(x, i, j)).re; }
void set(const matrix *x, int i, int j, double value) {
    put(x->type, x->data, index_of(x, i, j), (number){value, 0});
}

/* Full of small integers, with `gap` between them. */
static matrix place(int slot, matrix x, double gap) {
    static arena arenas[3];
    x.span =
        x.rows && x.cols ? 1 + (x.ld < 0 ? index_of(&x, 0, 0) : index_of(&x, x.rows - 1, x.cols - 1)) : 0;
    const size_t bytes = x.span * element_bytes(x.type);
    arena_reserve(&arenas[slot], bytes);
    const size_t offset = random_between(0, 1) ? arenas[slot].bytes - bytes : 0;
    x.data = arenas[slot].writable + offset;
    x.read_only = arenas[slot].read_only + offset;
    fill(x.type, x.data, x.span, (number){gap, 0});
    for (int i = 0; i < x.rows; i++)
        for (int j = 0; j < x.cols; j++)
            set(&x, i, j, random_between(-3, 3));
    return x;
}

matrix new_matrix(int slot, const call *c, int rows, int cols, double gap) {
    const int least = c->layout == 0 ? cols : rows;
    const int ld = c->ld_step ? (least + c->ld_step - 1) / c->ld_step * c->ld_step
                              : (least ? least : 1) + random_between(0, 1) * random_between(0, 5);
    return place(slot,
                 (matrix){.type = c->type, .rows = rows, .cols = cols, .ld = ld, .by_rows = c->layout == 0},
                 gap);
}

matrix new_vector(int slot, const call *c, int length, double gap) {
    const int increment = (int[]){1, 1, 1, 1, -1, 2, -3}[random_between(0, 6)];
    return place(slot, (matrix){.type = c->type, .rows = 1, .cols = length, .ld = increment}, gap);
}

/* Calls with the arguments in CBLAS's order, or by their addresses in Fortran's. */
#define CBLAS(c, name, ...)                                                                                  \
    ((c)->type == 's' ? cblas_s##name(101 + (c)->layout, __VA_ARGS__)                                        \
                      : cblas_d##name(101 + (c)->layout, __VA_ARGS__))
#define FORTRAN_CALL(c, name, ...) ((c)->type == 's' ? s##name##_ : d##name##_)(__VA_ARGS__)
#define SCALAR(c, value) ((c)->type == 's' ? (void *)&(float){(float)(value)} : (void *)&(double){value})
#define LETTER(flag, values) (&(values)[2 * (flag) + random_between(0, 1)])

void call_gemv(const call *c, const matrix *a, const matrix *x, const matrix *y) {
    const void *in = a->read_only, *vector = x->read_only;
    if (c->layout == 2)
        FORTRAN_CALL(c, gemv, LETTER(c->trans, "NnTtCcRr"), &c->m, &c->n, SCALAR(c, c->alpha), in, &a->ld,
                     vector, &x->ld, SCALAR(c, c->beta), y->data, &y->ld);
    else
        CBLAS(c, gemv, 111 + c->trans, c->m, c->n, c->alpha, in, a->ld, vector, x->ld, c->beta,
              (void *)y->data, y->ld);
}

void call_syrk(const call *c, const matrix *a, const matrix *out) {
    const void *in = a->read_only;
    if (c->layout == 2)
        FORTRAN_CALL(c, syrk, LETTER(c->uplo, "UuLl"), LETTER(c->trans, "NnTtCcRr"), &c->n, &c->k,
                     SCALAR(c, c->alpha), in, &a->ld, SCALAR(c, c->beta), out->data, &out->ld);
    else
        CBLAS(c, syrk, 121 + c->uplo, 111 + c->trans, c->n, c->k, c->alpha, in, a->ld, c->beta,
              (void *)out->data, out->ld);
}

void call_trsm(const call *c, const matrix *a, const matrix *b) {
    const void *in = a->read_only;
    if (c->layout == 2)
        FORTRAN_CALL(c, trsm, LETTER(c->side, "LlRr"), LETTER(c->uplo, "UuLl"), LETTER(c->trans, "NnTtCcRr"),
                     LETTER(c->diag, "NnUu"), &c->m, &c->n, SCALAR(c, c->alpha), in, &a->ld, b->data, &b->ld);
    else
        CBLAS(c, trsm, 141 + c->side, 121 + c->uplo, 111 + c->trans, 131 + c->diag, c->m, c->n, c->alpha, in,
              a->ld, (void *)b->data, b->ld);
}

static int random_size(void) {
    const int kind = random_between(0, 39);
    return random_between(0, kind == 0   ? (IS_SANITIZED || IS_EMULATED ? 150 : 300)
                             : kind < 8  ? 70
                             : kind < 24 ? 20
                                         : 6);
}

call random_call(void) {
    const double factors[] = {1, 1, 1, 0, -1, 2};
    call c = {
        .type = "sd"[random_between(0, 1)], .layout = random_between(0, 2), .trans = random_between(0, 3)};
    c.side = random_between(0, 1), c.uplo = random_between(0, 1), c.diag = random_between(0, 1);
    c.m = random_size(), c.n = random_size(), c.k = random_size();
    c.alpha = factors[random_between(0, 5)], c.beta = factors[random_between(1, 5)] * random_between(0, 1);
    return c;
}

void fail_with(const call *c, const char *what) {
    fail_msg(
        "%s: %c layout=%d side=%d uplo=%d trans=%d diag=%d m=%d n=%d k=%d alpha=%g beta=%g, seed %u on %s",
        what, c->type, c->layout, c->side, c->uplo, c->trans, c->diag, c->m, c->n, c->k, c->alpha, c->beta,
        test_seed(), brisk_isa());
}

matrix copy_of(const matrix *x) {
    matrix copy = *x;
    copy.data =
        memcpy(calloc(x->span + 1, element_bytes(x->type)), x->data, x->span * element_bytes(x->type));
    return copy;
}

void expect_equal(const call *c, const matrix *got, matrix expected) {
    for (size_t i = 0; i < got->span; i++)
        if (get(c->type, got->data, i).re != get(c->type, expected.data, i).re)
            fail_with(c, "a wrong element");
    free(expected.data);
    if (fetestexcept(FE_INVALID | FE_DIVBYZERO))
        fail_with(c, "a flag was raised");
}

void spoil(const matrix *x) { fill(x->type, x->data, x->span, (number){NAN, 0}); }

void set_all(const matrix *x, double value) {
    for (int i = 0; i < x->rows * x->cols; i++)
        set(x, i / x->cols, i % x->cols, value);
}

void check_random_calls(unsigned stream, void (*check)(const call *)) {
    restart_random(stream);
    for (int round = 0; round < ROUNDS; round++)
        check((call[]){random_call()});
}

void check_powers_of_two(int rounds, void (*check)(const call *)) {
    restart_random(9);
    for (int round = 0; round < rounds; round++) {
        call c = random_call();
        c.m = random_between(1, 128), c.n = random_between(1, 128), c.k = random_between(1, 128);
        c.ld_step = 256 << round % 3;
        check(&c);
    }
}

call call_for_infinities(int round) {
    call c = random_call();
    c.m = c.m % 40 + 1, c.n = c.k = c.n % 40 + 1, c.alpha = 1;
    c.beta = round % 3 ? round % 3 - 1 : INFINITY;
    return c;
}

call call_with_flags(int flags) {
    call c = random_call();
    c.side = flags & 1, c.uplo = flags >> 1 & 1, c.trans = flags >> 2 & 1, c.layout = flags >> 3;
    c.alpha = 2;
    return c;
}
