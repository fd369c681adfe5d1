/* What every test program needs: cmocka, seeded random numbers, guarded memory, and the library's trace. */
#ifndef TEST_HARNESS_H
#define TEST_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Ends the program as skipped when BRISK_ISA names an instruction set that this processor lacks. */
void require_requested_isa(void);

/* Comes before OpenBLAS is loaded. One that did not know the processor would be given no calls. */
void pin_openblas_kernels(void);

/* The bytes in a vector of the kernels in use. */
int vector_bytes(void);

/* TEST_SEED, or a fixed number. Each thread has its own sequence. */
unsigned test_seed(void);
void restart_random(unsigned stream);
int random_between(int least, int most);

/* Memory between two unmapped pages, seen through a writable and a read-only mapping. */
typedef struct {
    char *writable;
    const char *read_only;
    size_t bytes;
} arena;

/* Grows the arena to at least `bytes`. What it held is lost. */
void arena_reserve(arena *a, size_t bytes);

/* With BRISK_VERBOSE set, collects what the library prints between these two calls. */
bool is_tracing(void);
void begin_trace(void);
const char *end_trace(void);

/* Runs `body` in a forked child, and tells whether it returned true within a minute. */
bool succeeds_in_child(bool (*body)(void));

/* Runs `body` on a thread with a 32 KiB stack, or skips the test. It gets a bool to clear on failure. */
bool is_right_on_a_small_stack(void *(*body)(void *is_right));

/* The threads of this process that the library started; with `only_awake`, those not asleep. */
int count_workers(bool only_awake);

#endif
