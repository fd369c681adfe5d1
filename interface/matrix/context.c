/* Contexts, and the lifetimes and properties of matrices. */
#include "interface/desc_size.h"
#include "interface/matrix/call.h"

static _Thread_local char creation_message[MESSAGE_BYTES];

static const char *problem_with(const brisk_context_desc *desc) {
    if (desc->size < sizeof *desc)
        return "desc.size is too small: start from BRISK_CONTEXT_DESC_INIT";
    if (!has_known_size(desc, desc->size, sizeof *desc))
        return "desc.size is wrong, or desc sets a field that this version of the library lacks";
    if (desc->backend != BRISK_HOST && desc->backend != BRISK_CUDA)
        return "desc.backend is neither BRISK_HOST nor BRISK_CUDA";
    return desc->backend == BRISK_HOST && desc->stream ? "desc.stream is for BRISK_CUDA alone" : NULL;
}

brisk_status brisk_context_create(brisk_context **context, const brisk_context_desc *desc) {
    static const brisk_context_desc defaults = BRISK_CONTEXT_DESC_INIT;
    desc = desc ? desc : &defaults;
    const char *problem = context ? problem_with(desc) : "context is NULL";
    if (!problem)
        return brisk_open_context(context, desc, creation_message);
    snprintf(creation_message, sizeof creation_message, "%s: %s", __func__, problem);
    if (context)
        *context = NULL;
    return BRISK_BAD_ARGUMENT;
}

void brisk_context_destroy(brisk_context *context) { brisk_close_context(context); }

brisk_status brisk_context_status(const brisk_context *context) {
    return context ? context->status : BRISK_BAD_ARGUMENT;
}

const char *brisk_context_message(const brisk_context *context) {
    return context ? context->message : creation_message;
}

void brisk_context_clear(brisk_context *context) {
    if (context) {
        context->status = BRISK_OK;
        context->message[0] = '\0';
    }
}

brisk_status brisk_context_wait(brisk_context *context) {
    const call c = begin(__func__, context);
    brisk_wait_for_backend(c.context);
    return brisk_finish_status(&c);
}

void *brisk_context_stream(const brisk_context *context) { return context ? context->backend.stream : NULL; }

size_t brisk_context_pool(const brisk_context *context, brisk_pool_figure figure) {
    return context && (size_t)figure < COUNT_OF(context->pool.figures) ? context->pool.figures[figure] : 0;
}

void brisk_context_trim(brisk_context *context) {
    if (context)
        brisk_pool_trim(&context->pool);
}

const char *brisk_context_times(const brisk_context *context, int index, int64_t *calls, double *seconds) {
    if (!context || index < 0 || index >= TIMED_OPERATIONS)
        return NULL;
    const operation_time *row = &context->times[index];
    if (calls)
        *calls = row->calls;
    if (seconds)
        *seconds = (double)row->nanoseconds * 1e-9;
    return row->name;
}

brisk_matrix brisk_keep(brisk_matrix a, brisk_lifetime lifetime) {
    record *r = brisk_living_record(__func__, a);
    if (r && (unsigned)lifetime <= BRISK_UNTIL_FREED)
        brisk_pool_move(&r->context->pool, r, (int)lifetime);
    else if (r)
        brisk_fail_operation(begin_with(__func__, a).context, BRISK_BAD_ARGUMENT,
                             "%d is not a brisk_lifetime", (int)lifetime);
    return a;
}

brisk_status brisk_end_step(brisk_context *context) {
    if (context)
        brisk_pool_end_lifetime(&context->pool, BRISK_STEP);
    return brisk_context_status(context);
}

void brisk_release_held(brisk_context *context) {
    if (context)
        brisk_pool_end_lifetime(&context->pool, BRISK_HELD);
}

/* Cleaning up after a failure is no new one. */
void brisk_free(brisk_matrix a) {
    const bool is_failure = a.record && a.record == &a.record->context->failure;
    record *r = is_failure ? NULL : brisk_living_record(__func__, a);
    if (r)
        brisk_pool_return(&r->context->pool, r);
}

static array properties(const char *name, brisk_matrix a) {
    const record *r = brisk_living_record(name, a);
    return r ? r->matrix : (array){.type = BRISK_FLOAT64};
}

int64_t brisk_rows(brisk_matrix a) { return properties(__func__, a).rows; }
int64_t brisk_cols(brisk_matrix a) { return properties(__func__, a).cols; }
brisk_dtype brisk_type(brisk_matrix a) { return properties(__func__, a).type; }
void *brisk_data(brisk_matrix a) { return properties(__func__, a).data; }

brisk_context *brisk_context_of(brisk_matrix a) { return a.record ? a.record->context : NULL; }
