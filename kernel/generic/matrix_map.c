/* The element functions in vectorised loops. Compiled for each instruction set and complex type, and serves
   that precision's real type too. A step takes VECTOR_REALS elements; complex ones are parted into a vector
   of real parts and one of imaginary parts. */
#include "kernel/generic/matrix_lanes.h"

#include "kernel/generic/matrix_elements.h"
#include "kernel/generic/variants.h"
#include "kernel/matrix.h"

// clang-format off
#if BRISK_VECTOR_BYTES / BRISK_REAL_BYTES == 2
#define EACH_LANE(f) f(0), f(1)
#elif BRISK_VECTOR_BYTES / BRISK_REAL_BYTES == 4
#define EACH_LANE(f) f(0), f(1), f(2), f(3)
#elif BRISK_VECTOR_BYTES / BRISK_REAL_BYTES == 8
#define EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#else
#define EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), \
                     f(8), f(9), f(10), f(11), f(12), f(13), f(14), f(15)
#endif
// clang-format on

/* Lane i of the result is lane f(i) of a and b, laid end to end. */
#ifdef __clang__
#define SHUFFLE(a, b, f) __builtin_shufflevector(a, b, EACH_LANE(f))
#else
#define SHUFFLE(a, b, f) __builtin_shuffle(a, b, (vec_bits){EACH_LANE(f)})
#endif
#define EVEN(i) (2 * (i))
#define ODD(i) (2 * (i) + 1)
#define ZIP_LOW(i) ((i) / 2 + (i) % 2 * VECTOR_REALS)
#define ZIP_HIGH(i) (ZIP_LOW(i) + VECTOR_REALS / 2)

typedef float floats __attribute__((vector_size(4 * VECTOR_REALS), aligned(1), may_alias));
typedef word unaligned_word __attribute__((aligned(1), may_alias));

typedef number element_function(number a, number b);

typedef struct {
    element_layout result, a, b;
} signature;

INLINE ptrdiff_t width(element_layout layout) { return bytes_of_layout(layout, REAL_BYTES); }

/* As bits, since the word may be an integer. */
INLINE reals repeated(const char *p) { return reals_of(every_word(*(const unaligned_word *)p)); }

INLINE number load(const char *p, element_layout layout) {
    if (layout == TWO_WORDS) {
        const vec low = vec_load(p), high = vec_load(p + VECTOR_BYTES);
        return complex_of(SHUFFLE(low, high, EVEN), SHUFFLE(low, high, ODD));
    }
    return real_of(layout == ONE_FLOAT ? CONVERT(*(const floats *)p, reals) : vec_load(p));
}

INLINE number load_operand(const map_operand *x, ptrdiff_t row, ptrdiff_t col, element_layout layout) {
    if (layout == NO_OPERAND)
        return real_of(every(0));
    const char *p = x->data + row * x->row_step;
    if (!x->repeats)
        return load(p + col * width(layout), layout);
    if (layout == ONE_FLOAT)
        return real_of(every(*(const float *)p));
    return complex_of(repeated(p), layout == TWO_WORDS ? repeated(p + REAL_BYTES) : every(0));
}

INLINE void store(char *p, number x, element_layout layout) {
    if (layout == TWO_WORDS) {
        vec_store(p, SHUFFLE(x.re, x.im, ZIP_LOW));
        vec_store(p + VECTOR_BYTES, SHUFFLE(x.re, x.im, ZIP_HIGH));
    } else if (layout == ONE_FLOAT) {
        *(floats *)p = CONVERT(x.re, floats);
    } else {
        vec_store(p, x.re);
    }
}

/* The last step of a row moves back to end with it. Each step loads for the next before it stores, so that
   the overlap is right in place too. */
INLINE void map_wide_rows(const map_job job, element_function *function, signature s) {
    const ptrdiff_t last = job.cols - VECTOR_REALS;
    for (ptrdiff_t row = 0; row < job.rows; row++) {
        char *results = job.result + row * job.cols * width(s.result);
        number a = load_operand(&job.a, row, 0, s.a), b = load_operand(&job.b, row, 0, s.b);
        for (ptrdiff_t col = 0;;) {
            const number result = function(a, b);
            const ptrdiff_t next = smaller(col + VECTOR_REALS, last);
            a = load_operand(&job.a, row, next, s.a);
            b = load_operand(&job.b, row, next, s.b);
            store(results + col * width(s.result), result, s.result);
            if (col == last)
                break;
            col = next;
        }
    }
}

/* Rows that go through the stack together: few enough to stay in L1. */
enum { NARROW_ROWS = 16, NARROW_BYTES = NARROW_ROWS * 2 * VECTOR_BYTES };

/* Lays rows of an operand end to end, and pads them with zeros to a whole step. */
static map_operand flattened(char *to, const map_operand *x, ptrdiff_t first, const map_job *part,
                             element_layout layout) {
    const ptrdiff_t bytes = width(layout);
    const map_operand flat = {to, 0, false};
    if (layout == NO_OPERAND)
        return flat;
    memset(to, 0, 2 * VECTOR_BYTES);
    for (ptrdiff_t row = 0; row < part->rows; row++, to += part->cols * bytes) {
        const char *from = x->data + (first + row) * x->row_step;
        brisk_copy_lines(&(copy_job){to, from, bytes, x->repeats ? 0 : bytes, part->cols, bytes});
    }
    return flat;
}

static NOINLINE void map_narrow_rows(const map_job *job, map_kernel *kernel, signature s) {
    _Alignas(CACHE_LINE) char a[NARROW_BYTES], b[NARROW_BYTES], results[NARROW_BYTES];
    const ptrdiff_t row_bytes = job->cols * width(s.result);
    for (ptrdiff_t row = 0; row < job->rows; row += NARROW_ROWS) {
        const map_job part = {.rows = smaller(NARROW_ROWS, job->rows - row), .cols = job->cols};
        kernel(&(map_job){1, larger(part.rows * part.cols, VECTOR_REALS), results,
                          flattened(a, &job->a, row, &part, s.a), flattened(b, &job->b, row, &part, s.b)});
        memcpy(job->result + row * row_bytes, results, (size_t)(part.rows * row_bytes));
    }
}

#define DEFINE_MAP(constant, function, result, a, b)                                                         \
    static void run_##constant(const map_job *job) {                                                         \
        if (job->cols < VECTOR_REALS)                                                                        \
            map_narrow_rows(job, run_##constant, (signature){result, a, b});                                 \
        else                                                                                                 \
            map_wide_rows(*job, function, (signature){result, a, b});                                        \
    }
#define LIST_MAP(constant, function, result, a, b) [constant] = run_##constant,

/* Meeting an element twice does not change a maximum. */
INLINE void find_maximum(char *result, const char *from, ptrdiff_t count, element_function *greater) {
    number best = real_of(repeated(from));
    ptrdiff_t i = 0;
    for (; i + VECTOR_REALS <= count; i += VECTOR_REALS)
        best = greater(best, load(from + i * REAL_BYTES, ONE_WORD));
    for (; i < count; i++)
        best = greater(best, real_of(repeated(from + i * REAL_BYTES)));
    const words lanes = words_of(best.re);
    for (int lane = 1; lane < VECTOR_REALS; lane++)
        best = greater(best, real_of(reals_of(every_word(lanes[lane]))));
    *(unaligned_word *)result = words_of(best.re)[0];
}

static void find_real_maximum(char *result, const char *from, ptrdiff_t count) {
    find_maximum(result, from, count, real_maximum);
}

FUNCTIONS_OF_ANY_PRECISION(DEFINE_MAP)

#if BRISK_REAL_BYTES == 8
FUNCTIONS_OF_DOUBLE_PRECISION(DEFINE_MAP)

static void find_integer_maximum(char *result, const char *from, ptrdiff_t count) {
    find_maximum(result, from, count, integer_maximum);
}

const matrix_kernels KERNEL(matrix) = {
    {FUNCTIONS_OF_ANY_PRECISION(LIST_MAP) FUNCTIONS_OF_DOUBLE_PRECISION(LIST_MAP)},
    find_real_maximum,
    find_integer_maximum};
#else
const matrix_kernels KERNEL(matrix) = {{FUNCTIONS_OF_ANY_PRECISION(LIST_MAP)}, find_real_maximum, NULL};
#endif
