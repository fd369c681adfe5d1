/* Times the cost model's best choices, on images of the real size that it allocates itself. */
#ifndef BRISK_CONV_MEASURE_H
#define BRISK_CONV_MEASURE_H

#include "driver/conv/request.h"

/* `fastest` holds the choice to beat, and gets the winner. Returns false if memory has run out. */
bool brisk_conv_measure(const conv_request *request, int threads, brisk_effort effort, conv_choice *fastest);

#endif
