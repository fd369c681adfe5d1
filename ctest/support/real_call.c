#include "real_call.h"

#include <cblas.h>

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
        FORTRAN_CALL(c, gemv, LETTER(c->trans, "NnTtCcRr??"), &c->m, &c->n, SCALAR(c, c->alpha), in, &a->ld,
                     vector, &x->ld, SCALAR(c, c->beta), y->data, &y->ld);
    else
        CBLAS(c, gemv, 111 + c->trans, c->m, c->n, c->alpha, in, a->ld, vector, x->ld, c->beta,
              (void *)y->data, y->ld);
}

void call_syrk(const call *c, const matrix *a, const matrix *out) {
    const void *in = a->read_only;
    if (c->layout == 2)
        FORTRAN_CALL(c, syrk, LETTER(c->uplo, "UuLl??"), LETTER(c->trans, "NnTtCcRr??"), &c->n, &c->k,
                     SCALAR(c, c->alpha), in, &a->ld, SCALAR(c, c->beta), out->data, &out->ld);
    else
        CBLAS(c, syrk, 121 + c->uplo, 111 + c->trans, c->n, c->k, c->alpha, in, a->ld, c->beta,
              (void *)out->data, out->ld);
}

void call_trsm(const call *c, const matrix *a, const matrix *b) {
    const void *in = a->read_only;
    if (c->layout == 2)
        FORTRAN_CALL(c, trsm, LETTER(c->side, "LlRr??"), LETTER(c->uplo, "UuLl??"),
                     LETTER(c->trans, "NnTtCcRr??"), LETTER(c->diag, "NnUu??"), &c->m, &c->n,
                     SCALAR(c, c->alpha), in, &a->ld, b->data, &b->ld);
    else
        CBLAS(c, trsm, 141 + c->side, 121 + c->uplo, 111 + c->trans, 131 + c->diag, c->m, c->n, c->alpha, in,
              a->ld, (void *)b->data, b->ld);
}
