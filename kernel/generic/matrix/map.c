/* The element functions in vectorised loops. Compiled for each instruction set and complex type, and serves
   that precision's real type too. A step takes VECTOR_REALS elements; complex ones are parted into a vector
   of real parts and one of imaginary parts. */
#include "kernel/generic/matrix/kernels.h"
#include "kernel/simd/lanes.h"

#include <math.h>

static NOINLINE vec by_lane(real (*function)(real), vec v) {
    for (int i = 0; i < VECTOR_REALS; i++)
        v[i] = function(v[i]);
    return v;
}

static NOINLINE vec by_lane_of_two(real (*function)(real, real), vec a, vec b) {
    for (int i = 0; i < VECTOR_REALS; i++)
        a[i] = function(a[i], b[i]);
    return a;
}

/* What the element functions need beside the vector layer; math.h has the contract. */
#define ELEMENT INLINE
#define CONVERT(v, type) __builtin_convertvector(v, type)
#define LIBRARY(name, v) by_lane(OF_PRECISION(name), v)
#define POWER(x, y) by_lane_of_two(OF_PRECISION(pow), x, y)
typedef vec_bits vec_mask;

#include "kernel/generic/matrix/elements.h"

typedef float floats __attribute__((vector_size(4 * VECTOR_REALS), aligned(1), may_alias));
typedef real_unsigned unaligned_unsigned __attribute__((aligned(1), may_alias));

typedef number element_function(number a, number b);

typedef struct {
    element_layout result, a, b;
} signature;

INLINE ptrdiff_t width(element_layout layout) { return bytes_of_layout(layout, REAL_BYTES); }

/* As bits, since the word may be an integer. */
INLINE vec repeated(const char *p) { return vec_of_unsigned(unsigned_splat(*(const unaligned_unsigned *)p)); }

INLINE number load(const char *p, element_layout layout) {
    if (layout == TWO_WORDS) {
        const vec low = vec_load(p), high = vec_load(p + VECTOR_BYTES);
        return complex_of(SHUFFLE(low, high, EVEN), SHUFFLE(low, high, ODD));
    }
    return real_of(layout == ONE_FLOAT ? CONVERT(*(const floats *)p, vec) : vec_load(p));
}

INLINE number load_operand(const map_operand *x, ptrdiff_t row, ptrdiff_t col, element_layout layout) {
    if (layout == NO_OPERAND)
        return real_of(vec_splat(0));
    const char *p = x->data + row * x->row_step;
    if (!x->repeats)
        return load(p + col * width(layout), layout);
    if (layout == ONE_FLOAT)
        return real_of(vec_splat(*(const float *)p));
    return complex_of(repeated(p), layout == TWO_WORDS ? repeated(p + REAL_BYTES) : vec_splat(0));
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

/* Rows narrower than a step are joined into pieces of about this many elements. A longer piece needs fewer
   calls, and more stack. */
enum { PIECE = 128, PIECE_BYTES = PIECE * 2 * REAL_BYTES };

INLINE void spread(char *to, const map_operand x, ptrdiff_t rows, ptrdiff_t cols, ptrdiff_t bytes) {
    for (ptrdiff_t row = 0; row < rows; row++)
        for (ptrdiff_t col = 0; col < cols; col++, to += bytes)
            memcpy(to, x.data + row * x.row_step + (x.repeats ? 0 : col * bytes), (size_t)bytes);
}

/* The piece's rows of an operand, from `first` on, as one row of at least a step. The buffer still holds the
   previous piece. */
static map_operand joined(char *buffer, map_operand x, ptrdiff_t first, const map_job *piece,
                          element_layout layout) {
    const ptrdiff_t bytes = width(layout);
    const bool is_short = piece->rows * piece->cols < VECTOR_REALS;
    if (layout == NO_OPERAND || (x.repeats && x.row_step == 0))
        return x;
    x.data += first * x.row_step;
    if (!is_short && !x.repeats && x.row_step == piece->cols * bytes)
        return x;
    if (is_short)
        memset(buffer, 0, 2 * VECTOR_BYTES);
    if (is_short || first == 0 || x.row_step != 0) {
        if (bytes == 4)
            spread(buffer, x, piece->rows, piece->cols, 4);
        else if (bytes == 8)
            spread(buffer, x, piece->rows, piece->cols, 8);
        else
            spread(buffer, x, piece->rows, piece->cols, 2 * REAL_BYTES);
    }
    return (map_operand){buffer, 0, false};
}

static NOINLINE void map_narrow_rows(const map_job *job, map_kernel *kernel, signature s) {
    _Alignas(CACHE_LINE) char a[PIECE_BYTES], b[PIECE_BYTES], last_step[2 * VECTOR_BYTES];
    const ptrdiff_t most_rows = job->rows * job->cols <= PIECE ? job->rows : PIECE / job->cols;
    for (ptrdiff_t row = 0; row < job->rows; row += most_rows) {
        const map_job piece = {.rows = smaller(most_rows, job->rows - row), .cols = job->cols};
        const ptrdiff_t count = piece.rows * piece.cols;
        char *results = job->result + row * job->cols * width(s.result);
        kernel(&(map_job){1, larger(count, VECTOR_REALS), count < VECTOR_REALS ? last_step : results,
                          joined(a, job->a, row, &piece, s.a), joined(b, job->b, row, &piece, s.b)});
        if (count < VECTOR_REALS)
            memcpy(results, last_step, (size_t)(count * width(s.result)));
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

FUNCTIONS_OF_ANY_PRECISION(DEFINE_MAP)

#if BRISK_REAL_BYTES == 8
FUNCTIONS_OF_DOUBLE_PRECISION(DEFINE_MAP)
#define LISTED_MAPS FUNCTIONS_OF_ANY_PRECISION(LIST_MAP) FUNCTIONS_OF_DOUBLE_PRECISION(LIST_MAP)
#else
#define LISTED_MAPS FUNCTIONS_OF_ANY_PRECISION(LIST_MAP)
#endif

const matrix_kernels KERNEL(matrix) = {
    {LISTED_MAPS}, KERNEL(matrix_maximum), KERNEL(matrix_nonzero), KERNEL(matrix_sort)};
