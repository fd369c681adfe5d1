/* Ranks the methods and blocks for a convolution by the cost model. */
#ifndef BRISK_CONV_CHOICE_H
#define BRISK_CONV_CHOICE_H

#include "driver/conv/request.h"

enum { MOST_CONV_CANDIDATES = 32 };

/* Lists up to `most` different choices, cheapest first, and returns their number: 0 if the request allows no
   method. Each method's best comes before any method's second. The first one's method does not depend on
   `threads`, so neither does the rounding of the results. */
int brisk_conv_rank(const conv_request *request, int threads, conv_choice *choices, int most);

#endif
