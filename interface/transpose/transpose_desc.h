/* Checks the description of a transposition, and turns it into the driver's problem. */
#ifndef BRISK_TRANSPOSE_DESC_H
#define BRISK_TRANSPOSE_DESC_H

#include "driver/runtime/settings.h"
#include "driver/transpose/plan.h"

/* What is wrong with a description. */
typedef struct {
    enum { FAULT_NONE, FAULT_RANK, FAULT_PERM, FAULT_EXTENTS, FAULT_A_STRIDES, FAULT_B_STRIDES } field;
    int index; /* in that array, or -1 */
    const char *complaint;
} desc_fault;

/* The rank and the permutation alone. */
desc_fault brisk_check_perm(int rank, const int *perm);

/* Reads the fields from `rank` to `b_strides`. The problem is set unless it is empty. */
desc_fault brisk_read_desc(transpose_problem *p, bool *is_empty, element_type type,
                           const brisk_transpose_desc *desc);

/* Strides for a tensor that fills an array of those extents. False if they overflow. */
bool brisk_dense_strides(int64_t *strides, const int64_t *extents, int rank, brisk_order order);

/* In transpose_plan.c. Checks the rest of the description too. */
brisk_status brisk_new_transpose_plan(brisk_transpose_plan **plan, element_type type,
                                      const brisk_transpose_desc *desc, brisk_effort effort);

/* For BRISK_VERBOSE and `briskblas profile`. `p` is NULL if the call did nothing. */
void brisk_trace_tensor(const char *routine, const transpose_problem *p, route_id route, int64_t start);

#endif
