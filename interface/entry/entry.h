/* The general path of a BLAS routine that may be forwarded:

       begin_call -> the routine's own work -> the other library, if other_library_runs -> end_call

   The other library runs when the call is forwarded, and under `briskblas verify` on a copy of the output. */
#ifndef BRISK_ENTRY_H
#define BRISK_ENTRY_H

#include "driver/observe/verify.h"
#include "interface/entry/blas.h"

typedef struct {
    forwarding forward;
    call_outcome outcome;
    verification check;
} blas_call;

INLINE void begin_call(blas_call *call, routine_kind kind, bool is_fortran, const void *caller) {
    call->forward = (forwarding){caller, NAME_FAMILY, routine_of(kind, is_fortran, ELEMENT_TYPE), NULL};
    call->outcome = (call_outcome){.route = ROUTE_TRIVIAL, .start = trace_start()};
    call->check.copy = NULL;
}

/* Reports a bad argument, if there is one. */
INLINE bool is_refused(blas_call *call, const char *routine, int bad) {
    if (bad != ARGUMENTS_OK) {
        brisk_bad_argument(call->forward.caller, NAME_FAMILY, routine, bad);
        call->outcome.route = ROUTE_INVALID;
    }
    return bad != ARGUMENTS_OK;
}

/* Comes before the output is written. */
INLINE void keep_output(blas_call *call, output_matrix output) {
    if (brisk_observers()->verifies)
        brisk_begin_verifying(&call->check, &call->forward, ELEMENT_TYPE, output);
}

INLINE bool is_verified(const blas_call *call) {
    return call->check.copy && call->outcome.route != ROUTE_FALLBACK;
}

/* Then it is call->forward.function. */
INLINE bool other_library_runs(blas_call *call) {
    if (is_verified(call))
        brisk_before_second_opinion(&call->check, &call->forward);
    return call->forward.function; /* which a driver sets only to forward */
}

/* The other library's output and its leading dimension, given the caller's. */
INLINE void *other_output(const blas_call *call, void *output) {
    return is_verified(call) ? call->check.copy : output;
}
INLINE blas_word other_word(const blas_call *call, blas_word ld) {
    return is_verified(call) ? (blas_word)call->check.ld.wide : ld;
}
INLINE const void *other_integer(const blas_call *call, const void *ld, bool is_wide) {
    return !is_verified(call) ? ld : is_wide ? (const void *)&call->check.ld.wide : &call->check.ld.narrow;
}

/* Returns whether the call is to be traced. */
INLINE bool end_call(blas_call *call) {
    if (call->check.copy)
        call->outcome.verdict = brisk_end_verifying(&call->check, is_verified(call));
    return brisk_observers()->traces;
}

enum { CBLAS_UPPER = 121, CBLAS_NON_UNIT = 131, CBLAS_LEFT = 141 };

/* A flag with two values becomes 0 or 1, in CBLAS's order. Any larger value is a bad argument. */
INLINE unsigned flag_of_cblas(int value, int first) { return (unsigned)value - (unsigned)first; }
INLINE unsigned flag_of_letter(char letter, const char values[2]) {
    const int upper = letter & ~0x20;
    return upper == values[0] ? 0 : upper == values[1] ? 1 : 2;
}
INLINE char letter_of_flag(unsigned flag, const char values[2]) {
    return (char)(flag < 2 ? values[flag] : '?');
}

#endif
