/* The operations on elements and vectors, for each type and width of the instruction set in use. */
#include "support/harness.h"
#include "variant.h"

#include <briskblas.h>
#include <string.h>

static const variant *current;

void expect(bool holds, const char *condition, int line) {
    if (!holds)
        fail_msg("operations.c:%d: %s (%s, type %s, %d bytes, seed %u)", line, condition, current->isa,
                 current->type, current->vector_bytes, test_seed());
}

int small_integer(void) { return random_between(-7, 7); }

static void every_operation_agrees_with_scalar_code(void **state) {
    enum { ROUNDS = 300, TYPES = 4 };
    int widest = 0;
    for (const variant *const *v = __start_variants; v != __stop_variants; v++) {
        current = *v;
        if (strcmp(current->isa, brisk_isa()) != 0)
            continue;
        restart_random(0);
        for (int round = 0; round < ROUNDS; round++)
            current->check();
        widest += current->vector_bytes == vector_bytes();
    }
    assert_int_equal(widest, TYPES);
}

int main(void) {
    require_requested_isa();
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_operation_agrees_with_scalar_code)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
