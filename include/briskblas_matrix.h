/* The matrix toolkit: dense row-major matrices from a pool, on the host or on a CUDA device.

       for (int step = 0; step < steps; step++) {
           brisk_matrix residual = brisk_subtract(b, brisk_matmul(a, x));
           brisk_update(x, BRISK_ADD, brisk_multiply(brisk_scalar(context, 0.1), residual));
           if (brisk_end_step(context) != BRISK_OK)
               return puts(brisk_context_message(context));
       }

   Link with -lbriskblas_matrix. This header is valid C11 and C++. A context and its matrices belong to one
   thread at a time, and different contexts are independent.

   The first failure sets the context's status and message. Until brisk_context_clear, every operation then
   does nothing, and returns a matrix that stands for the failure. Lifetimes still work.

   Results are new matrices that live until the end of the step, never views. Only brisk_update and
   brisk_insert change an operand. Indices start at 0, and a negative one is out of range. */
#ifndef BRISKBLAS_MATRIX_H
#define BRISKBLAS_MATRIX_H

#include "briskblas.h"

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Contexts ---- */

typedef struct brisk_context brisk_context;

typedef enum brisk_backend { BRISK_HOST = 0, BRISK_CUDA = 1 } brisk_backend;

/* Start from BRISK_CONTEXT_DESC_INIT. */
typedef struct brisk_context_desc {
    size_t size; /* of this struct, so that it can grow */
    brisk_backend backend;
    int keeps_times; /* nonzero for a table of time by operation; on CUDA, each one then waits for its end */
    size_t pool_cap; /* the most bytes that the pool may reserve; 0 for no cap */
    void *stream;    /* a cudaStream_t of the current device, which must outlive the context; NULL for a
                        stream of the context's own. The default stream is cudaStreamLegacy */
} brisk_context_desc;

#define BRISK_CONTEXT_DESC_INIT                                                                              \
    { sizeof(brisk_context_desc), BRISK_HOST, 0, 0, NULL }

/* A NULL desc gives the defaults. A CUDA context uses the thread's current device; without a device, a driver
   or the CUDA module, the status is BRISK_NO_DEVICE. On failure *context is NULL, and
   brisk_context_message(NULL) on this thread says why. */
BRISK_API brisk_status brisk_context_create(brisk_context **context, const brisk_context_desc *desc);

/* Frees all of its matrices too. Their handles must not be used again. NULL is fine. */
BRISK_API void brisk_context_destroy(brisk_context *context);

BRISK_API brisk_status brisk_context_status(const brisk_context *context);

/* The operation that failed, the shapes and types of its operands, and the reason. Without a failure it is
   "", or a doubt about the last file loaded. */
BRISK_API const char *brisk_context_message(const brisk_context *context);

/* Forgets the failure. Matrices made before it are as they were. */
BRISK_API void brisk_context_clear(brisk_context *context);

/* Waits until the device has done all that was asked, and returns the status. Reading a value needs no such
   call. */
BRISK_API brisk_status brisk_context_wait(brisk_context *context);

/* The cudaStream_t that the context works in, the caller's or its own; NULL on the host. */
BRISK_API void *brisk_context_stream(const brisk_context *context);

/* Later versions may add values. */
typedef enum brisk_pool_figure {
    BRISK_BYTES_RESERVED = 0, /* what the pool has from the system or the device: its size */
    BRISK_BYTES_IN_USE = 1,   /* the part of that in living matrices */
    BRISK_PEAK_BYTES = 2,     /* the most that was ever reserved */
    BRISK_ALLOCATIONS = 3     /* how often the pool has asked for memory */
} brisk_pool_figure;

BRISK_API size_t brisk_context_pool(const brisk_context *context, brisk_pool_figure figure);

/* Gives every idle block back to the system or the device. Living matrices stay as they are. */
BRISK_API void brisk_context_trim(brisk_context *context);

/* Row `index` of the table of times: returns the operation's name, or NULL after the last row. `calls` and
   `seconds` may be NULL. */
BRISK_API const char *brisk_context_times(const brisk_context *context, int index, int64_t *calls,
                                          double *seconds);

/* ---- Matrices and their lifetimes ---- */

/* A handle, passed by value. Its fields are private. Using one after its matrix's lifetime sets
   BRISK_EXPIRED, even when the memory has been reused. */
typedef struct brisk_matrix {
    struct brisk_matrix_record *record;
    uint64_t serial;
} brisk_matrix;

/* A complex element is its real part followed by its imaginary part, as in C and C++. */
typedef enum brisk_dtype {
    BRISK_FLOAT32 = 0,
    BRISK_FLOAT64 = 1,
    BRISK_COMPLEX64 = 2,
    BRISK_COMPLEX128 = 3,
    BRISK_INT64 = 4
} brisk_dtype;

typedef enum brisk_lifetime {
    BRISK_STEP = 0,       /* until brisk_end_step */
    BRISK_HELD = 1,       /* until brisk_release_held */
    BRISK_UNTIL_FREED = 2 /* until brisk_free */
} brisk_lifetime;

/* Moves the matrix to a lifetime, longer or shorter, and returns it. Nothing is copied. */
BRISK_API brisk_matrix brisk_keep(brisk_matrix a, brisk_lifetime lifetime);

/* Each returns its matrices to the pool. brisk_end_step also returns the status. brisk_free takes a matrix of
   any lifetime, and ignores a handle of zeros. */
BRISK_API brisk_status brisk_end_step(brisk_context *context);
BRISK_API void brisk_release_held(brisk_context *context);
BRISK_API void brisk_free(brisk_matrix a);

/* Without a living matrix, these give 0, 0, BRISK_FLOAT64 and NULL. brisk_data is the dense row-major
   storage; on CUDA it is device memory, for use in the context's stream. */
BRISK_API int64_t brisk_rows(brisk_matrix a);
BRISK_API int64_t brisk_cols(brisk_matrix a);
BRISK_API brisk_dtype brisk_type(brisk_matrix a);
BRISK_API void *brisk_data(brisk_matrix a);

/* The context that made the handle, also after a failure or the matrix's lifetime; NULL if none did. */
BRISK_API brisk_context *brisk_context_of(brisk_matrix a);

/* ---- Making and reading. A size may be 0. ---- */

BRISK_API brisk_matrix brisk_zeros(brisk_context *context, brisk_dtype type, int64_t rows, int64_t cols);
BRISK_API brisk_matrix brisk_ones(brisk_context *context, brisk_dtype type, int64_t rows, int64_t cols);
BRISK_API brisk_matrix brisk_identity(brisk_context *context, brisk_dtype type, int64_t size);

/* Both copy a dense row-major array, and are done with it when they return. brisk_to_host fails, and writes
   nothing, unless the matrix has that type and at most `capacity` elements. */
BRISK_API brisk_matrix brisk_from_host(brisk_context *context, brisk_dtype type, int64_t rows, int64_t cols,
                                       const void *values);
BRISK_API brisk_status brisk_to_host(brisk_matrix a, brisk_dtype type, void *values, int64_t capacity);

/* One element of a real or integer matrix; NaN on failure. For any other, use brisk_slice and brisk_to_host,
   or brisk_complex_item, which takes every type and gives NaNs on failure. */
BRISK_API double brisk_item(brisk_matrix a, int64_t row, int64_t col);
BRISK_API brisk_status brisk_complex_item(brisk_matrix a, int64_t row, int64_t col, double *re, double *im);

/* A 1 x 1 matrix that, like a Python number in NumPy, takes the precision of the other operand of an
   operation element by element. So does what such operations compute from scalars alone. As the target of an
   update, and in any other operation, it is an ordinary float64, complex128 or int64 matrix. */
BRISK_API brisk_matrix brisk_scalar(brisk_context *context, double value);
BRISK_API brisk_matrix brisk_complex_scalar(brisk_context *context, double re, double im);
BRISK_API brisk_matrix brisk_integer_scalar(brisk_context *context, int64_t value);

/* The square matrix with a row or column on its diagonal; or with that vector's elements raised to a power,
   for which integers become float64. */
BRISK_API brisk_matrix brisk_diag(brisk_matrix vector);
BRISK_API brisk_matrix brisk_diag_power(brisk_matrix vector, double power);

/* A copy in any type, but not from complex to real. Conversion to integers truncates, and gives INT64_MIN for
   NaN and for what does not fit. */
BRISK_API brisk_matrix brisk_astype(brisk_matrix a, brisk_dtype type);

/* ---- Element by element ----

   Shapes broadcast as in NumPy: a side of 1 is repeated to match the other operand. Types are promoted as in
   NumPy 2. Integers wrap around, and dividing them gives float64. */

BRISK_API brisk_matrix brisk_add(brisk_matrix a, brisk_matrix b);
BRISK_API brisk_matrix brisk_subtract(brisk_matrix a, brisk_matrix b);
BRISK_API brisk_matrix brisk_multiply(brisk_matrix a, brisk_matrix b);
BRISK_API brisk_matrix brisk_divide(brisk_matrix a, brisk_matrix b);

typedef enum brisk_operator {
    BRISK_ADD = 0,
    BRISK_SUBTRACT = 1,
    BRISK_MULTIPLY = 2,
    BRISK_DIVIDE = 3,
    BRISK_ASSIGN = 4
} brisk_operator;

/* target += b, and so on; returns the target. It keeps its shape, type and lifetime, so the result may be
   rounded, but may not go from complex to real or from real to integer. */
BRISK_API brisk_matrix brisk_update(brisk_matrix target, brisk_operator how, brisk_matrix b);

BRISK_API brisk_matrix brisk_sin(brisk_matrix a);
BRISK_API brisk_matrix brisk_cos(brisk_matrix a);
BRISK_API brisk_matrix brisk_sign(brisk_matrix a); /* of a complex z: z / |z|, or 0 */
BRISK_API brisk_matrix brisk_conj(brisk_matrix a);

/* Of a complex matrix, these give a real one of the same precision. */
BRISK_API brisk_matrix brisk_abs(brisk_matrix a);
BRISK_API brisk_matrix brisk_real(brisk_matrix a);
BRISK_API brisk_matrix brisk_imag(brisk_matrix a);
BRISK_API brisk_matrix brisk_angle(brisk_matrix a);        /* in radians, from -pi to pi */
BRISK_API brisk_matrix brisk_nonzero_mask(brisk_matrix a); /* 0 for a zero, else 1, for NaN too */

BRISK_API brisk_matrix brisk_to_complex(brisk_matrix a);
BRISK_API brisk_matrix brisk_complex(brisk_matrix re, brisk_matrix im); /* the parts broadcast */

/* ---- Linear algebra ---- */

typedef enum brisk_form {
    BRISK_AS_IS = 0,
    BRISK_TRANSPOSED = 1,
    BRISK_CONJUGATED = 2,
    BRISK_ADJOINT = 3 /* both */
} brisk_form;

/* A B, and the same with either factor in another form. At least one factor is not of integers. */
BRISK_API brisk_matrix brisk_matmul(brisk_matrix a, brisk_matrix b);
BRISK_API brisk_matrix brisk_product(brisk_matrix a, brisk_form a_form, brisk_matrix b, brisk_form b_form);

BRISK_API brisk_matrix brisk_matrix_transpose(brisk_matrix a);

/* The X of A X = B, for a square A and any number of columns in B. As in NumPy, A is BRISK_SINGULAR when
   elimination with partial pivoting meets a pivot of exactly 0. */
BRISK_API brisk_matrix brisk_solve(brisk_matrix a, brisk_matrix b);

/* ---- Parts and order ---- */

/* a[row_start:row_stop, col_start:col_stop], which must lie within the matrix. */
BRISK_API brisk_matrix brisk_slice(brisk_matrix a, int64_t row_start, int64_t row_stop, int64_t col_start,
                                   int64_t col_stop);

/* Overwrites the part of the target whose corner is (row, col), and returns the target. Types are as for
   brisk_update. */
BRISK_API brisk_matrix brisk_insert(brisk_matrix target, int64_t row, int64_t col, brisk_matrix block);

/* Axis 0 puts b below a, and axis 1 to its right. */
BRISK_API brisk_matrix brisk_concatenate(brisk_matrix a, brisk_matrix b, int axis);

/* Indices are BRISK_INT64. brisk_take counts elements row by row, and its result has the shape of the
   indices. brisk_take_rows takes a row or column of indices. */
BRISK_API brisk_matrix brisk_take(brisk_matrix a, brisk_matrix indices);
BRISK_API brisk_matrix brisk_take_rows(brisk_matrix a, brisk_matrix indices);

/* The column of ascending indices, as brisk_take counts them, of the elements that are not zero. */
BRISK_API brisk_matrix brisk_nonzero(brisk_matrix a);

/* Axis 0 sorts each column, and axis 1 each row: ascending, with NaN last. Not for complex types. */
BRISK_API brisk_matrix brisk_sort(brisk_matrix a, int axis);

/* 1 x 1 matrices: the greatest element, which complex types lack, and the greatest magnitude. Any NaN gives
   NaN. An empty matrix is an error. */
BRISK_API brisk_matrix brisk_max(brisk_matrix a);
BRISK_API brisk_matrix brisk_max_abs(brisk_matrix a);

/* ---- Text. The locale changes nothing. ---- */

#define BRISK_MAX_CSV_BYTES ((int64_t)1 << 30)

/* Reads a table of numbers, parted by commas, semicolons, tabs or spaces, with or without a header and row
   labels. A ragged or ambiguous file is BRISK_BAD_FORMAT, with its line and column in the message. A first
   line of 0,1,2 over decimals is loaded as a row, and the context's message says that it may be pandas'
   header. */
BRISK_API brisk_matrix brisk_load_csv(brisk_context *context, const char *path, brisk_dtype type);

#define BRISK_GUESS_HEADER (-1)

/* Start from BRISK_CSV_DESC_INIT, which guesses both. */
typedef struct brisk_csv_desc {
    size_t size;      /* of this struct, so that it can grow */
    int header_lines; /* how many lines come before the numbers, not counting comments and empty lines */
    int delimiter;    /* such as ',' or '\t'; ' ' for any run of blanks; 0 to guess */
} brisk_csv_desc;

#define BRISK_CSV_DESC_INIT                                                                                  \
    { sizeof(brisk_csv_desc), BRISK_GUESS_HEADER, 0 }

/* The same, for a caller who knows the file's header or delimiter. A NULL desc gives the defaults. */
BRISK_API brisk_matrix brisk_load_csv_as(brisk_context *context, const char *path, brisk_dtype type,
                                         const brisk_csv_desc *desc);

/* Writes commas, no header, and complex numbers as (1-2j). Loading it in the same type gives the same
   values. The old file stays until the new one is whole. */
BRISK_API brisk_status brisk_save_csv(brisk_matrix a, const char *path);

/* Writes the shape, the type and aligned columns, for people. */
BRISK_API brisk_status brisk_print(brisk_matrix a, FILE *stream);

#ifdef __cplusplus
}
#endif

#endif
