/* A batch has the same bits as a loop over gemm. */
#include "support/product.h"
#include "support/xerbla.h"

#define BRISK_DECLARE_GEMM_BATCH
#include <briskblas.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    product p;
    int count, strides[3];
    char *operands[3], *expected;
    size_t c_bytes;
} batch;

static char *item(const batch *g, int operand, int i) {
    return g->operands[operand] + (size_t)i * g->strides[operand] * element_bytes(g->p.type);
}

/* `repeated` names the operands whose stride is 0. */
static batch make_batch(product p, int count, const char *repeated) {
    batch g = {.p = p, .count = count};
    for (int i = 0; i < 3; i++) {
        const int span = (int)span_of(&p, "abc"[i]);
        g.strides[i] = strchr(repeated, "abc"[i]) ? 0 : span + random_between(0, 2);
        const product whole =
            plain_product(p.type, "NN", span + g.strides[i] * (count ? count - 1 : 0), 1, 1);
        g.operands[i] = random_operand(&whole, 'c');
        g.c_bytes = span_of(&whole, 'c') * element_bytes(p.type);
    }
    g.expected = memcpy(malloc(g.c_bytes + 1), g.operands[2], g.c_bytes);
    for (int i = 0; i < count; i++)
        call_gemm(&p, item(&g, 0, i), item(&g, 1, i), g.expected + (item(&g, 2, i) - g.operands[2]));
    return g;
}

static void check_and_free(batch *g) {
    if (memcmp(g->operands[2], g->expected, g->c_bytes) != 0)
        fail_msg("a batch of %d differs from a loop over %s", g->count, describe(&g->p));
    for (int i = 0; i < 3; i++)
        free(g->operands[i]);
    free(g->expected);
}

static void call_strided(const batch *g) {
    const product *p = &g->p;
    double alpha[2], beta[2];
    put(p->type, alpha, 0, p->alpha);
    put(p->type, beta, 0, p->beta);
#define STRIDED(function, alpha_argument, beta_argument)                                                     \
    function(cblas_layout(p), cblas_trans(p->trans_a), cblas_trans(p->trans_b), p->m, p->n, p->k,            \
             alpha_argument, (void *)g->operands[0], p->lda, g->strides[0], (void *)g->operands[1], p->ldb,  \
             g->strides[1], beta_argument, (void *)g->operands[2], p->ldc, g->strides[2], g->count)
    if (p->type == 's')
        STRIDED(cblas_sgemm_batch_strided, (float)p->alpha.re, (float)p->beta.re);
    else if (p->type == 'd')
        STRIDED(cblas_dgemm_batch_strided, p->alpha.re, p->beta.re);
    else if (p->type == 'c')
        STRIDED(cblas_cgemm_batch_strided, alpha, beta);
    else
        STRIDED(cblas_zgemm_batch_strided, alpha, beta);
}

enum { GROUPS = 4, MOST_IN_GROUP = 9 };

static void call_grouped(const batch groups[GROUPS], int group_count) {
    const char type = groups[0].p.type;
    enum CBLAS_TRANSPOSE trans_a[GROUPS], trans_b[GROUPS];
    int m[GROUPS], n[GROUPS], k[GROUPS], lda[GROUPS], ldb[GROUPS], ldc[GROUPS], sizes[GROUPS], total = 0;
    double alpha[2 * GROUPS], beta[2 * GROUPS];
    void *lists[3][GROUPS * MOST_IN_GROUP];
    for (int g = 0; g < GROUPS; g++) {
        const product *p = &groups[g].p;
        trans_a[g] = cblas_trans(p->trans_a), trans_b[g] = cblas_trans(p->trans_b);
        m[g] = p->m, n[g] = p->n, k[g] = p->k, lda[g] = p->lda, ldb[g] = p->ldb, ldc[g] = p->ldc;
        sizes[g] = groups[g].count;
        put(type, alpha, g, p->alpha);
        put(type, beta, g, p->beta);
        for (int i = 0; i < sizes[g]; i++, total++)
            for (int operand = 0; operand < 3; operand++)
                lists[operand][total] = item(&groups[g], operand, i);
    }
#define GROUPED(function)                                                                                    \
    function(cblas_layout(&groups[0].p), trans_a, trans_b, m, n, k, (void *)alpha, (void *)lists[0], lda,    \
             (void *)lists[1], ldb, (void *)beta, (void *)lists[2], ldc, group_count, sizes)
    if (type == 's')
        GROUPED(cblas_sgemm_batch);
    else if (type == 'd')
        GROUPED(cblas_dgemm_batch);
    else if (type == 'c')
        GROUPED(cblas_cgemm_batch);
    else
        GROUPED(cblas_zgemm_batch);
}

static product random_product(char type, int most, bool row_major) {
    const char trans[] = {"NT"[random_between(0, 1)], "NT"[random_between(0, 1)]};
    product p = varied_product(type, trans, random_between(0, most), random_between(0, most),
                               random_between(0, most));
    p.api = row_major ? API_ROW_MAJOR : API_COLUMN_MAJOR;
    if (random_between(0, 9) == 0)
        p.alpha = (number){0, 0};
    set_gaps(&p, random_between(0, 2));
    return p;
}

static void strided_batches_equal_a_loop(void **state) {
    static const char *const repeats[] = {"", "a", "b", "ab", "c"};
    char type;
    restart_random(1);
    FOR_EACH_TYPE (type) {
        for (int round = 0; round < 200; round++) {
            batch g = make_batch(random_product(type, round < 150 ? 9 : 40, round % 2), random_between(0, 12),
                                 repeats[round % 5]);
            call_strided(&g);
            check_and_free(&g);
        }
    }
}

static void threaded_batches_equal_a_loop(void **state) {
    static const int shapes[][4] = {{3, 3, 3, 12001}, {33, 20, 17, 150}, {140, 130, 135, 3}, {5, 6, 9000, 5}};
    char type;
    restart_random(2);
    FOR_EACH_TYPE (type) {
        for (size_t i = 0; i < 2 * COUNT_OF(shapes); i++) {
            const int *s = shapes[i / 2];
            product p = plain_product(type, "NT", s[0], s[1], s[2]);
            p.beta = (number){0.5, 0};
            batch g = make_batch(p, s[3], i % 2 ? "c" : "");
            call_strided(&g);
            check_and_free(&g);
        }
    }
}

static void grouped_batches_equal_a_loop(void **state) {
    char type;
    restart_random(3);
    FOR_EACH_TYPE (type) {
        for (int round = 0; round < 40; round++) {
            batch groups[GROUPS];
            for (int g = 0; g < GROUPS; g++)
                groups[g] = make_batch(random_product(type, g ? 9 : 40, round % 2),
                                       random_between(0, MOST_IN_GROUP), "");
            call_grouped(groups, GROUPS);
            for (int g = 0; g < GROUPS; g++)
                check_and_free(&groups[g]);
        }
    }
}

static void bad_arguments_leave_every_output(void **state) {
    batch groups[GROUPS];
    for (int g = 0; g < GROUPS; g++) {
        groups[g] = make_batch(plain_product('d', "NN", 3, 3, 3), 2, "");
        memcpy(groups[g].expected, groups[g].operands[2], groups[g].c_bytes);
    }
    call_grouped(groups, -1);
    assert_string_equal(take_xerbla_report(), "DGEMM_BATCH:14");
    batch *last = &groups[GROUPS - 1];
    last->count = -1;
    call_grouped(groups, GROUPS);
    assert_string_equal(take_xerbla_report(), "DGEMM_BATCH:15");
    call_strided(last);
    assert_string_equal(take_xerbla_report(), "DGEMM_BATCH_STRIDED:17");
    last->count = 2;
    last->p.ldc = 2;
    call_grouped(groups, GROUPS);
    assert_string_equal(take_xerbla_report(), "DGEMM_BATCH:13");
    call_strided(last);
    assert_string_equal(take_xerbla_report(), "DGEMM_BATCH_STRIDED:15");
    for (int g = 0; g < GROUPS; g++)
        check_and_free(&groups[g]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strided_batches_equal_a_loop),
        cmocka_unit_test(threaded_batches_equal_a_loop),
        cmocka_unit_test(grouped_batches_equal_a_loop),
        cmocka_unit_test(bad_arguments_leave_every_output),
    };
    require_requested_isa();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
