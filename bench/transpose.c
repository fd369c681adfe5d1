/* Column-major tensors. The form of a case is its permutation, as in stensor:2,0,1:56x56x64. */
#include "bench.h"

#include <briskblas.h>
#include <complex.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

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

static void bind_plan(bench_case *c, void *library) {
    static void (*destroy)(brisk_transpose_plan *);
    if (!library) {
        if (destroy)
            destroy(c->plan);
        return;
    }
    char symbol[] = "brisk_?transpose_plan";
    int perm[MAX_SIZES];
    int64_t extents[MAX_SIZES];
    brisk_transpose_desc desc = BRISK_TRANSPOSE_DESC_INIT;
    *strchr(symbol, '?') = c->type;
    read_perm(c, perm);
    for (int i = 0; i < c->size_count; i++)
        extents[i] = c->sizes[i];
    desc.rank = c->size_count;
    desc.perm = perm;
    desc.extents = extents;
    desc.accumulate = c->beta != 0;
    destroy = (void (*)(brisk_transpose_plan *))dlsym(library, "brisk_transpose_plan_destroy");
    ((void (*)(void))dlsym(library, "brisk_wisdom_forget"))();
    brisk_transpose_plan *plan;
    ((brisk_status(*)(brisk_transpose_plan **, const brisk_transpose_desc *, brisk_effort))dlsym(
        library, symbol))(&plan, &desc, (brisk_effort)c->effort);
    c->plan = plan;
}

static bool prepare_plan(bench_case *c) { return c->effort <= BRISK_PATIENT && prepare_tensor(c); }

static void run_plan(const bench_case *c, void *function, long calls) {
#define EXECUTE(S, alpha, beta)                                                                              \
    for (long call = 0; call < calls; call++)                                                                \
    ((brisk_status(*)(void *, S, void *, S, void *))function)(c->plan, alpha, c->a, beta, c->c)
    FOR_TYPE(EXECUTE);
}

const bench_kind plan_kind = {.name = "plan",
                              .symbol = "brisk_%ctranspose_execute",
                              .unit = "GB/s",
                              .prepare = prepare_plan,
                              .bind = bind_plan,
                              .run = run_plan};
const bench_kind tensor_kind = {.name = "tensor",
                                .symbol = "%cTensorTranspose",
                                .unit = "GB/s",
                                .prepare = prepare_tensor,
                                .run = run_tensor};
