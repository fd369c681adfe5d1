#include "interface/transpose/transpose_desc.h"

#include "driver/observe/trace.h"

_Static_assert(BRISK_MAX_RANK == MAX_RANK, "the driver takes every rank that the header promises");

/* Leaves room for the driver to add and multiply spans without a check. */
#define MOST_BYTES (PTRDIFF_MAX / 4)

static const desc_fault no_fault = {FAULT_NONE, -1, NULL};

desc_fault brisk_check_perm(int rank, const int *perm) {
    uint64_t seen = 0;
    if (rank < 0 || rank > MAX_RANK)
        return (desc_fault){FAULT_RANK, -1, "must be from 0 to 32"};
    if (rank > 0 && !perm)
        return (desc_fault){FAULT_PERM, -1, "is NULL"};
    for (int i = 0; i < rank; i++) {
        if (perm[i] < 0 || perm[i] >= rank)
            return (desc_fault){FAULT_PERM, i, "is not an axis"};
        if (seen >> perm[i] & 1)
            return (desc_fault){FAULT_PERM, i, "repeats an axis"};
        seen |= (uint64_t)1 << perm[i];
    }
    return no_fault;
}

bool brisk_dense_strides(int64_t *strides, const int64_t *extents, int rank, brisk_order order) {
    int64_t stride = 1;
    for (int n = 0; n < rank; n++) {
        const int i = order == BRISK_ROW_MAJOR ? rank - 1 - n : n;
        strides[i] = stride;
        if (__builtin_mul_overflow(stride, extents[i], &stride))
            return false;
    }
    return true;
}

static int first_negative(const int64_t *values, int rank) {
    for (int i = 0; values && i < rank; i++)
        if (values[i] < 0)
            return i;
    return -1;
}

static desc_fault check_signs(const brisk_transpose_desc *desc) {
    const int64_t *const arrays[] = {desc->extents, desc->a_strides, desc->b_strides};
    if (desc->rank > 0 && !desc->extents)
        return (desc_fault){FAULT_EXTENTS, -1, "is NULL"};
    for (int i = 0; i < 3; i++) {
        const int index = first_negative(arrays[i], desc->rank);
        if (index >= 0)
            return (desc_fault){FAULT_EXTENTS + i, index, "is negative"};
    }
    return no_fault;
}

/* Adds an axis's reach to a span, in elements. */
static bool span_fits(int64_t *span, int64_t extent, int64_t stride, int64_t most) {
    int64_t reach;
    return !__builtin_mul_overflow(extent - 1, stride, &reach) && reach <= most && (*span += reach) <= most;
}

desc_fault brisk_read_desc(transpose_problem *p, bool *is_empty, element_type type,
                           const brisk_transpose_desc *desc) {
    const ptrdiff_t element = bytes_of(type), most = MOST_BYTES / (ptrdiff_t)sizeof(scalar);
    desc_fault fault = brisk_check_perm(desc->rank, desc->perm);
    if (fault.field != FAULT_NONE || (fault = check_signs(desc)).field != FAULT_NONE)
        return fault;
    int64_t b_extents[MAX_RANK], dense_a[MAX_RANK] = {0}, dense_b[MAX_RANK] = {0};
    int64_t count = 1, a_span = 1, b_span = 1;
    bool overflows = false;
    p->type = type;
    p->rank = 0;
    *is_empty = false;
    for (int i = 0; i < desc->rank; i++) {
        b_extents[i] = desc->extents[desc->perm[i]];
        *is_empty |= b_extents[i] == 0;
        overflows |= __builtin_mul_overflow(count, b_extents[i], &count);
    }
    if (*is_empty)
        return no_fault;
    if (overflows || count > most)
        return (desc_fault){FAULT_EXTENTS, -1, "have a product that overflows"};
    const int64_t *a_strides = desc->a_strides ? desc->a_strides : dense_a,
                  *b_strides = desc->b_strides ? desc->b_strides : dense_b;
    brisk_dense_strides(dense_a, desc->extents, desc->rank, desc->order);
    brisk_dense_strides(dense_b, b_extents, desc->rank, desc->order);
    for (int i = 0; i < desc->rank; i++) {
        const int64_t a_stride = a_strides[desc->perm[i]];
        if (!span_fits(&a_span, b_extents[i], a_stride, most))
            return (desc_fault){FAULT_A_STRIDES, desc->perm[i], "makes the offsets overflow"};
        if (!span_fits(&b_span, b_extents[i], b_strides[i], most))
            return (desc_fault){FAULT_B_STRIDES, i, "makes the offsets overflow"};
        if (b_extents[i] > 1)
            brisk_transpose_add_axis(p, (axis){(ptrdiff_t)b_extents[i], (ptrdiff_t)a_stride * element,
                                               (ptrdiff_t)b_strides[i] * element});
    }
    brisk_transpose_fuse(p);
    if (!brisk_transpose_output_is_apart(p))
        return (desc_fault){FAULT_B_STRIDES, -1, "make the axes of B overlap"};
    return no_fault;
}

static void describe_output(text_builder *text, const ptrdiff_t *extents, const void *count) {
    for (int i = 0; i < *(const int *)count; i++)
        append(text, "%s%td", i ? "x" : "output=", extents[i]);
}

void brisk_trace_tensor(const char *routine, const transpose_problem *p, route_id route, int64_t start) {
    if (!brisk_observers()->traces)
        return;
    ptrdiff_t extents[MAX_RANK];
    extents[0] = p ? 1 : 0; /* without axes, the output is one element or none */
    const int rank = p ? p->rank : 0, count = rank > 0 ? rank : 1;
    for (int i = 0; i < rank; i++)
        extents[i] = p->axes[i].extent;
    brisk_trace_shape(
        &(call_outcome){.route = route, .start = start},
        &(call_shape){routine, brisk_key_of_name(routine), extents, count, describe_output, &count}, false);
}
