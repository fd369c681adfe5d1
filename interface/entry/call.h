/* The first half of the template that turns a row into a routine; entries.h is the second. From the row,
   ARGUMENTS(X), it makes

     call                         a struct with a field for each argument: an unsigned for a flag, a ptrdiff_t
                                  for an integer, and the address of a scalar or an array
     AT_name                      the index of each argument
     decode(arrival)              the call, as the caller gave it
     is_query(call)               whether it only asks for the size of its workspace
     first_bad_argument(call)     a position, or ARGUMENTS_OK
     describe_operands(call, o)

   arguments.h lists the kinds. A macro PREFIX_KIND says what one of these does for a kind of argument, and
   PREFIX_CLASS what it does for all kinds that are passed in the same way. */
#include "interface/entry/blas.h"
#include "interface/entry/row.h"

// clang-format off
#define CLASS_OF_CBLAS_LAYOUT  CBLAS_FLAG
#define CLASS_OF_LAYOUT        FLAG
#define CLASS_OF_OP            FLAG
#define CLASS_OF_UPLO          FLAG
#define CLASS_OF_SIDE          FLAG
#define CLASS_OF_NORM          FLAG
#define CLASS_OF_ANY_NORM      FLAG
#define CLASS_OF_TRANSPOSE     FLAG
#define CLASS_OF_ADJOINT       FLAG
#define CLASS_OF_JOB           FLAG
#define CLASS_OF_TRIDIAGONAL_JOB FLAG
#define CLASS_OF_SVD_JOB       FLAG
#define CLASS_OF_DIAG          FLAG
#define CLASS_OF_SIZE          SIZE
#define CLASS_OF_LEADING       STEP
#define CLASS_OF_LOOSE_LEADING STEP
#define CLASS_OF_NEW_LEADING   STEP
#define CLASS_OF_WORK_SIZE     STEP
#define CLASS_OF_INCREMENT     STEP
#define CLASS_OF_SCALAR        SCALAR
#define CLASS_OF_BETA          SCALAR
#define CLASS_OF_REAL_SCALAR   REAL
#define CLASS_OF_REAL_BETA     REAL
#define CLASS_OF_GIVEN_NORM    REAL
#define CLASS_OF_INPUT         ARRAY
#define CLASS_OF_GIVEN_PIVOTS  ARRAY
#define CLASS_OF_WORK          ARRAY
#define CLASS_OF_REAL_WORK     ARRAY
#define CLASS_OF_INTEGER_WORK  ARRAY
#define CLASS_OF_OUTPUT        ARRAY
#define CLASS_OF_UPDATED       ARRAY
#define CLASS_OF_REAL_OUTPUT   ARRAY
#define CLASS_OF_REAL_UPDATED  ARRAY
#define CLASS_OF_PIVOTS        ARRAY
#define CLASS_OF_RESULT        RESULT
#define CLASS_OF_INFO          INFO
#define BY_CLASS(prefix, kind) JOIN(prefix, _, CLASS_OF_##kind)

#define FIELD_CBLAS_FLAG unsigned
#define FIELD_FLAG       unsigned
#define FIELD_SIZE       ptrdiff_t
#define FIELD_STEP       ptrdiff_t
#define FIELD_SCALAR     const void *
#define FIELD_REAL       const void *
#define FIELD_ARRAY      char *
#define FIELD_INFO       char *
#define FIELD_RESULT     char *

#define READ_CBLAS_FLAG(kind, x) (in.is_fortran ? COLUMN_MAJOR : flag_of_cblas(kind, (int)(x).word))
#define READ_FLAG(kind, x) \
    (in.is_fortran ? flag_of_letter(kind, *(const char *)(x).pointer) : flag_of_cblas(kind, (int)(x).word))
#define READ_SIZE(kind, x) \
    (in.is_fortran ? integer_at((x).pointer, 0, in.is_wide) : word_value((x).word, in.is_wide))
#define READ_STEP              READ_SIZE
#define READ_SCALAR(kind, x)   (in.is_fortran || IS_COMPLEX ? (x).pointer : &(x))
#define READ_REAL(kind, x)     (in.is_fortran ? (x).pointer : &(x))
#define READ_ARRAY(kind, x)    (char *)(x).pointer
#define READ_INFO              READ_ARRAY
#define READ_RESULT            READ_ARRAY

/* Declares name_extents for an array. */
#define EXTENTS_CBLAS_FLAG(...)
#define EXTENTS_FLAG(...)
#define EXTENTS_SIZE(...)
#define EXTENTS_STEP(...)
#define EXTENTS_SCALAR(name, ...) EXTENTS_ARRAY(name, 1, 1)
#define EXTENTS_REAL              EXTENTS_SCALAR
#define EXTENTS_INFO(name, ...)   EXTENTS_ARRAY(name, 1, 1)
#define EXTENTS_RESULT            EXTENTS_ARRAY
#define EXTENTS_ARRAY(name, ...)  __attribute__((unused)) const extents name##_extents = {.rows = __VA_ARGS__};

#define IS_BAD_CBLAS_FLAG(kind, name, ...)      (name) >= spelling_of(KIND_##kind).count
#define IS_BAD_FLAG                             IS_BAD_CBLAS_FLAG
#define IS_BAD_SIZE(kind, name, ...)            (name) < 0 || (__VA_ARGS__ + 0)
#define IS_BAD_STEP(kind, name, ...)            IS_BAD_##kind(name, __VA_ARGS__)
#define IS_BAD_LEADING(name, array)             (name) < larger(array##_extents.rows, 1)
#define IS_BAD_LOOSE_LEADING(name, array, least) (name) < (least)
#define IS_BAD_NEW_LEADING                      IS_BAD_LOOSE_LEADING
#define IS_BAD_WORK_SIZE(name, array, least)    (name) < (least) && !is_query(g)
#define IS_BAD_INCREMENT(name, array)           (name) == 0
#define IS_BAD_SCALAR(...)                      false
#define IS_BAD_REAL(kind, name, ...) \
    KIND_##kind == KIND_GIVEN_NORM && __builtin_isless(real_at(name), (real)0)
#define IS_BAD_ARRAY(...)                       false
#define IS_BAD_INFO(...)                        false
#define IS_BAD_RESULT(...)                      false

/* A step comes after its array. */
#define DESCRIBE_CBLAS_FLAG(...)
#define DESCRIBE_FLAG(...)
#define DESCRIBE_SIZE(...)
#define DESCRIBE_STEP(kind, name, array, ...) give_step(&operands[AT_##array].view, KIND_##kind, name);
#define DESCRIBE_ARRAY(kind, name, ...) operands[AT_##name] = operand_of(KIND_##kind, name, name##_extents, g);
#define DESCRIBE_SCALAR DESCRIBE_ARRAY
#define DESCRIBE_REAL   DESCRIBE_ARRAY
#define DESCRIBE_INFO   DESCRIBE_ARRAY
#define DESCRIBE_RESULT DESCRIBE_ARRAY

#define AS_INDEX(kind, name, ...)       AT_##name,
#define AS_FIELD(kind, name, ...)       BY_CLASS(FIELD, kind) name;
#define AS_DECODED(kind, name, ...)     .name = BY_CLASS(READ, kind)(KIND_##kind, in.given[AT_##name]),
#define AS_LOCAL(kind, name, ...)       __attribute__((unused)) BY_CLASS(FIELD, kind) const name = g->name;
#define AS_EXTENTS(kind, name, ...)     BY_CLASS(EXTENTS, kind)(name, __VA_ARGS__)
#define AS_DESCRIPTION(kind, name, ...) BY_CLASS(DESCRIBE, kind)(kind, name, __VA_ARGS__)
#define AS_QUERY(kind, name, ...)       || (KIND_##kind == KIND_WORK_SIZE && (ptrdiff_t)g->name == WORKSPACE_QUERY)
#define AS_CBLAS_ONLY(kind, ...)        || KIND_##kind == KIND_CBLAS_LAYOUT
/* The empty statement keeps each check one comparison and one branch: merged, they take twice as long. */
#define AS_CHECK(kind, name, ...) \
    if (!LIKELY(!(BY_CLASS(IS_BAD, kind)(kind, name, __VA_ARGS__)))) return AT_##name + FIRST_POSITION; \
    __asm__ volatile("");
// clang-format on

enum { ARGUMENTS(AS_INDEX) ARGUMENT_COUNT };
_Static_assert((int)ARGUMENT_COUNT <= MOST_ARGUMENTS, "the general path has room for the arguments");

/* Positions are those in the Fortran routine, so CBLAS's layout is at 0. */
enum { FIRST_POSITION = !(0 ARGUMENTS(AS_CBLAS_ONLY)) };

typedef struct {
    ARGUMENTS(AS_FIELD)
    bool is_wide; /* the caller's integers have 64 bits */
} call;

INLINE call decode(arrival in) { return (call){ARGUMENTS(AS_DECODED).is_wide = in.is_wide}; }

typedef struct {
    ptrdiff_t rows, cols;
    unsigned part;
} extents;

INLINE bool is_query(__attribute__((unused)) const call *g) { return false ARGUMENTS(AS_QUERY); }

INLINE int first_bad_argument(const call *g) {
    ARGUMENTS(AS_LOCAL)
    ARGUMENTS(AS_EXTENTS)
    ARGUMENTS(AS_CHECK)
    return ARGUMENTS_OK;
}

INLINE operand operand_of(argument_kind kind, const void *data, extents e, const call *g) {
    const ptrdiff_t bytes = !holds_integers(kind) ? bytes_of(type_of_argument(kind, ELEMENT_TYPE))
                            : g->is_wide          ? 8
                                                  : 4;
    return (operand){{(char *)data, e.rows, e.cols, bytes, 0}, e.part, bytes};
}

/* In unsigned arithmetic, since the arguments may be bad. */
INLINE void give_step(matrix_view *v, argument_kind kind, ptrdiff_t step) {
    const size_t bytes = (size_t)step * ELEMENT_BYTES;
    if (kind == KIND_WORK_SIZE)
        v->rows = larger(step, 0);
    else if (kind != KIND_NEW_LEADING)
        *(kind == KIND_INCREMENT ? &v->down : &v->across) = (ptrdiff_t)bytes;
    if (kind == KIND_INCREMENT && step < 0 && v->rows > 0)
        v->data = (char *)((uintptr_t)v->data - (size_t)(v->rows - 1) * bytes);
}

INLINE void describe_operands(const call *g, operand *operands) {
    ARGUMENTS(AS_LOCAL)
    ARGUMENTS(AS_EXTENTS)
    ARGUMENTS(AS_DESCRIPTION)
}

/* For a row-major call's change to column-major. */
#define EXCHANGE(x, y)                                                                                       \
    do {                                                                                                     \
        const __typeof__(x) kept = (x);                                                                      \
        (x) = (y);                                                                                           \
        (y) = kept;                                                                                          \
    } while (0)
