/* Column-major transpositions. The form of a tensor is its permutation, as in stensor:2,0,1:56x56x64. */
#include "bench.h"

#include <complex.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMN_MAJOR = 102, TRANS = 112 };

static bool prepare_elements(bench_case *c) {
    double elements = 1;
    for (int i = 0; i < c->size_count; i++)
        elements *= c->sizes[i];
    if (elements > 1e12)
        return false;
    c->lengths[0] = c->lengths[2] = (size_t)elements;
    c->work = elements * (double)element_bytes(c->type) * (c->beta ? 3 : 2);
    return true;
}

static bool prepare_matrix(bench_case *c) {
    if (c->size_count == 1)
        c->sizes[c->size_count++] = c->sizes[0];
    return strcmp(c->form, "T") == 0 && c->size_count == 2 && c->beta == 0 && prepare_elements(c);
}

static void run_omatcopy(const bench_case *c, void *function, long calls) {
    const int rows = c->sizes[0], cols = c->sizes[1];
#define OMATCOPY(S, alpha, beta)                                                                             \
    for (long call = 0; call < calls; call++)                                                                \
    ((void (*)(int, int, int, int, S, void *, int, void *, int))function)(COLUMN_MAJOR, TRANS, rows, cols,   \
                                                                          alpha, c->a, rows, c->c, cols)
    FOR_TYPE(OMATCOPY);
}

static void run_imatcopy(const bench_case *c, void *function, long calls) {
    const int rows = c->sizes[0], cols = c->sizes[1];
#define IMATCOPY(S, alpha, beta)                                                                             \
    for (long call = 0; call < calls; call++)                                                                \
    ((void (*)(int, int, int, int, S, void *, int, int))function)(COLUMN_MAJOR, TRANS, rows, cols, alpha,    \
                                                                  c->c, rows, cols)
    FOR_TYPE(IMATCOPY);
}

static bool read_perm(const bench_case *c, int perm[MAX_SIZES]) {
    const char *text = c->form;
    unsigned long long seen = 0;
    for (int i = 0; i < c->size_count; i++) {
        char *end;
        const long axis = strtol(text, &end, 10);
        if (end == text || *end != (i + 1 < c->size_count ? ',' : '\0') || axis < 0 ||
            axis >= c->size_count || seen >> axis & 1)
            return false;
        perm[i] = (int)axis;
        seen |= 1ULL << axis;
        text = end + 1;
    }
    return true;
}

static bool prepare_tensor(bench_case *c) { return read_perm(c, (int[MAX_SIZES]){0}) && prepare_elements(c); }

static void run_tensor(const bench_case *c, void *function, long calls) {
    int perm[MAX_SIZES];
    read_perm(c, perm);
#define REAL_TENSOR(S)                                                                                       \
    ((void (*)(const int *, int, S, void *, const int *, int *, S, void *, int *, int, int))function)(       \
        perm, c->size_count, 1, c->a, c->sizes, NULL, (S)c->beta, c->c, NULL, c->threads, 0)
#define COMPLEX_TENSOR(S)                                                                                    \
    ((void (*)(const int *, int, S, bool, void *, const int *, int *, S, void *, int *, int, int))function)( \
        perm, c->size_count, 1, false, c->a, c->sizes, NULL, (S)c->beta, c->c, NULL, c->threads, 0)
    for (long call = 0; call < calls; call++) {
        if (c->type == 's')
            REAL_TENSOR(float);
        else if (c->type == 'd')
            REAL_TENSOR(double);
        else if (c->type == 'c')
            COMPLEX_TENSOR(float complex);
        else
            COMPLEX_TENSOR(double complex);
    }
}

const bench_kind omatcopy_kind = {"omatcopy", "cblas_%comatcopy", "GB/s", prepare_matrix, run_omatcopy};
const bench_kind imatcopy_kind = {"imatcopy", "cblas_%cimatcopy", "GB/s", prepare_matrix, run_imatcopy};
const bench_kind tensor_kind = {"tensor", "%cTensorTranspose", "GB/s", prepare_tensor, run_tensor};
