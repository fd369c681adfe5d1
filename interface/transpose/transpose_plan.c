/* The functions of transposition plans that are the same for every element type. */
#include "driver/runtime/error.h"
#include "interface/desc_size.h"
#include "interface/transpose/transpose_desc.h"

#include <stdlib.h>

static const char *complaint_about_options(const brisk_transpose_desc *desc, brisk_effort effort) {
    if (!desc)
        return "desc is NULL";
    if (!has_known_size(desc, desc->size, sizeof *desc))
        return "desc.size is wrong, or desc uses fields of a newer version: start from "
               "BRISK_TRANSPOSE_DESC_INIT";
    if (desc->order != BRISK_COL_MAJOR && desc->order != BRISK_ROW_MAJOR)
        return "order is neither BRISK_COL_MAJOR nor BRISK_ROW_MAJOR";
    if (desc->threads < 0)
        return "threads is negative";
    if (desc->max_candidates < 0)
        return "max_candidates is negative";
    if (!(desc->time_limit >= 0))
        return "time_limit is negative or NaN";
    return (unsigned)effort > BRISK_PATIENT
               ? "effort is none of BRISK_ESTIMATE, BRISK_MEASURE and BRISK_PATIENT"
               : NULL;
}

static brisk_status report(desc_fault fault) {
    static const char *const fields[] = {"", "rank", "perm", "extents", "a_strides", "b_strides"};
    if (fault.index < 0)
        return brisk_fail(BRISK_BAD_ARGUMENT, "%s %s", fields[fault.field], fault.complaint);
    return brisk_fail(BRISK_BAD_ARGUMENT, "%s[%d] %s", fields[fault.field], fault.index, fault.complaint);
}

brisk_status brisk_new_transpose_plan(brisk_transpose_plan **plan, element_type type,
                                      const brisk_transpose_desc *desc, brisk_effort effort) {
    if (!plan)
        return brisk_fail(BRISK_BAD_ARGUMENT, "plan is NULL");
    *plan = NULL;
    const char *complaint = complaint_about_options(desc, effort);
    if (complaint)
        return brisk_fail(BRISK_BAD_ARGUMENT, "%s", complaint);
    brisk_transpose_plan *made = malloc(sizeof *made);
    if (!made)
        return brisk_fail(BRISK_NO_MEMORY, "no memory for the plan");
    brisk_settings();
    made->conjugates = desc->conjugate && (type == TYPE_C || type == TYPE_Z);
    const desc_fault fault = brisk_read_desc(&made->problem, &made->is_empty, type, desc);
    brisk_status status = fault.field == FAULT_NONE ? BRISK_OK : report(fault);
    // NOLINTNEXTLINE(clang-analyzer-core.*): is_empty is set when there is no fault
    if (status == BRISK_OK && !made->is_empty)
        status = brisk_transpose_make_schedules(made, desc, effort);
    if (status == BRISK_OK)
        *plan = made;
    else
        free(made);
    return status;
}

size_t brisk_transpose_plan_print(const brisk_transpose_plan *plan, char *text, size_t size) {
    text_builder builder = {.size = text ? size : 0};
    builder.start = text;
    if (plan)
        brisk_transpose_describe(&builder, plan);
    else
        append(&builder, "no plan\n");
    return builder.length;
}

void brisk_transpose_plan_destroy(brisk_transpose_plan *plan) { free(plan); }
