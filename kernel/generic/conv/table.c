/* The convolution kernels of one instruction set and real type. */
/* Built for: real types. */
#include "kernel/generic/conv/kernels.h"

static void along_filters(const conv_pass *p) { NARROWEST(conv_along_filters, p->width * REAL_BYTES)(p); }
static void planes(const conv_planes *p) { NARROWEST(conv_planes, p->x.outputs * REAL_BYTES)(p); }

const conv_kernels KERNEL(conv) = {
    .lanes = LANES,
    .tile_vectors = CONV_VECTORS,
    .tile_cols = CONV_COLS(CONV_VECTORS),
    .doubles_tiles = DOUBLES_TILES,
    .pass = {[ALONG_FILTERS] = along_filters,
             [ALONG_PIXELS] = KERNEL(conv_along_pixels),
             [ALONG_CHANNELS] = KERNEL(conv_along_channels)},
    .slide = KERNEL(conv_slide),
    .planes = planes,
    .move = KERNEL(conv_move),
    .clear = KERNEL(conv_clear),
    .transforms = KERNEL(winograd_transforms),
    .multiply = KERNEL(winograd_multiply),
    .peaks = KERNEL(winograd_peaks),
    .judge = KERNEL(winograd_judge),
};
