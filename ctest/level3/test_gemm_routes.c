/* Which route a shape takes when nothing is forced. OpenBLAS is the fallback, and every call is traced. */
#include "support/product.h"

#include <briskblas.h>
#include <stdlib.h>
#include <string.h>

static int allowed_threads = 1;

/* Stands in for OpenBLAS's, which the library follows. */
int openblas_get_num_threads(void) { return allowed_threads; }

static void expect(const char *route, int m, int n, int k) {
    char type;
    FOR_EACH_TYPE (type) {
        product p = plain_product(type, "TN", m, n, k);
        check_product(&p, route);
        p.api = API_FORTRAN;
        check_product(&p, route);
    }
}

/* `route` where it has been timed against OpenBLAS. */
static const char *if_timed(const char *route) {
    return strncmp(brisk_isa(), "avx", 3) == 0 ? route : "fallback";
}

static void small_products_are_direct(void **state) {
    expect("direct", 2, 2, 2);
    expect("direct", 128, 128, 128);
}

static void larger_products_go_by_shape(void **state) {
    expect(if_timed("skinny"), 3, 30000, 3);
    expect(if_timed("skinny"), 8, 8, 20000);
    expect(if_timed("skinny"), 500, 500, 8);
    expect(if_timed("skinny"), 500, 1, 500);
    expect(if_timed("packed"), 170, 150, 140);
}

static void many_threads_go_to_the_fallback(void **state) {
    allowed_threads = 16;
    expect("direct", 128, 128, 128);
    expect("fallback", 300, 260, 200);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_products_are_direct),
        cmocka_unit_test(larger_products_go_by_shape),
        cmocka_unit_test(many_threads_go_to_the_fallback),
    };
    require_requested_isa();
    pin_openblas_kernels();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
