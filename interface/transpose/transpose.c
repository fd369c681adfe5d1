/* Tensor transposition: the typed functions of the plan API, and HPTT's ?TensorTranspose. */
#include "driver/transpose/transpose.h"
#include "briskblas_hptt.h"
#include "driver/observe/trace.h"
#include "driver/runtime/error.h"
#include "interface/entry/xerbla.h"
#include "interface/transpose/combination.h"
#include "interface/transpose/transpose_desc.h"

#define BRISK(name) JOIN(brisk_, BRISK_LETTER, name)
#define TENSOR_TRANSPOSE JOIN(BRISK_LETTER, Tensor, Transpose)

#if BRISK_PARTS == 1
typedef real api_element, hptt_scalar;
#define HPTT_CONJUGATE
#define HPTT_CONJUGATES false
#else
typedef void api_element;
#if BRISK_REAL_BYTES == 4
typedef float _Complex hptt_scalar;
#else
typedef double _Complex hptt_scalar;
#endif
#define HPTT_CONJUGATE bool conjugate,
#define HPTT_CONJUGATES conjugate
#endif

brisk_status BRISK(transpose_plan)(brisk_transpose_plan **plan, const brisk_transpose_desc *desc,
                                   brisk_effort effort) {
    return brisk_new_transpose_plan(plan, ELEMENT_TYPE, desc, effort);
}

static bool reads_a(const transpose_operands *o) { return !equals(&o->how.alpha, 0); }

static brisk_status check_execution(transpose_operands *o, const brisk_transpose_plan *plan,
                                    const void *alpha, const void *beta) {
    if (!plan || !alpha || !beta)
        return brisk_fail(BRISK_BAD_ARGUMENT, "%s is NULL", !plan ? "plan" : !alpha ? "alpha" : "beta");
    if (plan->problem.type != ELEMENT_TYPE)
        return brisk_fail(BRISK_BAD_ARGUMENT, "plan is for type %c, not " QUOTE(BRISK_LETTER),
                          letter_of_type(plan->problem.type));
    describe_combination(&o->how, alpha, beta, plan->conjugates);
    if (plan->is_empty)
        return BRISK_OK;
    if (!o->b || (!o->a && reads_a(o)))
        return brisk_fail(BRISK_BAD_ARGUMENT, "%s is NULL", o->b ? "a" : "b");
    if (reads_a(o) && brisk_transpose_may_overlap(&plan->problem, o->a, o->b))
        return brisk_fail(BRISK_BAD_ARGUMENT, "a and b overlap");
    return BRISK_OK;
}

/* With `parts` = 0, the whole of it on the library's threads. */
static brisk_status execute(const brisk_transpose_plan *plan, const void *alpha, const void *beta,
                            transpose_operands o, int part, int parts) {
    const int64_t start = trace_start();
    const brisk_status status = check_execution(&o, plan, alpha, beta);
    const bool has_work = status == BRISK_OK && !plan->is_empty;
    route_id route = status == BRISK_OK ? ROUTE_TRIVIAL : ROUTE_INVALID;
    if (has_work && reads_a(&o)) {
        const transpose_schedule *schedule = &plan->schedules[o.how.adds != BETA_ZERO];
        route = ROUTE_PLAN;
        if (parts > 0)
            brisk_transpose_run_part(schedule, &o, part, parts);
        else
            brisk_transpose_run(schedule, &o, brisk_transpose_threads(schedule->shape.bytes, plan->threads));
    } else if (has_work) {
        brisk_transpose_scale(&plan->problem, o.b, o.how.beta, part, parts > 0 ? parts : 1);
    }
    brisk_trace_tensor(QUOTE(BRISK(transpose_execute)), has_work ? &plan->problem : NULL, route, start);
    return status;
}

brisk_status BRISK(transpose_execute)(const brisk_transpose_plan *plan, cblas_scalar alpha,
                                      const api_element *a, cblas_scalar beta, api_element *b) {
    return execute(plan, ADDRESS_OF(alpha), ADDRESS_OF(beta),
                   (transpose_operands){.a = (const char *)a, .b = (char *)b}, 0, 0);
}

brisk_status BRISK(transpose_execute_part)(const brisk_transpose_plan *plan, cblas_scalar alpha,
                                           const api_element *a, cblas_scalar beta, api_element *b, int part,
                                           int parts) {
    if (part < 0 || part >= parts)
        return brisk_fail(BRISK_BAD_ARGUMENT, "part is %d, and must be from 0 to below parts, which is %d",
                          part, parts);
    return execute(plan, ADDRESS_OF(alpha), ADDRESS_OF(beta),
                   (transpose_operands){.a = (const char *)a, .b = (char *)b}, part, parts);
}

/* For xerbla_, counting from 1. A complex routine has one more argument after alpha. */
enum {
    POSITION_PERM = 1,
    POSITION_DIM = 2,
    POSITION_A = 4 + IS_COMPLEX,
    POSITION_SIZE_A,
    POSITION_OUTER_A,
    POSITION_B = POSITION_OUTER_A + 2,
    POSITION_OUTER_B,
};

typedef struct {
    const int *perm;
    int rank;
    const int *sizes, *outer_a, *outer_b;
    brisk_order order;
} hptt_call;

/* The strides in the array that holds a tensor, whose axis i has extent sizes[perm[i]]. perm may be NULL. */
static bool read_outer_sizes(int64_t *strides, const hptt_call *call, const int *outer, const int *perm) {
    int64_t extents[MAX_RANK];
    for (int i = 0; i < call->rank; i++)
        if ((extents[i] = outer[i]) < call->sizes[perm ? perm[i] : i])
            return false;
    return brisk_dense_strides(strides, extents, call->rank, call->order);
}

static int read_hptt_call(transpose_problem *p, bool *is_empty, const hptt_call *call) {
    static const int positions[] = {
        [FAULT_NONE] = ARGUMENTS_OK,          [FAULT_RANK] = POSITION_DIM,
        [FAULT_PERM] = POSITION_PERM,         [FAULT_EXTENTS] = POSITION_SIZE_A,
        [FAULT_A_STRIDES] = POSITION_OUTER_A, [FAULT_B_STRIDES] = POSITION_OUTER_B};
    int64_t extents[MAX_RANK], a_strides[MAX_RANK], b_strides[MAX_RANK];
    const desc_fault fault = brisk_check_perm(call->rank, call->perm);
    if (fault.field != FAULT_NONE)
        return positions[fault.field];
    for (int i = 0; i < call->rank; i++)
        if (!call->sizes || (extents[i] = call->sizes[i]) < 0)
            return POSITION_SIZE_A;
    if (call->outer_a && !read_outer_sizes(a_strides, call, call->outer_a, NULL))
        return POSITION_OUTER_A;
    if (call->outer_b && !read_outer_sizes(b_strides, call, call->outer_b, call->perm))
        return POSITION_OUTER_B;
    const brisk_transpose_desc desc = {.rank = call->rank,
                                       .order = call->order,
                                       .perm = call->perm,
                                       .extents = extents,
                                       .a_strides = call->outer_a ? a_strides : NULL,
                                       .b_strides = call->outer_b ? b_strides : NULL};
    return positions[brisk_read_desc(p, is_empty, ELEMENT_TYPE, &desc).field];
}

static int first_bad_operand(const transpose_problem *p, const transpose_operands *o) {
    if (!o->a && reads_a(o))
        return POSITION_A;
    return !o->b || (reads_a(o) && brisk_transpose_may_overlap(p, o->a, o->b)) ? POSITION_B : ARGUMENTS_OK;
}

void TENSOR_TRANSPOSE(const int *perm, int rank, hptt_scalar alpha, HPTT_CONJUGATE const hptt_scalar *a,
                      const int *size_a, const int *outer_size_a, hptt_scalar beta, hptt_scalar *b,
                      const int *outer_size_b, int threads, int is_row_major) {
    const int64_t start = trace_start();
    const hptt_call call = {perm,         rank,         size_a,
                            outer_size_a, outer_size_b, is_row_major ? BRISK_ROW_MAJOR : BRISK_COL_MAJOR};
    transpose_operands o = {.a = (const char *)a, .b = (char *)b};
    transpose_problem p;
    bool is_empty = true;
    describe_combination(&o.how, &alpha, &beta, HPTT_CONJUGATES);
    int bad = read_hptt_call(&p, &is_empty, &call);
    if (bad == ARGUMENTS_OK && !is_empty)
        bad = first_bad_operand(&p, &o);
    const bool has_work = bad == ARGUMENTS_OK && !is_empty;
    route_id route = bad == ARGUMENTS_OK ? ROUTE_TRIVIAL : ROUTE_INVALID;
    if (bad != ARGUMENTS_OK)
        brisk_bad_argument(RETURN_ADDRESS, STANDARD_NAMES, QUOTE(TENSOR_TRANSPOSE), bad);
    else if (has_work && reads_a(&o))
        route = brisk_transpose(&p, &o, threads);
    else if (has_work)
        brisk_transpose_scale(&p, o.b, o.how.beta, 0, 1);
    brisk_trace_tensor(QUOTE(TENSOR_TRANSPOSE), has_work ? &p : NULL, route, start);
}
