#include "lapack/lu_call.h"

#include <briskblas.h>
#include <dlfcn.h>
#include <fenv.h>
#include <stdio.h>
#include <string.h>

enum { MARKER = 12345, MARKER_BYTE = 0x5a };

typedef void getrf_routine(const void *m, const void *n, void *a, const void *lda, void *pivots, void *info);
typedef void gesv_routine(const void *n, const void *nrhs, void *a, const void *lda, void *pivots, void *b,
                          const void *ldb, void *info);

void fail_with(const lu_call *c, const char *what) {
    fail_msg("%s: %c m=%d n=%d nrhs=%d info=%d, seed %u on %s", what, c->type, c->m, c->n, c->nrhs, c->info,
             test_seed(), brisk_isa());
}

typedef enum { STANDARD_NAMES, WHEEL_NAMES, WIDE_WHEEL_NAMES } name_family;

/* No wheel is loaded, so only the standard names have a LAPACK to forward to. */
static name_family names_for(const lu_call *c, const char *route) {
    if (strcmp(route, "fallback") == 0 || strcmp(route, ANY_ROUTE) == 0)
        return STANDARD_NAMES;
    const bool may_have_lapack = !c->has_no_lapack;
    return random_between(may_have_lapack ? STANDARD_NAMES : WHEEL_NAMES, WIDE_WHEEL_NAMES);
}

static void *own_routine(char type, const char *name, name_family names) {
    char symbol[32];
    snprintf(symbol, sizeof symbol, "%s%c%s_%s", names == STANDARD_NAMES ? "" : "scipy_", type, name,
             names == WIDE_WHEEL_NAMES ? "64_" : "");
    void *const function = dlsym(RTLD_DEFAULT, symbol);
    assert_non_null(function);
    return function;
}

void *routine_of(const char *library, char type, const char *name) {
    char symbol[32];
    snprintf(symbol, sizeof symbol, "%c%s_", type, name);
    void *const handle = dlopen(library, RTLD_NOW), *const function = handle ? dlsym(handle, symbol) : NULL;
    if (!function)
        skip();
    return function;
}

void store_grid(char type, void *array, int ld, grid from, int rows, int cols) {
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            put(type, array, (size_t)j * (size_t)ld + (size_t)i,
                (number){creal(from[i][j]), cimag(from[i][j])});
}

typedef struct {
    char *data;
    int rows, cols, ld;
    size_t span;
} matrix;

static void read_back(const lu_call *c, const matrix *x, grid to) {
    for (size_t at = 0; at < x->span; at++) {
        const number value = get(c->type, x->data, at);
        const int i = (int)at % x->ld, j = (int)at / x->ld;
        if (i < x->rows)
            memcpy(&to[i][j], &value, sizeof value);
        else if (!same(value, as_type(c->type, (number){MARKER, MARKER})))
            fail_with(c, "a gap was written");
    }
}

static matrix new_matrix(arena *memory, const lu_call *c, grid values, int rows, int cols) {
    matrix x = {.rows = rows, .cols = cols, .ld = rows + random_between(0, 1) * random_between(1, 5)};
    x.span = cols > 0 ? (size_t)(rows + (cols - 1) * x.ld) : 0;
    const size_t bytes = x.span * element_bytes(c->type);
    arena_reserve(memory, bytes);
    x.data = memory->writable + (random_between(0, 1) ? memory->bytes - bytes : 0);
    fill(c->type, x.data, x.span, (number){MARKER, MARKER});
    store_grid(c->type, x.data, x.ld, values, rows, cols);
    read_back(c, &x, values);
    return x;
}

typedef union {
    int32_t narrow[MOST_SIZE + 1];
    int64_t wide[MOST_SIZE + 1];
} integers;

static void read_integers(const lu_call *c, const integers *from, bool is_wide, int *to, int count) {
    for (int i = 0; i < count; i++) {
        to[i] = is_wide ? (int)from->wide[i] : from->narrow[i];
        if (is_wide && from->wide[i] != to[i])
            fail_with(c, "half an integer was written");
    }
    for (size_t at = (size_t)count * (is_wide ? 8 : 4); at < sizeof *from; at++)
        if (((const char *)from)[at] != MARKER_BYTE)
            fail_with(c, "an integer too many was written");
}

void make_call(lu_call *c, const char *route) {
    static arena a_memory, b_memory;
    const matrix a = new_matrix(&a_memory, c, c->a, c->m, c->n);
    const matrix b = new_matrix(&b_memory, c, c->b, c->m, c->nrhs);
    const name_family names = names_for(c, route);
    const bool is_wide = names == WIDE_WHEEL_NAMES;
    const int32_t narrow[] = {c->m, c->n, c->nrhs, a.ld, b.ld};
    const int64_t wide[] = {c->m, c->n, c->nrhs, a.ld, b.ld};
    const void *sizes[5];
    for (int i = 0; i < 5; i++)
        sizes[i] = is_wide ? (const void *)&wide[i] : &narrow[i];
    integers pivots, info;
    memset(&pivots, MARKER_BYTE, sizeof pivots);
    memset(&info, MARKER_BYTE, sizeof info);
    void *const function = own_routine(c->type, c->nrhs == ONLY_FACTOR ? "getrf" : "gesv", names);

    if (is_tracing())
        begin_trace();
    feclearexcept(FE_ALL_EXCEPT);
    if (c->nrhs == ONLY_FACTOR)
        ((getrf_routine *)function)(sizes[0], sizes[1], a.data, sizes[3], &pivots, &info);
    else
        ((gesv_routine *)function)(sizes[1], sizes[2], a.data, sizes[3], &pivots, b.data, sizes[4], &info);
    c->flags = fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO);
    if (is_tracing()) {
        const char *const trace = end_trace();
        if (!strstr(trace, route))
            fail_with(c, trace);
    }

    const int steps = c->m < c->n ? c->m : c->n;
    read_integers(c, &info, is_wide, &c->info, 1);
    read_integers(c, &pivots, is_wide, c->pivots, steps);
    read_back(c, &a, c->factors);
    read_back(c, &b, c->x);
    for (int k = 0; k < steps; k++)
        if (c->pivots[k] <= k || c->pivots[k] > c->m)
            fail_with(c, "a pivot out of range");
}

static double complex value_of(char type, double re, double im) {
    return is_complex(type) ? re + im * I : re;
}

double complex random_value(char type) {
    const double re = random_between(-1000000, 1000000) / 1e6;
    return value_of(type, re, random_between(-1000000, 1000000) / 1e6);
}

double complex random_integer(char type, int most) {
    const double re = random_between(-most, most);
    return value_of(type, re, random_between(-most, most));
}

lu_call *new_call(char type, int m, int n, int nrhs) {
    static lu_call c;
    c.type = type, c.m = m, c.n = n, c.nrhs = nrhs, c.has_no_lapack = false;
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < n; j++)
            c.a[i][j] = random_value(type);
        for (int j = 0; j < nrhs; j++)
            c.b[i][j] = random_value(type);
    }
    return &c;
}
