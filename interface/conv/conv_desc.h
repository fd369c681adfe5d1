/* Checks the description of a convolution, and turns it into the driver's request. */
#ifndef BRISK_CONV_DESC_H
#define BRISK_CONV_DESC_H

#include "driver/conv/request.h"

/* Sets all but the weights and the bias. */
brisk_status brisk_read_conv_desc(conv_request *request, element_type type, const brisk_conv2d_desc *desc);

#endif
