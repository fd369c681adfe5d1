#include "tensor.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

tensor plain_tensor(char type, int rank, const int *perm, const int *extents) {
    tensor t = {.type = type, .rank = rank, .a_spacing = 1, .b_spacing = 1, .alpha = {1, 0}, .b_offset = -1};
    for (int i = 0; i < rank; i++) {
        t.perm[i] = perm[i];
        t.extents[i] = t.outer_a[i] = extents[i];
        t.outer_b[i] = extents[perm[i]];
    }
    return t;
}

tensor random_tensor(char type, int elements) {
    static const number alphas[] = {{1, 0}, {1, 0}, {1, 0}, {1, 0}, {-2, 1}, {1, 2}, {0.5, 0}, {0, 0}};
    static const number betas[] = {{0, 0}, {0, 0}, {0, 0}, {0, 0}, {1, 0}, {-3, 2}};
    static const int usual_extents[] = {1, 2, 3, 4, 8, 16, 32};
    const int rank = random_between(0, 1) ? random_between(2, 4) : random_between(0, 7);
    int perm[BRISK_MAX_RANK] = {0}, extents[BRISK_MAX_RANK] = {0};
    for (int i = 0; i < rank; i++) {
        const int other = random_between(0, i), fair = (int)pow(elements, 1.0 / (rank - i));
        const int wanted = random_between(0, 2) ? random_between(fair / 2 + 1, fair + fair / 2)
                                                : usual_extents[random_between(0, 6)];
        const int slot = random_between(0, i);
        perm[i] = perm[other];
        perm[other] = i;
        extents[i] = extents[slot];
        extents[slot] = wanted < elements ? wanted : elements;
        elements /= extents[slot];
    }
    tensor t = plain_tensor(type, rank, perm, extents);
    for (int i = 0, padded = random_between(0, 1); i < rank && padded; i++) {
        t.outer_a[i] += random_between(0, 2) == 0;
        t.outer_b[i] += random_between(0, 2) == 0;
    }
    t.row_major = random_between(0, 1);
    t.conjugate = random_between(0, 3) == 0;
    t.alpha = as_type(type, alphas[random_between(0, COUNT_OF(alphas) - 1)]);
    t.beta = as_type(type, betas[random_between(0, COUNT_OF(betas) - 1)]);
    t.b_offset = random_between(0, 1) ? -1 : 0;
    return t;
}

typedef struct {
    int64_t extents[BRISK_MAX_RANK], a[BRISK_MAX_RANK], b[BRISK_MAX_RANK];
    size_t a_span, b_span, count;
    bool a_is_dense, b_is_dense;
} geometry;

static geometry geometry_of(const tensor *t) {
    geometry g = {.a_span = 1,
                  .b_span = 1,
                  .count = 1,
                  .a_is_dense = t->a_spacing == 1,
                  .b_is_dense = t->b_spacing == 1};
    int64_t a_stride = t->a_spacing, b_stride = t->b_spacing;
    for (int n = 0; n < t->rank; n++) {
        const int i = t->row_major ? t->rank - 1 - n : n;
        g.count *= g.extents[i] = t->extents[i];
        g.a_span += (t->extents[i] - 1) * (g.a[i] = a_stride);
        g.b_span += (t->extents[t->perm[i]] - 1) * (g.b[i] = b_stride);
        a_stride *= t->outer_a[i];
        b_stride *= t->outer_b[i];
        g.a_is_dense &= t->outer_a[i] == t->extents[i];
        g.b_is_dense &= t->outer_b[i] == t->extents[t->perm[i]];
    }
    return g;
}

static brisk_status plan_on_threads(brisk_transpose_plan **plan, const tensor *t, brisk_effort effort,
                                    int threads) {
    const geometry g = geometry_of(t);
    brisk_transpose_desc desc = BRISK_TRANSPOSE_DESC_INIT;
    desc.rank = t->rank;
    desc.order = t->row_major ? BRISK_ROW_MAJOR : BRISK_COL_MAJOR;
    desc.perm = t->perm;
    desc.extents = g.extents;
    desc.a_strides = g.a_is_dense ? NULL : g.a;
    desc.b_strides = g.b_is_dense ? NULL : g.b;
    desc.conjugate = t->conjugate;
    desc.accumulate = !same(t->beta, (number){0, 0});
    desc.threads = threads;
    desc.max_candidates = threads == 1 ? 1 : 0;
    return (t->type == 's'   ? brisk_stranspose_plan
            : t->type == 'd' ? brisk_dtranspose_plan
            : t->type == 'c' ? brisk_ctranspose_plan
                             : brisk_ztranspose_plan)(plan, &desc, effort);
}

brisk_status plan_tensor(brisk_transpose_plan **plan, const tensor *t, brisk_effort effort) {
    return plan_on_threads(plan, t, effort, 0);
}

static brisk_status execute_part(const brisk_transpose_plan *plan, const tensor *t, const void *a, void *b,
                                 int part, int parts) {
    double alpha[2], beta[2];
    put(t->type, alpha, 0, t->alpha);
    put(t->type, beta, 0, t->beta);
#define EXECUTE(letter, alpha, beta)                                                                         \
    (parts ? brisk_##letter##transpose_execute_part(plan, alpha, a, beta, b, part, parts)                    \
           : brisk_##letter##transpose_execute(plan, alpha, a, beta, b))
    if (t->type == 's')
        return EXECUTE(s, (float)t->alpha.re, (float)t->beta.re);
    if (t->type == 'd')
        return EXECUTE(d, t->alpha.re, t->beta.re);
    return t->type == 'c' ? EXECUTE(c, alpha, beta) : EXECUTE(z, alpha, beta);
}

brisk_status execute_plan(const brisk_transpose_plan *plan, const tensor *t, const void *a, void *b,
                          int parts) {
    brisk_status status = parts ? BRISK_OK : execute_part(plan, t, a, b, 0, 0);
    for (int part = parts - 1; part >= 0 && status == BRISK_OK; part--)
        status = execute_part(plan, t, a, b, part, parts);
    return status;
}

void call_hptt(const tensor *t, const void *a, void *b) {
    const bool is_dense =
        t->rank >= 0 && t->rank <= BRISK_MAX_RANK && memcmp(t->outer_a, t->extents, sizeof t->extents) == 0;
    const int *outer_a = is_dense ? NULL : t->outer_a, threads = 2;
    const double complex alpha = t->alpha.re + t->alpha.im * I, beta = t->beta.re + t->beta.im * I;
    if (t->type == 's')
        sTensorTranspose(t->perm, t->rank, (float)t->alpha.re, a, t->extents, outer_a, (float)t->beta.re, b,
                         t->outer_b, threads, t->row_major);
    else if (t->type == 'd')
        dTensorTranspose(t->perm, t->rank, t->alpha.re, a, t->extents, outer_a, t->beta.re, b, t->outer_b,
                         threads, t->row_major);
    else if (t->type == 'c')
        cTensorTranspose(t->perm, t->rank, alpha, t->conjugate, a, t->extents, outer_a, beta, b, t->outer_b,
                         threads, t->row_major);
    else
        zTensorTranspose(t->perm, t->rank, alpha, t->conjugate, a, t->extents, outer_a, beta, b, t->outer_b,
                         threads, t->row_major);
}

const char *plan_text(const brisk_transpose_plan *plan) {
    static char text[4096];
    brisk_transpose_plan_print(plan, text, sizeof text);
    return text;
}

static void print_case(const tensor *t, const brisk_transpose_plan *plan, int parts) {
    print_error("type=%c row_major=%d spacing=%d,%d offset=%d alpha=%g beta=%g parts=%d seed=%u isa=%s\n",
                t->type, t->row_major, t->a_spacing, t->b_spacing, t->b_offset, t->alpha.re, t->beta.re,
                parts, test_seed(), brisk_isa());
    for (int i = 0; i < t->rank; i++)
        print_error("axis %d: perm=%d extent=%d outer=%d,%d\n", i, t->perm[i], t->extents[i], t->outer_a[i],
                    t->outer_b[i]);
    print_error("%s", plan_text(plan));
}

/* Fills A, and B before and after, walking B's axes in order. */
static void fill_tensors(const tensor *t, const geometry *g, char *a, char *before, char *after) {
    const bool reads_a = !same(t->alpha, (number){0, 0}), reads_b = !same(t->beta, (number){0, 0});
    int index[BRISK_MAX_RANK + 1] = {0};
    size_t from = 0, to = 0;
    for (size_t n = 0; n < g->count; n++) {
        const number x = as_type(t->type, (number){(double)(n % 1000003) + 1, (double)(n % 97) + 1});
        const number old = as_type(t->type, (number){(double)(n % 89), 3});
        if (reads_a)
            put(t->type, a, from, (number){x.re, t->conjugate ? -x.im : x.im});
        put(t->type, before, to, reads_b ? old : (number){NAN, NAN});
        put(t->type, after, to, plus(times(t->alpha, x), times(t->beta, old)));
        for (int i = 0; i < t->rank; i++) {
            const int64_t move = ++index[i] < t->extents[t->perm[i]] ? 1 : 1 - index[i];
            from += move * g->a[t->perm[i]];
            to += move * g->b[i];
            if (move == 1)
                break;
            index[i] = 0;
        }
    }
}

void check_tensor(const tensor *t, const brisk_transpose_plan *plan, int parts) {
    static arena a_home, b_home;
    enum { MARGIN = 64 };
    const geometry g = geometry_of(t);
    const size_t a_bytes = g.a_span * element_bytes(t->type), b_bytes = g.b_span * element_bytes(t->type);
    arena_reserve(&a_home, a_bytes);
    arena_reserve(&b_home, b_bytes + 2 * MARGIN);
    const size_t a_at = random_between(0, 1) ? a_home.bytes - a_bytes : 0;
    char *b = b_home.writable + (t->b_offset < 0 ? b_home.bytes - b_bytes : (size_t)t->b_offset);
    char *got = malloc(b_bytes), *expected = malloc(b_bytes),
         *margin = t->b_offset < 0 ? b - MARGIN : b + b_bytes;
    fill(t->type, a_home.writable + a_at, g.a_span, (number){NAN, NAN});
    fill(t->type, got, g.b_span, (number){-777, 333});
    memcpy(expected, got, b_bytes);
    fill_tensors(t, &g, a_home.writable + a_at, got, expected);
    memset(b_home.writable, 0x5a, MARGIN);
    memset(margin, 0x5a, MARGIN);
    memcpy(b, got, b_bytes);
    if (plan)
        assert_int_equal(execute_plan(plan, t, a_home.read_only + a_at, b, parts), BRISK_OK);
    else
        call_hptt(t, a_home.read_only + a_at, b);
    memcpy(got, b, b_bytes);
    for (int i = 0; i < MARGIN; i++)
        assert_true(margin[i] == 0x5a && (i >= t->b_offset || b_home.writable[i] == 0x5a));
    for (size_t i = 0; i < g.b_span; i++) {
        if (!same(get(t->type, got, i), get(t->type, expected, i))) {
            print_case(t, plan, parts);
            fail_msg("b[%zu] is %g, not %g", i, get(t->type, got, i).re, get(t->type, expected, i).re);
        }
    }
    free(got), free(expected);
}

const char *wisdom_key(const tensor *t) {
    static char text[4096];
    char path[] = "/tmp/briskblas-wisdom-XXXXXX";
    brisk_transpose_plan *plan;
    close(mkstemp(path));
    brisk_wisdom_forget();
    assert_int_equal(plan_on_threads(&plan, t, BRISK_MEASURE, 1), BRISK_OK);
    brisk_transpose_plan_destroy(plan);
    assert_int_equal(brisk_wisdom_save(path), BRISK_OK);
    brisk_wisdom_forget();
    FILE *file = fopen(path, "r");
    while (fgets(text, sizeof text, file) && text[0] == '#') {
    }
    fclose(file);
    unlink(path);
    *strstr(text, " : ") = '\0';
    return text;
}

brisk_status load_wisdom_text(const char *text, size_t length) {
    char path[64];
    const int file = memfd_create("wisdom", 0);
    assert_int_equal(write(file, text, length), length);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    const brisk_status status = brisk_wisdom_load(path);
    close(file);
    return status;
}
