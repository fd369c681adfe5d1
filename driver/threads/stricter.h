/* Combines limits of which some may be missing. */
#ifndef BRISK_STRICTER_H
#define BRISK_STRICTER_H

/* The smaller of two limits, where a number under 1 is no limit. */
static inline long stricter(long a, long b) { return b > 0 && (a < 1 || b < a) ? b : a; }

#endif
