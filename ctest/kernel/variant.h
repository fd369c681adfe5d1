/* Joins the many compilations of operations.c to test_vectors.c. */
#ifndef TEST_VARIANT_H
#define TEST_VARIANT_H

#include <stdbool.h>

typedef struct {
    const char *isa, *type;
    int vector_bytes;
    void (*check)(void);
} variant;

/* The linker gathers these into one array. A constructor could hold instructions that the processor lacks. */
#define LISTED __attribute__((used, section("variants")))
// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker chooses these names
extern const variant *const __start_variants[], *const __stop_variants[];

#define EXPECT(condition) expect(condition, #condition, __LINE__)
void expect(bool holds, const char *condition, int line);

/* From -7 to 7, so that sums of products are exact, and ties are common. */
int small_integer(void);

#endif
