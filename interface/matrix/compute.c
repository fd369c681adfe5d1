/* Arithmetic: element by element, and linear algebra. */
#include "interface/matrix/call.h"

static bool stretches_to(ptrdiff_t side, ptrdiff_t other) { return side == other || side == 1; }

static bool broadcasts(const call *c) {
    const array *a = c->a, *b = c->b;
    return REQUIRE(c->context,
                   (stretches_to(a->rows, b->rows) || b->rows == 1) &&
                       (stretches_to(a->cols, b->cols) || b->cols == 1),
                   BRISK_BAD_SHAPE, "the shapes do not broadcast");
}

static brisk_matrix binary(const char *name, brisk_operator how, brisk_matrix a, brisk_matrix b) {
    call c = begin_with_two(name, a, b);
    if (broadcasts(&c))
        c.result = brisk_array_binary(c.context, how, c.a, c.b);
    return brisk_finish(&c);
}

brisk_matrix brisk_add(brisk_matrix a, brisk_matrix b) { return binary(__func__, BRISK_ADD, a, b); }
brisk_matrix brisk_subtract(brisk_matrix a, brisk_matrix b) { return binary(__func__, BRISK_SUBTRACT, a, b); }
brisk_matrix brisk_multiply(brisk_matrix a, brisk_matrix b) { return binary(__func__, BRISK_MULTIPLY, a, b); }
brisk_matrix brisk_divide(brisk_matrix a, brisk_matrix b) { return binary(__func__, BRISK_DIVIDE, a, b); }

brisk_matrix brisk_update(brisk_matrix target, brisk_operator how, brisk_matrix b) {
    call c = begin_with_two(__func__, target, b);
    c.result = *c.a;
    c.result.is_scalar = false; /* a target does not give way in precision */
    if (REQUIRE(c.context, (unsigned)how <= BRISK_ASSIGN, BRISK_BAD_ARGUMENT, "%d is not a brisk_operator",
                (int)how) &&
        REQUIRE(c.context, stretches_to(c.b->rows, c.a->rows) && stretches_to(c.b->cols, c.a->cols),
                BRISK_BAD_SHAPE, "the operand does not broadcast to the target") &&
        is_storable(&c, result_type(how, &c.result, c.b)))
        brisk_array_update(c.context, &c.result, how, c.b);
    return brisk_finish(&c);
}

static brisk_matrix unary(const char *name, unary_operation how, brisk_matrix a) {
    call c = begin_with(name, a);
    c.result = brisk_array_unary(c.context, how, c.a);
    return brisk_finish(&c);
}

brisk_matrix brisk_sin(brisk_matrix a) { return unary(__func__, UNARY_SIN, a); }
brisk_matrix brisk_cos(brisk_matrix a) { return unary(__func__, UNARY_COS, a); }
brisk_matrix brisk_sign(brisk_matrix a) { return unary(__func__, UNARY_SIGN, a); }
brisk_matrix brisk_conj(brisk_matrix a) { return unary(__func__, UNARY_CONJ, a); }
brisk_matrix brisk_abs(brisk_matrix a) { return unary(__func__, UNARY_ABS, a); }
brisk_matrix brisk_real(brisk_matrix a) { return unary(__func__, UNARY_REAL, a); }
brisk_matrix brisk_imag(brisk_matrix a) { return unary(__func__, UNARY_IMAG, a); }
brisk_matrix brisk_angle(brisk_matrix a) { return unary(__func__, UNARY_ANGLE, a); }
brisk_matrix brisk_nonzero_mask(brisk_matrix a) { return unary(__func__, UNARY_MASK, a); }

static brisk_matrix convert(call c, brisk_dtype type) {
    if (is_type(&c, type) && REQUIRE(c.context, is_complex(type) || !is_complex(c.a->type), BRISK_BAD_TYPE,
                                     "%s would lose the imaginary parts; use brisk_real", name_of_type(type)))
        c.result = type == c.a->type ? copy_of(c.context, c.a) : brisk_array_as(c.context, c.a, type);
    return brisk_finish(&c);
}

brisk_matrix brisk_astype(brisk_matrix a, brisk_dtype type) { return convert(begin_with(__func__, a), type); }

brisk_matrix brisk_to_complex(brisk_matrix a) {
    const call c = begin_with(__func__, a);
    return convert(c, complex_type(c.a->type));
}

brisk_matrix brisk_complex(brisk_matrix re, brisk_matrix im) {
    call c = begin_with_two(__func__, re, im);
    if (broadcasts(&c) &&
        REQUIRE(c.context, !is_complex(common_type(c.a, c.b)), BRISK_BAD_TYPE, "the parts must be real"))
        c.result = brisk_array_from_parts(c.context, c.a, c.b);
    return brisk_finish(&c);
}

static brisk_matrix multiply(call c, brisk_form a_form, brisk_form b_form) {
    const ptrdiff_t a_depth = a_form & BRISK_TRANSPOSED ? c.a->rows : c.a->cols;
    const ptrdiff_t b_depth = b_form & BRISK_TRANSPOSED ? c.b->cols : c.b->rows;
    if (REQUIRE(c.context, (unsigned)(a_form | b_form) <= BRISK_ADJOINT, BRISK_BAD_ARGUMENT,
                "%d and %d are not both a brisk_form", (int)a_form, (int)b_form) &&
        REQUIRE(c.context, a_depth == b_depth, BRISK_BAD_SHAPE, "the inner sizes, %td and %td, differ",
                a_depth, b_depth) &&
        REQUIRE(c.context, common_type(c.a, c.b) != BRISK_INT64, BRISK_BAD_TYPE,
                "integers have no matrix product; use brisk_astype"))
        c.result = brisk_array_product(c.context, c.a, a_form, c.b, b_form);
    return brisk_finish(&c);
}

brisk_matrix brisk_matmul(brisk_matrix a, brisk_matrix b) {
    return multiply(begin_with_two(__func__, a, b), BRISK_AS_IS, BRISK_AS_IS);
}

brisk_matrix brisk_product(brisk_matrix a, brisk_form a_form, brisk_matrix b, brisk_form b_form) {
    return multiply(begin_with_two(__func__, a, b), a_form, b_form);
}

brisk_matrix brisk_matrix_transpose(brisk_matrix a) {
    call c = begin_with(__func__, a);
    c.result = brisk_array_transpose(c.context, c.a);
    return brisk_finish(&c);
}

brisk_matrix brisk_solve(brisk_matrix a, brisk_matrix b) {
    call c = begin_with_two(__func__, a, b);
    if (REQUIRE(c.context, c.a->rows == c.a->cols, BRISK_BAD_SHAPE, "the matrix is not square") &&
        REQUIRE(c.context, c.a->rows == c.b->rows, BRISK_BAD_SHAPE,
                "the right-hand sides have another number of rows"))
        c.result = brisk_array_solve(c.context, c.a, c.b);
    return brisk_finish(&c);
}
