/* The second half of the template: a routine's exported functions, and its row as data. Before including it,
   a routine's file defines ROUTINE, NAMES (see row.h) and ARGUMENTS, includes call.h, and writes these. The
   last three get a column-major call with good arguments.

     call as_column_major(call)                      only with CBLAS: the same work on the same memory
     bool ran_small(const call *)                    runs a small call, or returns false having done nothing
     route_id run(const call *, call_site *)         runs any call, or asks for it to be forwarded
     verdict judge(const call *, const evidence *)   whether two libraries' results agree

   It may also define:

     HAS_SHORT_PATH    as false, if ran_small never runs a call
     MAY_BE_SHORT(g)   false if ran_small would not run the call, whose arguments may be bad
     FLOPS             of a call on real numbers, in the arguments' names; else the benchmark counts bytes
     OWN_SHORT_PATH    ran_small gets the call as it came, and makes its own checks
     NEVER_FORWARDED   no other library has a sound routine, so there is no judge
     TRACE_SUFFIX      text to follow the sizes in a trace */
#include "interface/entry/general.h"

#ifndef TRACE_SUFFIX
#define TRACE_SUFFIX ""
#endif
#ifndef HAS_SHORT_PATH
#define HAS_SHORT_PATH true
#endif
#ifndef MAY_BE_SHORT
#define MAY_BE_SHORT(g) true
#endif
#if !(NAMES & WITH_CBLAS)
#define as_column_major(g) (g)
#endif

// clang-format off
/* A class's type in CBLAS, and the member of an `argument` that holds it. */
#define CBLAS_TYPE_CBLAS_FLAG int
#define CBLAS_TYPE_FLAG       int
#define CBLAS_TYPE_SIZE       blas_word
#define CBLAS_TYPE_STEP       blas_word
#define CBLAS_TYPE_SCALAR     cblas_scalar
#define CBLAS_TYPE_REAL       real
#define CBLAS_TYPE_ARRAY      const void *
#define MEMBER_CBLAS_FLAG     word
#define MEMBER_FLAG           word
#define MEMBER_SIZE           word
#define MEMBER_STEP           word
#define MEMBER_SCALAR         SCALAR_MEMBER
#define MEMBER_REAL           REAL_MEMBER
#define MEMBER_ARRAY          pointer

/* Keeps its text only if Fortran has such an argument. */
#define IN_FORTRAN_CBLAS_FLAG(...)
#define IN_FORTRAN_FLAG(...)   __VA_ARGS__
#define IN_FORTRAN_SIZE(...)   __VA_ARGS__
#define IN_FORTRAN_STEP(...)   __VA_ARGS__
#define IN_FORTRAN_SCALAR(...) __VA_ARGS__
#define IN_FORTRAN_REAL(...)   __VA_ARGS__
#define IN_FORTRAN_ARRAY(...)  __VA_ARGS__
#define IN_FORTRAN_INFO(...)   __VA_ARGS__
#define IN_FORTRAN_RESULT(...)

/* Fortran passes the length of each string after the last argument. C callers often leave those out, so we
   never read them, but we pass them on. */
#define IF_STRING_CBLAS_FLAG(...)
#define IF_STRING_FLAG(...) __VA_ARGS__
#define IF_STRING_SIZE(...)
#define IF_STRING_STEP(...)
#define IF_STRING_SCALAR(...)
#define IF_STRING_REAL(...)
#define IF_STRING_ARRAY(...)
#define IF_STRING_INFO(...)
#define IF_STRING_RESULT(...)

#define ARRAY_OF_CBLAS_FLAG(...)  0
#define ARRAY_OF_FLAG(...)        0
#define ARRAY_OF_SIZE(...)        0
#define ARRAY_OF_STEP(array, ...) AT_##array
#define ARRAY_OF_SCALAR(...)      0
#define ARRAY_OF_REAL(...)        0
#define ARRAY_OF_ARRAY(...)       0
#define ARRAY_OF_INFO(...)        0
#define ARRAY_OF_RESULT(...)      0

/* Each of these starts with a comma, and LIST drops the first. */
#define LIST(each)                      AFTER_FIRST(~ ARGUMENTS(each))
#define AFTER_FIRST(...)                AFTER_FIRST_EXPANDED(__VA_ARGS__)
#define AFTER_FIRST_EXPANDED(first, ...) __VA_ARGS__
#define AS_CBLAS_PARAMETER(kind, name, ...)   , BY_CLASS(CBLAS_TYPE, kind) name
#define AS_CBLAS_GIVEN(kind, name, ...)       , {.BY_CLASS(MEMBER, kind) = (name)}
#define AS_CBLAS_PASSED(kind, name, ...)      , (BY_CLASS(CBLAS_TYPE, kind))given[AT_##name].BY_CLASS(MEMBER, kind)
#define AS_FORTRAN_PARAMETER(kind, name, ...) BY_CLASS(IN_FORTRAN, kind)(, const void *name)
#define AS_FORTRAN_GIVEN(kind, name, ...)     BY_CLASS(IN_FORTRAN, kind)(, [AT_##name].pointer = (name))
#define AS_FORTRAN_PASSED(kind, name, ...)    BY_CLASS(IN_FORTRAN, kind)(, given[AT_##name].pointer)
#define AS_LENGTH_PARAMETER(kind, ...)        BY_CLASS(IF_STRING, kind)(, size_t)
#define AS_LENGTH_PASSED(kind, ...)           BY_CLASS(IF_STRING, kind)(, 1)

/* With its own NUL, a name that does not fit is an error. */
#define AS_FACTS(kind, name, ...) {#name "\0", KIND_##kind, BY_CLASS(ARRAY_OF, kind)(__VA_ARGS__, ~)},
#define AS_EMPTINESS(kind, name, ...) \
    if (KIND_##kind == KIND_SIZE && !g->name) return true; \
    if (KIND_##kind == KIND_SCALAR && is_zero_at((const void *)(uintptr_t)g->name)) return true; \
    if (KIND_##kind == KIND_REAL_SCALAR && real_at((const void *)(uintptr_t)g->name) == 0) return true; \
    __asm__ volatile("");
#define AS_SHAPE_FLAG(kind, name, ...) if (is_flag(KIND_##kind)) integers[count++] = (ptrdiff_t)g.name;
#define AS_SHAPE_SIZE(kind, name, ...) if (KIND_##kind == KIND_SIZE) integers[count++] = (ptrdiff_t)g.name;
// clang-format on

/* An exported function keeps its result in a variable, which all behind it take for one more output. */
#if NAMES & IS_FUNCTION
typedef real returned;
#define IF_FUNCTION(...) __VA_ARGS__
#else
typedef void returned;
#define IF_FUNCTION(...)
#endif

static void invoke_fortran(void *function, const argument *given) {
    typedef returned routine(LIST(AS_FORTRAN_PARAMETER) ARGUMENTS(AS_LENGTH_PARAMETER));
    IF_FUNCTION(*(real *)given[AT_result].pointer =)
    ((routine *)function)(LIST(AS_FORTRAN_PASSED) ARGUMENTS(AS_LENGTH_PASSED));
}

#if NAMES & WITH_CBLAS
static void invoke_cblas(void *function, const argument *given) {
    ((void (*)(LIST(AS_CBLAS_PARAMETER)))function)(LIST(AS_CBLAS_PASSED));
}
#else
#define invoke_cblas NULL
#endif

/* The same as decode, with one test of the interface and the width in place of one for each argument. */
INLINE call decode_any(const arrival *in) {
    if (in->is_fortran || !(NAMES & WITH_CBLAS))
        return in->is_wide ? decode((arrival){in->given, true, true})
                           : decode((arrival){in->given, true, false});
    return in->is_wide ? decode((arrival){in->given, false, true})
                       : decode((arrival){in->given, false, false});
}

/* For all but the exported functions. */
static NOINLINE call call_of(const arrival *in, bool is_as_given) {
    const call g = decode_any(in);
    return is_as_given ? g : as_column_major(g);
}

INLINE call column_major_call(const arrival *in) { return call_of(in, false); }

static int shape(const arrival *in, ptrdiff_t *integers) {
    const call g = call_of(in, true);
    int count = 0;
    ARGUMENTS(AS_SHAPE_FLAG)
    ARGUMENTS(AS_SHAPE_SIZE)
    return count;
}

static NOINLINE int fault_in(const call *g) { return first_bad_argument(g); }

static COLD int describe(const arrival *in, operand *operands) {
    const call g = column_major_call(in);
    describe_operands(&g, operands);
    return fault_in(&g);
}

#ifdef NEVER_FORWARDED
#define judge_arrival NULL
#else
static COLD verdict judge_arrival(const arrival *in, const evidence *all) {
    const call g = column_major_call(in);
    return judge(&g, all);
}
#endif

#ifdef BRISK_ROW_ONLY
#define ran_short_path_of_any NULL
#define is_forwardable NULL
#define serve NULL
#else
/* These return false if they have done nothing. Most exported functions have their own copy of the first. The
   second serves all other callers. */
#ifdef OWN_SHORT_PATH
INLINE bool ran_short_path(call as_given) { return ran_small(&as_given); }
static NOINLINE bool ran_short_path_of_any(const arrival *in) { return ran_short_path(decode_any(in)); }
#else
INLINE bool ran_if_good(call g) {
    return MAY_BE_SHORT(&g) && LIKELY(first_bad_argument(&g) == ARGUMENTS_OK) && ran_small(&g);
}
INLINE bool ran_short_path(call as_given) { return ran_if_good(as_column_major(as_given)); }
static NOINLINE bool ran_short_path_of_any(const arrival *in) { return ran_if_good(column_major_call(in)); }
#endif

/* The empty statements are as in first_bad_argument. */
INLINE bool is_trivial(const call *g) {
    ARGUMENTS(AS_EMPTINESS)
    return false;
}

static bool is_forwardable(const arrival *in) {
    const call g = column_major_call(in);
    return fault_in(&g) == ARGUMENTS_OK && !is_trivial(&g);
}

static route_id serve(const arrival *in, call_site *site) {
    const call g = column_major_call(in);
    return fault_in(&g) == ARGUMENTS_OK ? run(&g, site) : ROUTE_INVALID;
}
#endif

static const argument_facts facts[] = {ARGUMENTS(AS_FACTS)};
static const routine_row row = {QUOTE(BRISK_LETTER) QUOTE(ROUTINE),
                                ELEMENT_TYPE,
                                NAMES,
                                ARGUMENT_COUNT,
                                facts,
                                TRACE_SUFFIX,
                                invoke_fortran,
                                invoke_cblas,
                                shape,
                                describe,
                                judge_arrival,
                                HAS_SHORT_PATH ? ran_short_path_of_any : NULL,
                                is_forwardable,
                                serve};

#ifdef BRISK_ROW_ONLY
#include "interface/entry/registration.h"
#else
#include "interface/entry/functions.h"
#endif
