/* What every entry point of the toolkit does first and last:

       call c = begin_with(__func__, a);
       if (REQUIRE(c.context, what the operation needs, status, message))
           c.result = the driver's work;
       return brisk_finish(&c); */
#ifndef BRISK_MATRIX_CALL_H
#define BRISK_MATRIX_CALL_H

#include "driver/matrix/operations.h"

typedef struct {
    brisk_context *context; /* never NULL: without one, a stand-in that has failed */
    const array *a, *b;     /* never NULL either, and meaningless after a failure */
    array result;
} call;

call brisk_begin(const char *name, brisk_context *context, int count, const brisk_matrix *operands);

INLINE call begin(const char *name, brisk_context *context) { return brisk_begin(name, context, 0, NULL); }
INLINE call begin_with(const char *name, brisk_matrix a) { return brisk_begin(name, NULL, 1, &a); }
INLINE call begin_with_two(const char *name, brisk_matrix a, brisk_matrix b) {
    return brisk_begin(name, NULL, 2, (brisk_matrix[]){a, b});
}

/* Ends the operation, and returns a handle to c->result. That is an operand, or else a temporary, which from
   now on lives for the step. */
brisk_matrix brisk_finish(const call *c);
/* For a call without a result. */
brisk_status brisk_finish_status(const call *c);

/* The record of a living matrix, whatever its context's status. Else NULL, with a failure. */
record *brisk_living_record(const char *name, brisk_matrix a);

INLINE bool is_type(const call *c, brisk_dtype type) {
    return REQUIRE(c->context, (unsigned)type < DTYPE_COUNT, BRISK_BAD_ARGUMENT, "%d is not a brisk_dtype",
                   (int)type);
}

INLINE bool is_storable(const call *c, brisk_dtype type) {
    return REQUIRE(c->context, can_hold(c->a->type, type), BRISK_BAD_TYPE, "the target cannot hold %s values",
                   name_of_type(type));
}

#endif
