#include "interface/matrix/call.h"

/* Nothing writes to a context that has failed, so threads can share this one. */
static brisk_context no_context = {.status = BRISK_BAD_ARGUMENT};

static bool is_alive(brisk_matrix a) { return a.record && a.record->serial == a.serial; }

/* A record describes its matrix until it is taken for another. */
static const array *last_known(const brisk_context *context, brisk_matrix a) {
    const bool is_own = a.record && a.record->context == context && a.record != &context->failure;
    return is_own && a.record->serial - a.serial <= 1 ? &a.record->matrix : NULL;
}

static void report_dead(brisk_context *context, brisk_matrix a, const char *which) {
    if (!a.record)
        brisk_fail_operation(context, BRISK_BAD_ARGUMENT, "%s is not a matrix", which);
    else if (a.record->context != context)
        brisk_fail_operation(context, BRISK_BAD_ARGUMENT, "%s belongs to another context", which);
    else if (a.record == &context->failure)
        brisk_fail_operation(context, BRISK_EXPIRED, "%s is the result of an operation that failed", which);
    else
        brisk_fail_operation(context, BRISK_EXPIRED,
                             "%s is past its lifetime: its step has ended, or it was released or freed",
                             which);
}

call brisk_begin(const char *name, brisk_context *context, int count, const brisk_matrix *operands) {
    for (int i = 0; i < count && !context; i++)
        context = operands[i].record ? operands[i].record->context : NULL;
    context = context ? context : &no_context;
    call c = {context, &context->failure.matrix, &context->failure.matrix, {0}};
    if (!is_sound(context))
        return c;
    brisk_begin_operation(context, name);
    for (int i = 0; i < count; i++) {
        if (!is_alive(operands[i]) || operands[i].record->context != context) {
            for (int j = i; j < count; j++)
                context->operands[j] = last_known(context, operands[j]);
            context->operand_count = count;
            report_dead(context, operands[i],
                        count == 1 ? "the operand"
                        : i == 0   ? "the first operand"
                                   : "the second operand");
            return c;
        }
        context->operands[i] = &operands[i].record->matrix;
    }
    context->operand_count = count;
    c.a = count > 0 ? context->operands[0] : c.a;
    c.b = count > 1 ? context->operands[1] : c.b;
    return c;
}

brisk_matrix brisk_finish(const call *c) {
    brisk_context *context = c->context;
    record *home = c->result.home;
    if (is_sound(context) && home != c->a->home) {
        home->matrix = c->result;
        brisk_pool_move(&context->pool, home, BRISK_STEP);
    }
    if (brisk_finish_status(c) == BRISK_OK)
        return (brisk_matrix){home, home->serial};
    return (brisk_matrix){context == &no_context ? NULL : &context->failure, 0};
}

brisk_status brisk_finish_status(const call *c) {
    brisk_end_operation(c->context);
    return c->context->status;
}

record *brisk_living_record(const char *name, brisk_matrix a) {
    if (is_alive(a))
        return a.record;
    begin_with(name, a);
    return NULL;
}
