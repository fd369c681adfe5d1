/* The linear systems of the matrix toolkit. */
#include "briskblas_private.h"

#include "driver/lapack/lapack.h"
#include "driver/observe/trace.h"

typedef enum { GETRF, POTRF, GETRS, POTRS, ROUTINE_COUNT } routine;

#define SYMBOL(name)                                                                                         \
    { name "_", STANDARD_NAMES, true, NO_CHOICE }
#define OF_EACH_TYPE(name)                                                                                   \
    { SYMBOL("s" name), SYMBOL("d" name), SYMBOL("c" name), SYMBOL("z" name) }

static exported_symbol symbols[ROUTINE_COUNT][TYPE_COUNT] = {OF_EACH_TYPE("getrf"), OF_EACH_TYPE("potrf"),
                                                             OF_EACH_TYPE("getrs"), OF_EACH_TYPE("potrs")};

/* As an exported function would: the short path, unless the routine is turned off, and then the driver. */
#define RUN(if_small, driver, problem)                                                                       \
    (site->forced == ROUTE_AUTO && (*info = if_small(s->type, problem)) != DECLINED                          \
         ? ROUTE_DIRECT                                                                                      \
         : driver(s->type, problem, info, site))

static route_id run(routine which, const private_system *s, ptrdiff_t *info, call_site *site) {
    const ptrdiff_t bytes = bytes_of(s->type);
    const matrix_view a = {s->a, s->n, s->n, bytes, s->n * bytes},
                      b = {s->b, s->n, s->sides, bytes, s->n * bytes};
    const lu_problem lu = {.a = a, .pivots = {s->pivots, false}};
    const cholesky_problem cholesky = {.a = a, .is_lower = true};
    const solve_problem solve = {which == GETRS ? lu_factors(a, lu.pivots) : cholesky_factors(a, true), b};
    return which == GETRF   ? RUN(lu_if_small, brisk_run_lu, &lu)
           : which == POTRF ? RUN(cholesky_if_small, brisk_run_cholesky, &cholesky)
                            : RUN(solve_if_small, brisk_run_solve, &solve);
}

static void describe_shape(text_builder *text, const ptrdiff_t *n, const void *unused) {
    (void)unused;
    append(text, "n=%td nrhs=%td", n[0], n[1]);
}

static ptrdiff_t run_and_trace(routine which, const private_system *s, const void *caller) {
    static const char *const names[ROUTINE_COUNT][TYPE_COUNT] = {
        {"matrix_sgetrf", "matrix_dgetrf", "matrix_cgetrf", "matrix_zgetrf"},
        {"matrix_spotrf", "matrix_dpotrf", "matrix_cpotrf", "matrix_zpotrf"},
        {"matrix_sgetrs", "matrix_dgetrs", "matrix_cgetrs", "matrix_zgetrs"},
        {"matrix_spotrs", "matrix_dpotrs", "matrix_cpotrs", "matrix_zpotrs"}};
    const char *const name = names[which][s->type];
    brisk_gemm_prepare();
    call_outcome outcome = {.start = trace_start()};
    const bool is_turned_off = brisk_forced_route(name + strlen("matrix_")) == ROUTE_FALLBACK;
    call_site site = {&symbols[which][s->type], caller, is_turned_off ? ROUTE_FALLBACK : ROUTE_AUTO,
                      .function = NULL};
    ptrdiff_t info = 0;
    outcome.route = run(which, s, &info, &site);
    if (outcome.route == ROUTE_FALLBACK)
        return PRIVATE_FOR_LAPACK;
    if (brisk_observers()->traces)
        brisk_trace_shape(&outcome,
                          &(call_shape){name, brisk_key_of_name(name), (const ptrdiff_t[]){s->n, s->sides}, 2,
                                        describe_shape, NULL},
                          false);
    return info;
}

ptrdiff_t brisk_private_factor(const private_system *system) {
    return run_and_trace(system->pivots ? GETRF : POTRF, system, __builtin_return_address(0));
}

ptrdiff_t brisk_private_solve(const private_system *system) {
    return run_and_trace(system->pivots ? GETRS : POTRS, system, __builtin_return_address(0));
}
