/* Which element function serves an operation, and in which type. */
#include "driver/matrix/operations.h"

#include <math.h>

/* A complex number to a whole power up to this is multiplied out, as in NumPy, so that i i is exactly -1. */
enum { MULTIPLIED_POWER = 99 };

/* One operation for each kind of type. Where `integer` is NO_FUNCTION, integers become float64 first. */
typedef struct {
    map_function integer, real, complex;
    bool gives_parts; /* a complex operand gives a real result */
} function_family;

#define NO_FUNCTION MAP_COUNT

static const function_family unary_families[] = {
    [UNARY_SIN] = {NO_FUNCTION, MAP_SIN, MAP_COMPLEX_SIN, false},
    [UNARY_COS] = {NO_FUNCTION, MAP_COS, MAP_COMPLEX_COS, false},
    [UNARY_SIGN] = {MAP_INTEGER_SIGN, MAP_SIGN, MAP_COMPLEX_SIGN, false},
    [UNARY_CONJ] = {MAP_COPY, MAP_COPY, MAP_COMPLEX_CONJ, false},
    [UNARY_ABS] = {MAP_INTEGER_ABS, MAP_ABS, MAP_COMPLEX_ABS, true},
    [UNARY_REAL] = {MAP_COPY, MAP_COPY, MAP_COMPLEX_REAL, true},
    [UNARY_IMAG] = {MAP_IMAG, MAP_IMAG, MAP_COMPLEX_IMAG, true},
    [UNARY_ANGLE] = {NO_FUNCTION, MAP_ANGLE, MAP_COMPLEX_ANGLE, true},
    [UNARY_MASK] = {MAP_INTEGER_MASK, MAP_MASK, MAP_COMPLEX_MASK, true},
};

static const function_family operator_families[] = {
    [BRISK_ADD] = {MAP_INTEGER_ADD, MAP_ADD, MAP_COMPLEX_ADD, false},
    [BRISK_SUBTRACT] = {MAP_INTEGER_SUBTRACT, MAP_SUBTRACT, MAP_COMPLEX_SUBTRACT, false},
    [BRISK_MULTIPLY] = {MAP_INTEGER_MULTIPLY, MAP_MULTIPLY, MAP_COMPLEX_MULTIPLY, false},
    [BRISK_DIVIDE] = {NO_FUNCTION, MAP_DIVIDE, MAP_COMPLEX_DIVIDE, false},
    [BRISK_ASSIGN] = {MAP_COPY, MAP_COPY, MAP_COMPLEX_COPY, false},
};

static map_function member(const function_family *family, brisk_dtype type) {
    return type == BRISK_INT64 ? family->integer : is_complex(type) ? family->complex : family->real;
}

static map_operand operand_of(const array *a) {
    return a ? (map_operand){a->data, a->rows == 1 ? 0 : row_bytes(a), a->cols == 1} : (map_operand){0};
}

static bool is_whole_or_single(const array *a, const array *target) {
    return !a || size_of(a) == 1 || size_of(a) == size_of(target);
}

void brisk_array_map(brisk_context *context, map_function function, const array *target, const array *a,
                     const array *b) {
    map_job job = {target->rows, target->cols, target->data, operand_of(a), operand_of(b)};
    if (is_whole_or_single(a, target) && is_whole_or_single(b, target)) { /* then all is one long row */
        job.rows = 1;
        job.cols = size_of(target);
        job.a.repeats = size_of(a) == 1;
        job.b.repeats = b && size_of(b) == 1;
    }
    if (size_of(target) > 0)
        (void)RUN(context, map, function, is_single(a->type) && function != MAP_FROM_FLOAT, &job);
}

array brisk_array_mapped(brisk_context *context, map_function function, brisk_dtype type, const array *a) {
    const array result = brisk_new_array(context, type, a->rows, a->cols);
    brisk_array_map(context, function, &result, a, NULL);
    return result;
}

/* Between real and integer types, by way of float64. */
static array convert_parts(brisk_context *context, array a, brisk_dtype type) {
    if (a.type == type)
        return a;
    if (a.type != BRISK_FLOAT64)
        a = brisk_array_mapped(context, a.type == BRISK_INT64 ? MAP_FROM_INTEGER : MAP_FROM_FLOAT,
                               BRISK_FLOAT64, &a);
    if (type != BRISK_FLOAT64)
        a = brisk_array_mapped(context, type == BRISK_INT64 ? MAP_TO_INTEGER : MAP_TO_FLOAT, type, &a);
    return a;
}

array brisk_array_as(brisk_context *context, const array *a, brisk_dtype type) {
    if (a->type == type)
        return *a;
    array parts = reshaped(*a, a->rows, is_complex(a->type) ? 2 * a->cols : a->cols);
    parts.type = part_type(a->type);
    parts = convert_parts(context, parts, part_type(type));
    if (is_complex(type) && !is_complex(a->type))
        return brisk_array_mapped(context, MAP_TO_COMPLEX, type, &parts);
    parts.type = type;
    return reshaped(parts, a->rows, a->cols);
}

array brisk_array_unary(brisk_context *context, unary_operation how, const array *a) {
    const function_family *family = &unary_families[how];
    const brisk_dtype type = family->integer == NO_FUNCTION ? inexact_type(a->type) : a->type;
    const array x = brisk_array_as(context, a, type);
    array result =
        brisk_array_mapped(context, member(family, type), family->gives_parts ? part_type(type) : type, &x);
    result.is_scalar = a->is_scalar;
    return result;
}

static array new_broadcast(brisk_context *context, brisk_dtype type, const array *a, const array *b) {
    array result =
        brisk_new_array(context, type, a->rows == 1 ? b->rows : a->rows, a->cols == 1 ? b->cols : a->cols);
    result.is_scalar = a->is_scalar && b->is_scalar;
    return result;
}

static void apply(brisk_context *context, const array *target, brisk_operator how, const array *a,
                  const array *b) {
    const array x = brisk_array_as(context, a, target->type), y = brisk_array_as(context, b, target->type);
    brisk_array_map(context, member(&operator_families[how], target->type), target, &x, &y);
}

array brisk_array_binary(brisk_context *context, brisk_operator how, const array *a, const array *b) {
    const array result = new_broadcast(context, result_type(how, a, b), a, b);
    if (is_sound(context))
        apply(context, &result, how, a, b);
    return result;
}

void brisk_array_update(brisk_context *context, const array *target, brisk_operator how, const array *b) {
    if (how != BRISK_ASSIGN && result_type(how, target, b) == target->type) {
        apply(context, target, how, target, b);
        return;
    }
    const array result = how == BRISK_ASSIGN ? *b : brisk_array_binary(context, how, target, b);
    const array rounded = brisk_array_as(context, &result, target->type);
    brisk_array_map(context, member(&operator_families[BRISK_ASSIGN], target->type), target, &rounded, NULL);
}

array brisk_array_from_parts(brisk_context *context, const array *re, const array *im) {
    const brisk_dtype type = inexact_type(elementwise_type(re, im));
    const array result = new_broadcast(context, complex_type(type), re, im);
    const array x = brisk_array_as(context, re, type), y = brisk_array_as(context, im, type);
    brisk_array_map(context, MAP_FROM_PARTS, &result, &x, &y);
    return result;
}

static array multiplied_out(brisk_context *context, const array *a, int power) {
    const array ones = brisk_array_filled(context, a->type, a->rows, a->cols, 1);
    if (power == 0)
        return ones;
    const array result = copy_of(context, a);
    const unsigned count = (unsigned)(power < 0 ? -power : power);
    for (int bit = 30 - __builtin_clz(count); bit >= 0; bit--) {
        brisk_array_map(context, MAP_COMPLEX_MULTIPLY, &result, &result, &result);
        if (count >> bit & 1)
            brisk_array_map(context, MAP_COMPLEX_MULTIPLY, &result, &result, a);
    }
    if (power < 0)
        brisk_array_map(context, MAP_COMPLEX_DIVIDE, &result, &ones, &result);
    return result;
}

array brisk_array_power(brisk_context *context, const array *a, double power) {
    const brisk_dtype type = inexact_type(a->type);
    if (is_complex(type) && fabs(power) <= (double)MULTIPLIED_POWER && power == (int)power)
        return multiplied_out(context, a, (int)power);
    const array base = brisk_array_as(context, a, type),
                result = brisk_new_array(context, type, a->rows, a->cols);
    const array exponent = brisk_array_filled(context, part_type(type), 1, 1, power);
    brisk_array_map(context, is_complex(type) ? MAP_COMPLEX_POWER : MAP_POWER, &result, &base, &exponent);
    return result;
}
