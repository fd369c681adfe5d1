/* The convolution kernels of one instruction set and real type. */
#include "kernel/generic/conv_kernels.h"

const conv_kernels KERNEL(conv) = {
    .lanes = LANES,
    .tile_vectors = CONV_VECTORS,
    .tile_cols = CONV_COLS(CONV_VECTORS),
    .pass = {[ALONG_FILTERS] = KERNEL(conv_along_filters),
             [ALONG_PIXELS] = KERNEL(conv_along_pixels),
             [ALONG_CHANNELS] = KERNEL(conv_along_channels)},
    .slide = KERNEL(conv_slide),
    .move = KERNEL(conv_move),
    .clear = KERNEL(conv_clear),
    .transforms = KERNEL(winograd_transforms),
    .multiply = KERNEL(winograd_multiply),
    .peaks = KERNEL(winograd_peaks),
    .judge = KERNEL(winograd_judge),
};
