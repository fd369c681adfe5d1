#include "driver/conv/filters.h"

#include <float.h>
#include <math.h>

/* A whole filter is in multiples of one over this. That covers the usual scales of Sobel's, Scharr's and the
   binomial filter. A finer unit would also slow quantised networks down. */
static double finest_unit_of(const conv_problem *p) { return p->x.taps == 3 ? 32 : 256; }

static double magnitude_at(const conv_problem *p, const char *weights, ptrdiff_t i) {
    return __builtin_fabs(p->type == TYPE_S ? ((const float *)weights)[i] : ((const double *)weights)[i]);
}

/* Several running sums let the additions overlap, and each is short enough to round little. */
enum { SUMS = 16, MOST_SUMMED = SUMS * 64 };

static double sum_of_floats(const float *weights, ptrdiff_t count) {
    float sums[SUMS] = {0};
    for (ptrdiff_t i = 0; i < count; i += SUMS) {
        UNROLL
        for (int j = 0; j < SUMS; j++)
            sums[j] += __builtin_fabsf(weights[i + j]);
    }
    double sum = 0;
    for (int j = 0; j < SUMS; j++)
        sum += sums[j];
    return sum;
}

/* The three transforms together multiply a magnitude by less than `growth`. */
double brisk_finite_ceiling(const conv_problem *p, const char *weights) {
    const double growth = 0x1p24, room = (p->type == TYPE_S ? FLT_MAX : DBL_MAX) / growth;
    const ptrdiff_t count = weight_count(p);
    double sum = 1;
    ptrdiff_t i = 0;
    for (ptrdiff_t some; p->type == TYPE_S && (some = smaller(count - i, MOST_SUMMED) / SUMS * SUMS) > 0;
         i += some)
        sum += sum_of_floats((const float *)weights + i, some);
    for (; i < count; i++)
        sum += magnitude_at(p, weights, i);
    return sum < room ? room / sum : -1;
}

/* The sum of a filter's magnitudes, in the coarsest unit that they share; 0 if it is not whole. */
static double units_in(const conv_problem *p, const char *filter, double most) {
    const double finest_unit = finest_unit_of(p);
    uint64_t bits = 0;
    double sum = 0;
    for (ptrdiff_t i = 0; i < p->channels * taps_of(p); i++) {
        const double units = magnitude_at(p, filter, i) * finest_unit;
        if (!(units <= most * finest_unit) || units != (double)(int64_t)units)
            return 0;
        bits |= (uint64_t)(int64_t)units;
        sum += units;
    }
    sum = bits ? sum / (double)(bits & -bits) : 0;
    return sum <= most ? sum : 0;
}

/* F(2x2) counts in quarters of the unit. Its input transform can multiply a magnitude by 4, and so can its
   filter and output transforms together. */
double brisk_exact_ceiling(const conv_problem *p, const char *weights) {
    const double growth = 4 * 4 * 4, last_exact = p->type == TYPE_S ? 0x1p24 : 0x1p53;
    const ptrdiff_t filter_bytes = p->channels * taps_of(p) * bytes_of(p->type);
    double heaviest = 0;
    for (ptrdiff_t f = 0; f < p->groups * p->filters; f++) {
        const double units = units_in(p, weights + f * filter_bytes, last_exact);
        heaviest = units > heaviest ? units : heaviest;
    }
    return heaviest > 0 ? last_exact / growth / heaviest : INFINITY;
}
