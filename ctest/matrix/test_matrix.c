/* The toolkit's conformance suite. It runs unchanged on each instruction set and on CUDA. */
#include "support.h"

int main(void) {
    require_backend();
    return run_element_tests() + run_algebra_tests() + run_part_tests() + run_order_tests() +
               run_pool_tests() + run_context_tests() !=
           0;
}
