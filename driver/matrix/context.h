/* A context, and the operation (one call of the public API) that is running in it. Once it has failed, every
   driver function does nothing, and the arrays that they return mean nothing. So a chain of them needs no
   checks in between. */
#ifndef BRISK_MATRIX_CONTEXT_H
#define BRISK_MATRIX_CONTEXT_H

#include "driver/matrix/pool.h"

enum { MESSAGE_BYTES = 1024, TIMED_OPERATIONS = 64 };

typedef struct {
    const char *name;
    int64_t calls, nanoseconds;
} operation_time;

struct brisk_context {
    backend backend; /* first, so that `borrow` can find the rest */
    brisk_status status;
    bool keeps_times;
    const char *operation; /* its name; names are compared by address */
    int operand_count;
    const array *operands[2]; /* NULL where the shape is unknown */
    int64_t started;
    record failure; /* what failed operations return */
    char message[MESSAGE_BYTES];
    operation_time times[TIMED_OPERATIONS];
    matrix_pool pool;
};

/* On failure, *context is NULL and `message` says why. */
brisk_status brisk_open_context(brisk_context **context, const brisk_context_desc *desc,
                                char message[MESSAGE_BYTES]);
void brisk_close_context(brisk_context *context);

INLINE bool is_sound(const brisk_context *context) { return context->status == BRISK_OK; }

void brisk_begin_operation(brisk_context *context, const char *name);
/* Frees the operation's temporaries, and counts its time. */
void brisk_end_operation(brisk_context *context);

/* Records a failure, unless there is one already. The message starts with the operation's name and
   operands. */
__attribute__((format(printf, 3, 4), cold)) void
brisk_fail_operation(brisk_context *context, brisk_status status, const char *format, ...);

/* Whether the operation may go on. If the condition is false, the context fails with the remaining arguments:
   a status, a format and its values. If it has failed before, the condition is not evaluated. */
#define REQUIRE(context, condition, ...)                                                                     \
    (is_sound(context) && ((condition) || (brisk_fail_operation(context, __VA_ARGS__), false)))

INLINE bool backend_succeeded(brisk_context *context, brisk_status status) {
    return REQUIRE(context, status == BRISK_OK, status, "%s", context->backend.reason);
}

/* Calls a method of the back end, and tells whether the operation may go on. */
#define RUN(context, method, ...)                                                                            \
    (is_sound(context) &&                                                                                    \
     backend_succeeded(context, (context)->backend.methods->method(&(context)->backend, __VA_ARGS__)))

bool brisk_wait_for_backend(brisk_context *context);

/* A temporary of the running operation, with any contents. */
array brisk_new_array(brisk_context *context, brisk_dtype type, ptrdiff_t rows, ptrdiff_t cols);

#endif
