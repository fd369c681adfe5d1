/* Convolutions with their operands, and a plain loop to compare with. */
#ifndef TEST_CONVOLUTION_H
#define TEST_CONVOLUTION_H

#include "elements.h"
#include "harness.h"

#include <briskblas.h>

typedef enum {
    SMALL_INTEGERS, /* on which every algorithm but Winograd's 4x4 and 6x6 is exact */
    ZERO_MEAN,      /* uniform from -1 to 1 */
    ALL_POSITIVE,   /* uniform from 0 to 1 */
} data_kind;

typedef struct {
    char type; /* s or d */
    brisk_conv2d_desc desc;
    int64_t out_height, out_width;
    size_t inputs, outputs;
    void *input, *weights, *bias;
    double *expected; /* set by compute_expected */
} convolution;

#define FOR_EACH_REAL_TYPE(type) for ((type) = 's'; (type) != 0; (type) = (type) == 's' ? 'd' : 0)
#define FOR_EACH_LAYOUT(layout) for ((layout) = BRISK_NCHW; (layout) <= BRISK_NHWC; (layout)++)
#define FOR_EACH_ALGORITHM(a) for ((a) = BRISK_CONV_AUTO; (a) <= BRISK_CONV_WINOGRAD_6X6; (a)++)

/* Square images and kernels, padded to keep their size. */
brisk_conv2d_desc square_desc(brisk_layout layout, int channels, int size, int filters, int kernel);

convolution make_convolution(char type, brisk_conv2d_desc desc, data_kind kind, bool has_bias);
void compute_expected(convolution *c);
void free_convolution(convolution *c);

size_t input_index(const convolution *c, int64_t image, int64_t channel, int64_t row, int64_t col);
/* Pixels are counted along the rows, and through the batch. */
size_t output_index(const convolution *c, int64_t pixel, int64_t filter);
bool applies(brisk_conv_algorithm algorithm, const brisk_conv2d_desc *desc);
bool is_winograd(brisk_conv_algorithm algorithm);

brisk_status plan_convolution(brisk_conv_plan **plan, const convolution *c, brisk_effort effort);
brisk_status execute_convolution(const brisk_conv_plan *plan, const convolution *c, const void *input,
                                 void *output);
const char *conv_plan_text(const brisk_conv_plan *plan);

/* Executes a plan, or without one the one-call form, on operands that touch an unmapped page at their start
   or end. The result lasts until the next call. */
const void *run_guarded(const brisk_conv_plan *plan, const convolution *c);

/* Errors as shares of the root mean square of the finite expected outputs. An output that is not finite must
   be as expected, or the errors are infinite. */
typedef struct {
    double largest, typical;
} conv_error;
conv_error error_of(const convolution *c, const void *output);

/* Fails the test if the largest error is above `bound`. */
void expect_within(const convolution *c, const brisk_conv_plan *plan, const void *output, double bound);

/* Wisdom that gives this convolution those values, on up to four threads. It lasts until the next call. */
const char *conv_wisdom(const convolution *c, const char *values);

/* A plan from such wisdom; NULL if it was not taken. */
brisk_conv_plan *plan_with_blocks(const convolution *c, int method, int pixels, int filters, int shares);

#endif
