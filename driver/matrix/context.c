#include "driver/matrix/context.h"

#include <stdarg.h>
#include <stdlib.h>
#include <time.h>

INLINE record *take(brisk_context *context, ptrdiff_t bytes) {
    const matrix_pool *pool = &context->pool;
    record *taken = NULL;
    const brisk_status status = brisk_pool_take(&context->pool, bytes, context->operation, &taken);
    if (status == BRISK_POOL_EXHAUSTED)
        brisk_fail_operation(
            context, status,
            "the pool is exhausted: %zu of its %zu bytes are in use, and %td more are needed",
            pool->figures[BRISK_BYTES_IN_USE], pool->cap, bytes);
    else if (status == BRISK_NO_MEMORY)
        brisk_fail_operation(context, status, "there is no memory for %td more bytes", bytes);
    else if (status != BRISK_OK)
        backend_succeeded(context, status);
    return taken;
}

static void *borrow(backend *self, ptrdiff_t bytes) {
    const record *taken = take((brisk_context *)self, bytes);
    return taken ? taken->matrix.data : NULL;
}

array brisk_new_array(brisk_context *context, brisk_dtype type, ptrdiff_t rows, ptrdiff_t cols) {
    const ptrdiff_t bytes = capped_product(capped_product(rows, cols), element_bytes(type));
    const bool fits = REQUIRE(context, larger(rows, cols) <= LARGEST_BLOCK_BYTES && bytes < PTRDIFF_MAX,
                              BRISK_NO_MEMORY, "no memory can hold a %tdx%td matrix", rows, cols);
    record *taken = fits ? take(context, bytes) : NULL;
    return taken ? (array){taken->matrix.data, rows, cols, type, false, taken} : (array){0};
}

static brisk_status open_backend(backend *b, const brisk_context_desc *desc) {
    b->borrow = borrow;
    b->methods = desc->backend == BRISK_CUDA ? brisk_load_cuda_backend(b) : &brisk_host_backend;
    return b->methods ? b->methods->open(b, desc->stream) : BRISK_NO_DEVICE;
}

brisk_status brisk_open_context(brisk_context **context, const brisk_context_desc *desc,
                                char message[MESSAGE_BYTES]) {
    brisk_context *c = calloc(1, sizeof *c);
    const brisk_status status = c ? open_backend(&c->backend, desc) : BRISK_NO_MEMORY;
    if (status != BRISK_OK) {
        snprintf(message, MESSAGE_BYTES, "brisk_context_create: %s", c ? c->backend.reason : "out of memory");
        brisk_close_context(c);
        *context = NULL;
        return status;
    }
    c->keeps_times = desc->keeps_times != 0;
    c->failure = (record){.context = c, .serial = 1};
    brisk_pool_start(&c->pool, c, &c->backend, desc->pool_cap);
    *context = c;
    return BRISK_OK;
}

void brisk_close_context(brisk_context *context) {
    if (context && context->backend.methods) {
        brisk_pool_destroy(&context->pool);
        context->backend.methods->close(&context->backend);
    }
    free(context);
}

bool brisk_wait_for_backend(brisk_context *context) {
    return is_sound(context) && backend_succeeded(context, context->backend.methods->wait(&context->backend));
}

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

void brisk_begin_operation(brisk_context *context, const char *name) {
    context->operation = name;
    context->operand_count = 0;
    if (context->keeps_times)
        context->started = nanoseconds();
}

static void count_time(brisk_context *context) {
    operation_time *row = context->times;
    while (row < context->times + TIMED_OPERATIONS - 1 && row->name && row->name != context->operation)
        row++;
    *row = (operation_time){context->operation, row->calls + 1,
                            row->nanoseconds + nanoseconds() - context->started};
}

void brisk_end_operation(brisk_context *context) {
    if (context->keeps_times && brisk_wait_for_backend(context))
        count_time(context);
    if (context->pool.living[OPERATION_LIFETIME])
        brisk_pool_end_lifetime(&context->pool, OPERATION_LIFETIME);
}

void brisk_fail_operation(brisk_context *context, brisk_status status, const char *format, ...) {
    if (!is_sound(context))
        return;
    context->status = status;
    char *text = context->message;
    int length = snprintf(text, MESSAGE_BYTES, "%s", context->operation);
    for (int i = 0; i < context->operand_count; i++) {
        const array *a = context->operands[i];
        length += snprintf(text + length, MESSAGE_BYTES - length, "%s%s", i ? ", " : "(", a ? "" : "?");
        if (a)
            length += snprintf(text + length, MESSAGE_BYTES - length, "%tdx%td %s", a->rows, a->cols,
                               name_of_type(a->type));
    }
    length += snprintf(text + length, MESSAGE_BYTES - length, "%s: ", context->operand_count ? ")" : "");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, MESSAGE_BYTES - length, format, arguments);
    va_end(arguments);
}
